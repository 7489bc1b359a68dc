# The file names, input functions and size estimates of ../fusion.smk.

from crossemo.fusion.perspectives import FROM_HELPERS, PERSPECTIVES
from crossemo.fusion.systems import SYSTEMS
from crossemo.fusion.tables import COLUMNS as FUSION_COLUMNS

RATINGS = "results/labels/{corpus}.parquet"
TRAINING = "results/work/fusion/training/{experiment}/{corpus}.parquet"
SELECTION = "results/work/fusion/selections/{experiment}/{corpus}/{perspective}.parquet"
DERIVED = "results/work/fusion/derived/{experiment}/{corpus}/{perspective}.parquet"
SYSTEM_PREDICTIONS = "results/predictions/{experiment}/{system}.parquet"
FUSION_SCORES = "results/work/fusion/scores/{experiment}.json"
FUSION_TABLES = collect("results/tables/{table}.csv", table=FUSION_COLUMNS)
FUSION_FIGURE = "results/figures/{experiment}/fusion_{figure}.{format}"
# Up to this many items a corpus, fusing takes seconds and is not worth a place in a queue.
QUICK_ITEMS = 500


def per_corpus(pattern, experiment, **more):
    return collect(pattern, experiment=experiment, corpus=plan.corpora_of(experiment), **more)


def folds_file(experiment, corpus):
    return FOLDS.format(corpus=corpus, fold_count=fold_count(plan, experiment, corpus))


def folds_files(wildcards):
    return [folds_file(wildcards.experiment, c) for c in plan.corpora_of(wildcards.experiment)]


def vector_files(experiment, corpus, kind):
    """A file per fold; under `published` it is the same file each time."""
    mixtures = mixtures_for(plan, experiment, corpus, kind)
    folds = range(fold_count(plan, experiment, corpus))
    return [VECTORS.format(mixture=mixtures.name, fold=fold % mixtures.folds) for fold in folds]


def helpers_of(wildcards):
    others = [c for c in plan.corpora_of(wildcards.experiment) if c != wildcards.corpus]
    return others if wildcards.perspective in FROM_HELPERS else []


def published_labels(wildcards):
    """Only `published` chooses percentages by the test score, so only it sees test labels."""
    published = plan.fusion[wildcards.experiment].protocol == "published"
    return RATINGS.format(corpus=wildcards.corpus) if published else []


def fusion_figure(figure):
    pdf, svg = (
        FUSION_FIGURE.format(experiment="{experiment}", figure=figure, format=f)
        for f in ("pdf", "svg")
    )
    labels = {"experiment": "{experiment}", "figure": f"fusion_{figure}"}
    return [pdf, report(svg, category="Figures", labels=labels)]


def kernel_mb(wildcards):
    """A few copies of the largest corpus's vectors, and of its kernel."""
    largest = max(plan.corpora_of(wildcards.experiment), key=lambda c: plan.corpora[c].items)
    components = plan.fusion[wildcards.experiment].mixture.components
    return 4 * vectors_mb(largest, components) + 20e-6 * plan.corpora[largest].items ** 2


def kernel_seconds(experiment, corpus, fits):
    """For each fold and dimension, one kernel and `fits` SVRs."""
    fusion, items = plan.fusion[experiment], plan.corpora[corpus].items
    kernel = 1.2e-9 * fusion.mixture.components * items * (items + 300)
    each = kernel + fits * (2e-8 * items**2 + 0.002)
    return fold_count(plan, experiment, corpus) * len(fusion.dimensions) * each


def selection_seconds(wildcards):
    fusion = plan.fusion[wildcards.experiment]
    search = kernel_seconds(wildcards.experiment, wildcards.corpus, len(fusion.percents))
    helpers = helpers_of(wildcards)
    deriving = sum(kernel_seconds(wildcards.experiment, helper, 1) for helper in helpers)
    return deriving + search * max(len(helpers), 1) * (fusion.inner_folds + 1)


def fusing_seconds(wildcards):
    corpora = plan.corpora_of(wildcards.experiment)
    return sum(kernel_seconds(wildcards.experiment, corpus, 1) for corpus in corpora)
