# Needs: the config's corpora.
# Makes: each corpus's listing of clips and, apart from it, its labels.

from crossemo.planning.study import audio_check_path


def fetched(wildcards):
    return plan.corpora[wildcards.corpus].fetched or []


def clip_listing(corpus, shard):
    """The driver lists a user's corpus itself, in one spec per shard."""
    if plan.corpora[corpus].fetched:
        return f"results/work/clips/{corpus}.json"
    return spec_path(f"clips/{corpus}/{shard}")


def clip_listings(wildcards):
    shards = range(plan.corpora[wildcards.corpus].shards)
    return sorted({clip_listing(wildcards.corpus, shard) for shard in shards})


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
        arguments,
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
        arguments,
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
        arguments,
    shell:
        SCRIPT


rule write_labels:
    input:
        spec=spec_path("labels/{corpus}"),
        folder=fetched,
        checked=lambda w: audio_check_path(plan.corpora[w.corpus].audio_check),
    output:
        labels="results/labels/{corpus}.parquet",
        speakers="results/work/speakers/{corpus}.parquet",
    log:
        "results/logs/write_labels/{corpus}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT
