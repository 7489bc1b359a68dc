# Needs: Fisher vectors, folds and ratings.
# Makes: each perspective's features, each system's predictions, and the second paper's tables
# and figures.


include: "wiring/fusion.smk"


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
        command("withhold_ratings"),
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
        command("select_features"),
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
        command("fuse_kernels"),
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
        command("score_fusion"),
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
        command("tabulate_fusion"),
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
        command("plot_fusion"),
    shell:
        SCRIPT
