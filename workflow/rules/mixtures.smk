# Needs: each corpus's frames and speakers, and no ratings.
# Makes: group-wise folds, a mixture per fold, and every item's Fisher vector under each.


include: "wiring/mixtures.smk"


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
        command("assign_folds"),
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
        command("check_overlap"),
    shell:
        SCRIPT


rule fit_mixture:
    input:
        spec=spec_path("fusion/mixture/{mixture}"),
        frames=lambda w: collect(
            "results/features/frames/{corpus}.parquet", corpus=MIXTURES[w.mixture].corpora
        ),
        folds=held_out_folds,
        checked=checks_before_mixture,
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
        command("fit_mixture"),
    shell:
        SCRIPT
