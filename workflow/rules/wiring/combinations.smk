# The file names, input functions and size estimates of ../combinations.smk.

from itertools import permutations

AUDIO = "results/work/audio/{corpus}.parquet"
ADVISED = [name for name, experiment in plan.cross_corpus.items() if experiment.advice]
ADVISED_CORPORA = sorted({corpus for name in ADVISED for corpus in plan.corpora_of(name)})
ADVISED_ITEMS = sum(plan.corpora[corpus].items for corpus in ADVISED_CORPORA)


def trained_on(w):
    return training_corpora(w.train, w.test, plan.corpora_of(w.experiment))


def within_seconds(w):
    experiment = plan.cross_corpus[w.experiment]
    fits = [training_seconds(plan, w.experiment, [w.corpus], one) for one in experiment.percents]
    return experiment.folds * sum(fits)
