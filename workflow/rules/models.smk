# Needs: feature matrices, labels, and an experiment's models.
# Makes: results/models/{experiment}/{dimension}, which `crossemo predict` takes.


include: "wiring/models.smk"


rule models:
    input:
        [
            f"results/models/{name}/{dimension}"
            for name, experiment in plan.cross_corpus.items()
            for dimension in experiment.dimensions
        ],


rule train_final:
    input:
        unpack(lambda w: training_data(*final_pool(w))),
        spec=spec_path("final/{kind}/{experiment}"),
        emotions=emotions_file,
    output:
        model=FINAL_HEADS,
    log:
        "results/logs/train_final/{experiment}/{kind}/{without}.log",
    wildcard_constraints:
        kind="alone|adapted",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: training_mb(plan, *final_pool(w))),
        runtime=minutes(lambda w: training_seconds(plan, *final_pool(w))),
    params:
        command("train_final"),
    shell:
        SCRIPT


# Labels serve only the scores on the model's card.
rule build_model:
    input:
        unpack(final_heads),
        spec=spec_path("model/{experiment}"),
        matrices=lambda w: [matrix_file(w.experiment, one) for one in plan.corpora_of(w.experiment)],
        labels=lambda w: collect(LABELS, corpus=plan.corpora_of(w.experiment)),
        audio=lambda w: collect(AUDIO, corpus=plan.corpora_of(w.experiment)),
    output:
        model=directory("results/models/{experiment}/{dimension}"),
    log:
        "results/logs/build_model/{experiment}/{dimension}.log",
    wildcard_constraints:
        dimension=r"[a-z]+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(lambda w: 200 + 2.5 * max(matrices_mb(w))),
        runtime=minutes(lambda w: 0.05 * sum(matrices_mb(w))),
    params:
        command("build_model"),
    shell:
        SCRIPT
