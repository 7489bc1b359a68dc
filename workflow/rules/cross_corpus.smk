# Needs: each corpus's feature matrix and labels.
# Makes: a model per corpus and share, and results/predictions/ for each ordered pair.


include: "wiring/cross_corpus.smk"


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
        command("share_emotions"),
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
        command("rank_items"),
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
        command("train_model"),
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
        command("predict_pair"),
    shell:
        SCRIPT
