# Needs: each corpus's clips.
# Makes: results/features/{feature_set}/{corpus}.parquet, which experiments share.


include: "wiring/features.smk"


rule features:
    input:
        [
            f"results/features/{plan.features_of(experiment)}/{corpus}.parquet"
            for experiment in plan.config.experiments
            for corpus in plan.corpora_of(experiment)
        ],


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
        command("fetch_encoder"),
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
        command("extract_features"),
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
        command("merge_features"),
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
        command("merge_frames"),
    shell:
        SCRIPT
