# The file names, input functions and size estimates of ../audit.smk.

from crossemo.audit import publishing

INSPECTED = collect("results/work/audio/{corpus}.parquet", corpus=plan.corpora)


def inspection_mb(wildcards):
    corpus = plan.corpora[wildcards.corpus]
    return 0.02 * corpus.longest_seconds + 0.004 * corpus.items
