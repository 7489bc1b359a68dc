# Needs: Fisher vectors, folds and ratings.
# Makes: each perspective's features, each system's predictions, and the second paper's tables
# and figures.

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


wildcard_constraints:
    perspective=NAME_PATTERN,
    system=NAME_PATTERN,


rule fusion:
    input:
        FUSION_TABLES if plan.fusion else [],
        collect(
            FUSION_FIGURE,
            experiment=plan.fusion,
            figure=["ratings", "gains"],
            format=["pdf", "svg"],
        ),


rule perspectives:
    input:
        [per_corpus(SELECTION, experiment, perspective=PERSPECTIVES) for experiment in plan.fusion],


# Each fold's training ratings. Whatever predicts reads these, and not the label table.
rule withhold_ratings:
    input:
        spec=spec_path("fusion/withhold/{experiment}"),
        labels=RATINGS,
        folds=lambda w: folds_file(w.experiment, w.corpus),
    output:
        training=TRAINING,
    log:
        "results/logs/withhold_ratings/{experiment}/{corpus}.log",
    priority: 70
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule select_features:
    input:
        spec=spec_path("fusion/select/{experiment}"),
        vectors=lambda w: vector_files(w.experiment, w.corpus, "joint"),
        folds=lambda w: folds_file(w.experiment, w.corpus),
        training=TRAINING,
        test_labels=published_labels,
        helper_labels=lambda w: collect(RATINGS, corpus=helpers_of(w)),
        helpers_checked=lambda w: collect(TRAINING, experiment=w.experiment, corpus=helpers_of(w)),
    output:
        selection=SELECTION,
        derived=DERIVED,
    log:
        "results/logs/select_features/{experiment}/{corpus}/{perspective}.log",
    priority: 10
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(kernel_mb),
        runtime=minutes(selection_seconds),
    params:
        arguments,
    shell:
        SCRIPT


rule fuse_kernels:
    input:
        spec=spec_path("fusion/fuse/{experiment}"),
        vectors=lambda w: [
            file
            for corpus in plan.corpora_of(w.experiment)
            for file in vector_files(w.experiment, corpus, SYSTEMS[w.system].mixture)
        ],
        training=lambda w: per_corpus(TRAINING, w.experiment),
        selections=lambda w: per_corpus(
            SELECTION, w.experiment, perspective=SYSTEMS[w.system].perspectives
        ),
    output:
        predictions=SYSTEM_PREDICTIONS,
    log:
        "results/logs/fuse_kernels/{experiment}/{system}.log",
    localrule: all(plan.corpora[c].items <= QUICK_ITEMS for e in plan.fusion for c in plan.corpora_of(e))
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(kernel_mb),
        runtime=minutes(fusing_seconds),
    params:
        arguments,
    shell:
        SCRIPT


rule score_fusion:
    input:
        spec=spec_path("fusion/score/{experiment}"),
        labels=lambda w: per_corpus(RATINGS, w.experiment),
        folds=folds_files,
        audio=lambda w: per_corpus("results/work/audio/{corpus}.parquet", w.experiment),
        models=lambda w: model_files(w.experiment),
        selections=lambda w: per_corpus(SELECTION, w.experiment, perspective=PERSPECTIVES),
        derived=lambda w: per_corpus(DERIVED, w.experiment, perspective=PERSPECTIVES),
        predictions=lambda w: collect(SYSTEM_PREDICTIONS, experiment=w.experiment, system=SYSTEMS),
    output:
        scores=FUSION_SCORES,
    log:
        "results/logs/score_fusion/{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule tabulate_fusion:
    input:
        spec=spec_path("fusion/tables"),
        scores=collect(FUSION_SCORES, experiment=plan.fusion),
    output:
        tables=[report(f, category="Tables", labels={"table": Path(f).stem}) for f in FUSION_TABLES],
    log:
        "results/logs/tabulate_fusion.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule plot_fusion:
    input:
        spec=spec_path("fusion/plot"),
        scores=FUSION_SCORES,
        labels=lambda w: per_corpus(RATINGS, w.experiment),
        folds=folds_files,
    output:
        ratings=fusion_figure("ratings"),
        gains=fusion_figure("gains"),
    log:
        "results/logs/plot_fusion/{experiment}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT
