# Needs: each corpus's feature matrix and labels.
# Makes: a model per corpus and share, and results/predictions/ for each ordered pair.

from itertools import permutations


def matrix_file(experiment, corpus):
    return f"results/work/matrices/{plan.features_of(experiment)}/{corpus}.arrow"


def corpus_mb(wildcards):
    return plan.matrix_mb(plan.features_of(wildcards.experiment), wildcards.corpus)


def kept_items(wildcards):
    return plan.corpora[wildcards.corpus].items * int(wildcards.percent) / 100


rule predictions:
    input:
        [
            f"results/predictions/{experiment}/{train}/{test}.parquet"
            for experiment in plan.cross_corpus
            for train, test in permutations(plan.corpora_of(experiment), 2)
        ],


rule rank_items:
    input:
        spec=spec_path("rank/{experiment}"),
        matrix=lambda w: matrix_file(w.experiment, w.corpus),
        labels="results/labels/{corpus}.parquet",
    output:
        ranking="results/work/prototypicality/{experiment}/{corpus}.parquet",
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
        spec=spec_path("train/{experiment}"),
        matrix=lambda w: matrix_file(w.experiment, w.corpus),
        ranking="results/work/prototypicality/{experiment}/{corpus}.parquet",
    output:
        model="results/work/models/{experiment}/{corpus}/{percent}.parquet",
    log:
        "results/logs/train_model/{experiment}/{corpus}/{percent}.log",
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: 4 * corpus_mb(w) + 12e-6 * kept_items(w) ** 2),
        runtime=minutes(lambda w: 5e-7 * kept_items(w) ** 2),
    params:
        arguments,
    shell:
        SCRIPT


# One matrix product: not worth a place in a queue. It is given no labels.
rule predict_pair:
    input:
        spec=spec_path("predict/{experiment}"),
        models=lambda w: collect(
            "results/work/models/{experiment}/{train}/{percent}.parquet",
            percent=plan.cross_corpus[w.experiment].percents,
            **w,
        ),
        matrix=lambda w: matrix_file(w.experiment, w.test),
    output:
        predictions="results/predictions/{experiment}/{train}/{test}.parquet",
    log:
        "results/logs/predict_pair/{experiment}/{train}/{test}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT
