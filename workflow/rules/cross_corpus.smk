# Needs: each corpus's feature matrix and labels.
# Makes: a model per corpus and share, and results/predictions/ for each ordered pair.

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


rule predictions:
    input:
        [
            PREDICTIONS.format(experiment=name, train=train, test=test)
            for name, experiment in plan.cross_corpus.items()
            for train, test in experiment.pairs
        ],


rule share_emotions:
    input:
        spec=spec_path("emotions/{experiment}"),
        labels=lambda w: collect(LABELS, corpus=plan.corpora_of(w.experiment)),
    output:
        emotions="results/work/emotions/{experiment}.json",
    log:
        "results/logs/share_emotions/{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule rank_items:
    input:
        spec=spec_path("rank/{experiment}"),
        matrix=lambda w: matrix_file(w.experiment, w.corpus),
        labels=LABELS,
    output:
        ranking=RANKING,
    log:
        "results/logs/rank_items/{experiment}/{corpus}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: 2 * corpus_mb(w)),
        runtime=minutes(lambda w: 0.01 * corpus_mb(w)),
    params:
        arguments,
    shell:
        SCRIPT


rule train_model:
    input:
        unpack(lambda w: training_data(w.experiment, [w.corpus], w.percent)),
        spec=spec_path("train/{experiment}"),
        emotions=emotions_file,
    output:
        model=CORPUS_MODEL,
    log:
        "results/logs/train_model/{experiment}/{corpus}/{percent}.log",
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: training_mb(plan, w.experiment, [w.corpus], w.percent)),
        runtime=minutes(lambda w: training_seconds(plan, w.experiment, [w.corpus], w.percent)),
    params:
        arguments,
    shell:
        SCRIPT


# One matrix product: not worth a place in a queue. It is given no labels.
rule predict_pair:
    input:
        spec=spec_path("predict/{experiment}"),
        models=lambda w: [
            model_file(**w, percent=percent)
            for percent in plan.cross_corpus[w.experiment].percents
        ],
        matrix=lambda w: matrix_file(w.experiment, w.test),
        speakers=lambda w: (
            f"results/work/speakers/{w.test}.parquet"
            if plan.cross_corpus[w.experiment].by_speaker
            else []
        ),
    output:
        predictions=PREDICTIONS,
    log:
        "results/logs/predict_pair/{experiment}/{train}/{test}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT
