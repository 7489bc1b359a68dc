# The file names, input functions and size estimates of ../cross_corpus.smk.

from crossemo.dimensions import EMOTION
from crossemo.planning.training import training_mb, training_seconds
from crossemo.scoring.systems import FULL_SHARE, POOLED, VOTE, training_corpora

LABELS = "results/labels/{corpus}.parquet"
PREDICTIONS = "results/predictions/{experiment}/{train}/{test}.parquet"
RANKING = "results/work/prototypicality/{experiment}/{corpus}.parquet"
CORPUS_MODEL = "results/work/models/{experiment}/{corpus}/{percent}.parquet"
TARGET_MODEL = "results/work/targeted/{experiment}/{train}/{test}/{percent}.parquet"


def matrix_file(experiment, corpus):
    return f"results/work/matrices/{plan.features_of(experiment)}/{corpus}.arrow"


def corpus_mb(wildcards):
    return plan.matrix_mb(plan.features_of(wildcards.experiment), wildcards.corpus)


def emotions_file(wildcards):
    """The shared categories. The driver knows them unless a corpus is yet to be fetched."""
    experiment = plan.cross_corpus[wildcards.experiment]
    if EMOTION not in experiment.dimensions:
        return []
    if any(plan.corpora[corpus].fetched for corpus in experiment.corpora):
        return f"results/work/emotions/{wildcards.experiment}.json"
    return spec_path(f"emotions/{wildcards.experiment}")


def training_data(experiment, corpora, percent):
    settings = plan.cross_corpus[experiment]
    ranked = settings.selector == "prototypicality" and settings.dimensions != [EMOTION]
    ranks = corpora if ranked and int(percent) < FULL_SHARE else []
    return {
        "matrices": [matrix_file(experiment, corpus) for corpus in corpora],
        "labels": collect(LABELS, corpus=corpora),
        "rankings": collect(RANKING, experiment=experiment, corpus=ranks),
    }


def model_file(experiment, train, test, percent):
    """A single corpus's model serves every target, unless its items are chosen by the target."""
    if train == POOLED or plan.cross_corpus[experiment].selects_by_target(percent):
        return TARGET_MODEL.format(experiment=experiment, train=train, test=test, percent=percent)
    return CORPUS_MODEL.format(experiment=experiment, corpus=train, percent=percent)
