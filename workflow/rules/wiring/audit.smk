# The file names, input functions and size estimates of ../audit.smk.

from crossemo.audit import publishing

INSPECTED = collect("results/work/audio/{corpus}.parquet", corpus=plan.corpora)
REMARKS = [
    clip_listing(name, 0) if corpus.fetched else spec_path(f"remarks/{name}")
    for name, corpus in plan.corpora.items()
]


def inspection_mb(wildcards):
    corpus = plan.corpora[wildcards.corpus]
    return 0.02 * corpus.longest_seconds + 0.004 * corpus.items
