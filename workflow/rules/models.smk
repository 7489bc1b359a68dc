# Needs: feature matrices, labels, and an experiment's models.
# Makes: results/models/{experiment}/{dimension}, which `crossemo predict` takes.

FINAL_HEADS = "results/work/final/{experiment}/{kind}/{without}.parquet"
# In place of a corpus's name, which cannot begin with a hyphen.
NO_CORPUS = "-"


def final_pool(w):
    corpora = [corpus for corpus in plan.corpora_of(w.experiment) if corpus != w.without]
    return w.experiment, corpora, plan.cross_corpus[w.experiment].final_percent


def final_heads(w):
    """A vote reuses the single corpora's models. A pool is also trained for files that come alone."""
    experiment = plan.cross_corpus[w.experiment]
    own = {"experiment": w.experiment, "percent": experiment.final_percent}
    if POOLED not in experiment.training:
        alone = adapted = collect(CORPUS_MODEL, corpus=experiment.corpora, **own)
    else:
        adapted = collect(TARGET_MODEL, train=POOLED, test=experiment.corpora, **own)
        adapted += collect(FINAL_HEADS, experiment=w.experiment, kind="adapted", without=NO_CORPUS)
        without = [*experiment.corpora, NO_CORPUS]
        alone = collect(FINAL_HEADS, experiment=w.experiment, kind="alone", without=without)
    return {
        "alone": adapted if experiment.normalisation == "training" else alone,
        "adapted": adapted,
    }


def matrices_mb(w):
    features = plan.features_of(w.experiment)
    return [plan.matrix_mb(features, corpus) for corpus in plan.corpora_of(w.experiment)]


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
        arguments,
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
        arguments,
    shell:
        SCRIPT
