# Needs: each corpus's frames and speakers, and no ratings.
# Makes: group-wise folds, a mixture per fold, and every item's Fisher vector under each.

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


def overlap_check(wildcards):
    corpora = MIXTURES[wildcards.mixture].corpora
    return OVERLAP.format(overlap=overlap_name(corpora)) if len(corpora) > 1 else []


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


wildcard_constraints:
    fold=r"\d+",
    fold_count=r"\d+",
    mixture=NAME_PATTERN,
    overlap=r"\w+",


rule mixtures:
    input:
        model_files(*plan.fusion),


rule assign_folds:
    input:
        spec=spec_path("fusion/folds"),
        speakers="results/work/speakers/{corpus}.parquet",
        audio="results/work/audio/{corpus}.parquet",
    output:
        folds=FOLDS,
    log:
        "results/logs/assign_folds/{corpus}/{fold_count}.log",
    priority: 70
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule check_overlap:
    input:
        spec=spec_path("fusion/overlap/{overlap}"),
        speakers=lambda w: collect("results/work/speakers/{c}.parquet", c=OVERLAPS[w.overlap]),
        audio=lambda w: collect("results/work/audio/{c}.parquet", c=OVERLAPS[w.overlap]),
    output:
        passed=OVERLAP,
    log:
        "results/logs/check_overlap/{overlap}.log",
    priority: 70
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments,
    shell:
        SCRIPT


rule fit_mixture:
    input:
        spec=spec_path("fusion/mixture/{mixture}"),
        frames=lambda w: collect(
            "results/features/frames/{corpus}.parquet", corpus=MIXTURES[w.mixture].corpora
        ),
        folds=held_out_folds,
        checked=overlap_check,
    output:
        model=MODEL,
        vectors=VECTORS,
    log:
        "results/logs/fit_mixture/{mixture}/{fold}.log",
    priority: 20
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(mixture_mb),
        runtime=minutes(mixture_seconds),
    params:
        arguments,
    shell:
        SCRIPT
