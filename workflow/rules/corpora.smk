# Needs: the config's corpora.
# Makes: each corpus's listing of clips and, apart from it, its labels.

import os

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


def audio_check_before_labels(wildcards):
    """Every study starts from labels, and the audit does not, so one corpus is refused here."""
    if len(plan.corpora) < 2:
        print(
            "crossemo: a study needs two corpora or more; the target `audit` takes one",
            file=sys.stderr,
            flush=True,
        )
        # Snakemake would wrap any exception from here in a traceback.
        os._exit(1)
    return audio_check_path(plan.corpora[wildcards.corpus].audio_check)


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
        checked=audio_check_before_labels,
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
