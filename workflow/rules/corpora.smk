# Needs: the config's corpora.
# Makes: each corpus's listing of clips and, each apart from it, its speakers and its labels.


include: "wiring/corpora.smk"


rule corpora:
    input:
        collect("results/labels/{corpus}.parquet", corpus=plan.corpora),


rule download_corpus:
    output:
        folder=directory("resources/downloads/{recipe}"),
    log:
        "results/logs/download_corpus/{recipe}.log",
    priority: 90
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("download_corpus"),
    shell:
        SCRIPT


rule generate_corpus:
    input:
        spec=spec_path("generate/{recipe}"),
    output:
        folder=directory("results/work/generated/{recipe}"),
    log:
        "results/logs/generate_corpus/{recipe}.log",
    priority: 90
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("generate_corpus"),
    shell:
        SCRIPT


rule list_clips:
    input:
        spec=spec_path("source/{corpus}"),
        folder=fetched,
    output:
        clips="results/work/clips/{corpus}.json",
    log:
        "results/logs/list_clips/{corpus}.log",
    priority: 90
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("list_clips"),
    shell:
        SCRIPT


rule write_labels:
    input:
        spec=spec_path("labels/{corpus}"),
        folder=fetched,
        checked=audio_check_before("labels"),
    output:
        labels="results/labels/{corpus}.parquet",
    log:
        "results/logs/write_labels/{corpus}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("write_labels"),
    shell:
        SCRIPT


rule write_speakers:
    input:
        spec=spec_path("speakers/{corpus}"),
        folder=fetched,
        checked=audio_check_before("speakers"),
    output:
        speakers="results/work/speakers/{corpus}.parquet",
    log:
        "results/logs/write_speakers/{corpus}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("write_speakers"),
    shell:
        SCRIPT
