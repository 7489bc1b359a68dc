# Needs: labels, what is known of the audio, and the cross-corpus predictions.
# Makes: the first paper's tables and the comparisons, as results/tables/*.csv.


include: "wiring/tables.smk"


rule tables:
    input:
        collect(TABLE, table=TABLE_NAMES),


rule describe_corpora:
    input:
        spec=spec_path("tables/corpora"),
        labels=collect("results/labels/{corpus}.parquet", corpus=plan.corpora),
        audio=collect("results/work/audio/{corpus}.parquet", corpus=plan.corpora),
    output:
        tables=[table_file(name) for name in CORPUS_TABLES],
    log:
        "results/logs/describe_corpora.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command("describe_corpora"),
    shell:
        SCRIPT


# The only step of the study that sees test labels beside predictions.
rule score_pairs:
    input:
        SCORED["predictions"],
        SCORED["rankings"],
        spec=spec_path("tables/scores"),
        labels=collect("results/labels/{corpus}.parquet", corpus=SCORED_CORPORA),
        audio=collect("results/work/audio/{corpus}.parquet", corpus=SCORED_CORPORA),
    output:
        tables=[table_file(name) for name in SCORE_TABLES],
    log:
        "results/logs/score_pairs.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0.01 * SCORED_ITEMS + 0.05 * len(SCORED["predictions"])),
        runtime=minutes(1e-4 * SCORED_ITEMS + 0.05 * len(SCORED["predictions"])),
    params:
        command("score_pairs"),
    shell:
        SCRIPT
