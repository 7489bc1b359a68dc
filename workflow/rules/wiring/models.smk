# The file names, input functions and size estimates of ../models.smk.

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
