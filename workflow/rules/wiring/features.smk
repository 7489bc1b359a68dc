# The file names, input functions and size estimates of ../features.smk.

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


def encodes(wildcards):
    return isinstance(plan.feature_sets[wildcards.feature_set], EncoderSet)
