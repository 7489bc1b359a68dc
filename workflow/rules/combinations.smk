# Needs: feature matrices, labels, and the single corpora's predictions.
# Makes: pooled and targeted models, the vote, the matrix's diagonal, and results/tables/advice.csv.


include: "wiring/combinations.smk"


ruleorder: cross_validate > count_votes > predict_pair


rule advice:
    input:
        ["results/tables/advice.csv"] if ADVISED else [],


# The target's labels are no input. Its features are one only for the selector `closeness`.
rule train_for_target:
    input:
        unpack(lambda w: training_data(w.experiment, trained_on(w), w.percent)),
        spec=lambda w: spec_path(f"{'pool' if w.train == POOLED else 'train'}/{w.experiment}"),
        emotions=emotions_file,
        target=lambda w: (
            matrix_file(w.experiment, w.test)
            if plan.cross_corpus[w.experiment].selects_by_target(int(w.percent))
            else []
        ),
    output:
        model=TARGET_MODEL,
    log:
        "results/logs/train_for_target/{experiment}/{train}/{test}/{percent}.log",
    priority: 20
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: training_mb(plan, w.experiment, trained_on(w), w.percent, w.test)),
        runtime=minutes(lambda w: training_seconds(plan, w.experiment, trained_on(w), w.percent)),
    params:
        command("train_for_target"),
    shell:
        SCRIPT


rule count_votes:
    input:
        spec=spec_path("vote/{experiment}"),
        members=lambda w: collect(
            PREDICTIONS, experiment=w.experiment, train=trained_on(w), test=w.test
        ),
    output:
        predictions=PREDICTIONS,
    log:
        "results/logs/count_votes/{experiment}/{train}/{test}.log",
    wildcard_constraints:
        train=VOTE,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("count_votes"),
    shell:
        SCRIPT


rule cross_validate:
    input:
        spec=spec_path("within/{experiment}"),
        matrix=lambda w: matrix_file(w.experiment, w.corpus),
        labels=LABELS,
        audio=AUDIO,
        emotions=emotions_file,
    output:
        predictions="results/predictions/{experiment}/{corpus}/{corpus}.parquet",
    log:
        "results/logs/cross_validate/{experiment}/{corpus}.log",
    priority: 20
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(
            lambda w: corpus_mb(w) + training_mb(plan, w.experiment, [w.corpus], FULL_SHARE)
        ),
        runtime=minutes(within_seconds),
    params:
        command("cross_validate"),
    shell:
        SCRIPT


rule advise:
    input:
        [
            PREDICTIONS.format(experiment=name, train=train, test=test)
            for name in ADVISED
            for train, test in permutations(plan.corpora_of(name), 2)
        ],
        spec=spec_path("advice"),
        labels=collect(LABELS, corpus=ADVISED_CORPORA),
        audio=collect(AUDIO, corpus=ADVISED_CORPORA),
    output:
        table=report("results/tables/advice.csv", category="Tables", labels={"table": "advice"}),
    log:
        "results/logs/advise.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(ADVISED_ITEMS * (0.01 + 2e-4 * len(ADVISED_CORPORA))),
        runtime=minutes(2e-5 * ADVISED_ITEMS * len(ADVISED_CORPORA) * len(ADVISED)),
    params:
        command("advise"),
    shell:
        SCRIPT
