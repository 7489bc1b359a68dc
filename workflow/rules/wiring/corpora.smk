# The file names, input functions and size estimates of ../corpora.smk.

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


def audio_check_before(kind):
    def awaited(wildcards):
        refuse_a_single_corpus()
        return audio_check_path(plan.corpora[wildcards.corpus].audio_checks[kind])

    return awaited


def refuse_a_single_corpus():
    """Every study waits for the check of its audio, and the audit does not."""
    if len(plan.corpora) < 2:
        print(
            "crossemo: a study needs two corpora or more; the target `audit` takes one",
            file=sys.stderr,
            flush=True,
        )
        # Snakemake would wrap any exception from here in a traceback.
        os._exit(1)
