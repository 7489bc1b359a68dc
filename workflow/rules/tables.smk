# Needs: labels, what is known of the audio, and the cross-corpus predictions.
# Makes: the first paper's tables and the comparisons, as results/tables/*.csv.

from crossemo.planning.report import SCORE_TABLES, scored_files

TABLE = "results/tables/{table}.csv"
CORPUS_TABLES = ["corpora", "published_corpora"]
TABLE_NAMES = [
    *CORPUS_TABLES,
    *["audit", "left_out"],
    *(SCORE_TABLES if plan.cross_corpus else []),
    *(["advice"] if ADVISED else []),
    *(FUSION_COLUMNS if plan.fusion else []),
]
SCORED = scored_files(plan)
SCORED_CORPORA = sorted({corpus for name in plan.cross_corpus for corpus in plan.corpora_of(name)})
SCORED_ITEMS = sum(plan.corpora[corpus].items for corpus in SCORED_CORPORA)


def table_file(name):
    return report(TABLE.format(table=name), category="Tables", labels={"table": name})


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
        arguments,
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
        arguments,
    shell:
        SCRIPT
