# Needs: each corpus's clips.
# Makes: results/features/{feature_set}/{corpus}.parquet, which experiments share.

from crossemo.features.encoder_settings import EncoderSet
from crossemo.features.settings import FRAMES


def shard_files(wildcards):
    return collect(
        "results/work/shards/{feature_set}/{corpus}/{shard}.arrow",
        shard=range(plan.corpora[wildcards.corpus].shards),
        **wildcards,
    )


def shard_mb(wildcards):
    corpus = plan.corpora[wildcards.corpus]
    values = plan.matrix_mb(wildcards.feature_set, wildcards.corpus) / corpus.shards
    return 3 * values + plan.feature_sets[wildcards.feature_set].memory_mb(corpus.longest_seconds)


def shard_seconds(wildcards):
    corpus = plan.corpora[wildcards.corpus]
    audio_seconds = max(corpus.seconds / corpus.shards, corpus.longest_seconds)
    return plan.feature_sets[wildcards.feature_set].cpu_seconds(audio_seconds)


rule features:
    input:
        [
            f"results/features/{plan.features_of(experiment)}/{corpus}.parquet"
            for experiment in plan.config.experiments
            for corpus in plan.corpora_of(experiment)
        ],


def encodes(wildcards):
    return isinstance(plan.feature_sets[wildcards.feature_set], EncoderSet)


# Compute nodes often have no network, and a bad encoder should fail once and not in every shard.
rule fetch_encoder:
    input:
        spec=spec_path("extract/{feature_set}"),
    output:
        loaded="results/work/encoders/{feature_set}",
    log:
        "results/logs/fetch_encoder/{feature_set}.log",
    priority: 90
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule extract_features:
    input:
        encoder=lambda w: f"results/work/encoders/{w.feature_set}" if encodes(w) else [],
        spec=spec_path("extract/{feature_set}"),
        clips=lambda w: clip_listing(w.corpus, w.shard),
    output:
        features="results/work/shards/{feature_set}/{corpus}/{shard}.arrow",
    log:
        "results/logs/extract_features/{feature_set}/{corpus}/{shard}.log",
    # Long jobs first, so that no core idles at the end.
    priority: 50
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(shard_mb),
        runtime=minutes(shard_seconds),
        gpu=lambda w: plan.config.gpus if encodes(w) else 0,
    params:
        arguments,
    shell:
        SCRIPT


rule merge_features:
    input:
        spec=spec_path("merge/{feature_set}"),
        shards=shard_files,
        audio="results/work/audio/{corpus}.parquet",
    output:
        features="results/features/{feature_set}/{corpus}.parquet",
        matrix="results/work/matrices/{feature_set}/{corpus}.arrow",
    log:
        "results/logs/merge_features/{feature_set}/{corpus}.log",
    wildcard_constraints:
        feature_set=f"(?!{FRAMES}/){NAME_PATTERN}",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: 3.5 * plan.matrix_mb(w.feature_set, w.corpus)),
        runtime=minutes(lambda w: 0.02 * plan.matrix_mb(w.feature_set, w.corpus)),
    params:
        arguments,
    shell:
        SCRIPT


rule merge_frames:
    input:
        spec=spec_path("merge/{feature_set}"),
        shards=shard_files,
        audio="results/work/audio/{corpus}.parquet",
    output:
        features="results/features/{feature_set}/{corpus}.parquet",
    log:
        "results/logs/merge_frames/{feature_set}/{corpus}.log",
    wildcard_constraints:
        feature_set=FRAMES,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: 2 * plan.matrix_mb(FRAMES, w.corpus)),
        runtime=minutes(lambda w: 0.05 * plan.matrix_mb(FRAMES, w.corpus)),
    params:
        arguments,
    shell:
        SCRIPT
