"""Every table of results/tables, by the job that makes it. A new one joins a list here."""

from crossemo.tables import (
    advice,
    audit,
    comparisons,
    corpora,
    fusion,
    paper,
    prototypicality,
    scores,
)

CORPUS_TABLES = [corpora.CORPORA, paper.PUBLISHED_CORPORA]
AUDIT_TABLES = [audit.AUDIT, audit.LEFT_OUT]
SCORE_TABLES = [
    scores.PAIRS,
    scores.TRAINING_CORPORA,
    scores.TEST_CORPORA,
    scores.EXPERIMENTS,
    scores.SEEDS,
    scores.BY_SEX,
    scores.CONFUSIONS,
    comparisons.COMPARISONS,
    prototypicality.PROTOTYPICALITY,
    prototypicality.CORRELATIONS,
    prototypicality.PROTOTYPICAL_ITEMS,
    paper.PUBLISHED_TRAINING_CORPORA,
    advice.ADVICE,
]
FUSION_TABLES = fusion.TABLES
TABLES = {one.name: one for one in (*CORPUS_TABLES, *AUDIT_TABLES, *SCORE_TABLES, *FUSION_TABLES)}
