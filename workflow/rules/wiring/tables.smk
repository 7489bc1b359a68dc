# The file names, input functions and size estimates of ../tables.smk.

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
