# The file names, input functions and size estimates of ../mixtures.smk.

from crossemo.planning.mixtures import fold_count, mixtures_by_name, mixtures_for, overlap_name

MIXTURES = mixtures_by_name(plan, *plan.fusion)
OVERLAPS = {overlap_name(one.corpora): one.corpora for one in MIXTURES.values()}
FOLDS = "results/work/fusion/folds/{corpus}/{fold_count}.parquet"
OVERLAP = "results/work/fusion/overlap/{overlap}"
MODEL = "results/work/fusion/mixtures/{mixture}/{fold}.parquet"
VECTORS = "results/work/fusion/vectors/{mixture}/{fold}.arrow"


def model_files(*experiments):
    return [
        MODEL.format(mixture=name, fold=fold)
        for name, mixtures in mixtures_by_name(plan, *experiments).items()
        for fold in range(mixtures.folds)
    ]


def held_out_folds(wildcards):
    mixtures = MIXTURES[wildcards.mixture]
    if not mixtures.held_out:
        return []
    return FOLDS.format(corpus=mixtures.held_out, fold_count=mixtures.folds)


def checks_before_mixture(wildcards):
    """Either file waits for the check of the audio."""
    corpora = MIXTURES[wildcards.mixture].corpora
    if len(corpora) == 1:
        return f"results/work/speakers/{corpora[0]}.parquet"
    return OVERLAP.format(overlap=overlap_name(corpora))


def vectors_mb(corpus, components):
    return plan.corpora[corpus].items * 2 * 45 * components * 4e-6


def mixture_mb(wildcards):
    mixtures = MIXTURES[wildcards.mixture]
    settings = mixtures.settings["mixture"]
    row_group = max(plan.matrix_mb(FRAMES, c) / plan.corpora[c].shards for c in mixtures.corpora)
    vectors = sum(vectors_mb(corpus, settings["components"]) for corpus in mixtures.corpora)
    return 4 * row_group + 2 * vectors + 1e-3 * settings["frames"]


def mixture_seconds(wildcards):
    """A pass over a frame takes about a microsecond with 128 components."""
    mixtures = MIXTURES[wildcards.mixture]
    settings = mixtures.settings["mixture"]
    encoded = sum(60 * plan.corpora[corpus].seconds for corpus in mixtures.corpora)
    passes = settings["iterations"] * min(settings["frames"], encoded) + 2 * encoded
    return 1e-8 * settings["components"] * passes
