"""The kinds of training that a row of the tables can stand for."""

from collections.abc import Sequence

SINGLE, POOLED, VOTE, WITHIN = "single", "pooled", "vote", "within"
CROSS_CORPUS = (POOLED, VOTE, SINGLE)
# In the order of their claim to be an experiment's headline. It never depends on a score.
TRAININGS = (*CROSS_CORPUS, WITHIN)
TRAINING_NAMES = {
    SINGLE: "single corpus",
    POOLED: "pooled",
    VOTE: "vote",
    WITHIN: "within corpus",
}
# In place of a corpus's name, which cannot hold brackets.
MEAN = "(mean)"
FULL_SHARE = 100
# The baseline of a comparison, and the first in the report, where there is one of this name.
DEFAULT_EXPERIMENT = "paper"


def training_of(train: str, test: str) -> str:
    if train in (POOLED, VOTE):
        return train
    return WITHIN if train == test else SINGLE


def training_corpora(train: str, test: str, corpora: Sequence[str]) -> list[str]:
    return [corpus for corpus in corpora if corpus != test] if train in (POOLED, VOTE) else [train]
