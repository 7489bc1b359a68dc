"""Which mixtures a fusion experiment needs. Experiments that need the same ones share them."""

from typing import Any, NamedTuple

from crossemo.planning.plan import Plan
from crossemo.planning.specs import spell
from crossemo.provenance import digest

KINDS = ("own", "joint")


class Mixtures(NamedTuple):
    """A mixture per fold of the corpus `held_out` or, where that is None, one on all the audio."""

    kind: str
    corpora: list[str]
    held_out: str | None
    folds: int
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        """Holds all that decides them, and nothing of the selection or the SVR."""
        owner = self.held_out or (self.corpora[0] if self.kind == "own" else "all")
        return f"{self.kind}.{owner}.{digest(spell(self))[:8]}"


def fold_count(plan: Plan, experiment: str, corpus: str) -> int:
    """An upper bound, where the corpus is yet to be downloaded."""
    groups = plan.corpora[corpus].groups
    return min(plan.fusion[experiment].folds or groups, groups)


def mixtures_for(plan: Plan, experiment: str, corpus: str, kind: str) -> Mixtures:
    fusion = plan.fusion[experiment]
    corpora = [corpus] if kind == "own" else plan.corpora_of(experiment)
    settings = fusion.model_dump(include={"mixture", "fisher"}) | {"seed": plan.config.seed}
    if fusion.protocol == "published":
        return Mixtures(kind, corpora, None, 1, settings)
    return Mixtures(kind, corpora, corpus, fold_count(plan, experiment, corpus), settings)


def mixtures_by_name(plan: Plan, *experiments: str) -> dict[str, Mixtures]:
    needed = (
        mixtures_for(plan, experiment, corpus, kind)
        for experiment in experiments
        for kind in KINDS
        for corpus in plan.corpora_of(experiment)
    )
    return {mixtures.name: mixtures for mixtures in needed}


def overlap_name(corpora: list[str]) -> str:
    """Names the check that these corpora share no speaker and no audio."""
    return digest(spell(corpora))[:8]
