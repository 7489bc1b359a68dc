"""What the planner can tell of a fusion experiment: its folds, its sizes, and what would leak."""

from itertools import combinations

from crossemo.errors import InputError
from crossemo.fusion import checks
from crossemo.fusion.costs import VALUES_PER_COMPONENT, Size
from crossemo.fusion.settings import FusionSettings
from crossemo.planning.study import Experiment, Study

Fusion = Experiment[FusionSettings]


def fold_count(study: Study, fusion: Fusion, corpus: str) -> int:
    """An upper bound, where the corpus is yet to be downloaded."""
    groups = study.corpora[corpus].groups
    return min(fusion.settings.folds or groups, groups)


def size_of(study: Study, fusion: Fusion, corpus: str) -> Size:
    settings, items = fusion.settings, study.corpora[corpus].items
    width = VALUES_PER_COMPONENT * settings.mixture.components
    if not settings.has_mixtures:
        width = round(study.matrix_mb(fusion.features, corpus) / items / 4e-6)
    runs = fold_count(study, fusion, corpus) * len(settings.dimensions) * len(settings.seeds or ())
    return Size(items, width, runs)


def kin_of(study: Study, fusion: Fusion) -> list[tuple[str, str]]:
    pairs = combinations(fusion.corpora, 2)
    return [(one, other) for one, other in pairs if study.corpora[one].is_kin(study.corpora[other])]


def check_fusion(study: Study, fusion: Fusion) -> None:
    """Jobs check what only the audio, or a corpus that is yet to be fetched, can show."""
    corpora = {name: study.corpora[name] for name in fusion.corpora}
    folds = {name: fold_count(study, fusion, name) for name in corpora}
    checks.check_limits({name: corpus.items for name, corpus in corpora.items()}, folds)
    for one, other in (kin := kin_of(study, fusion)):
        if corpora[one].settings.audio_part() == corpora[other].settings.audio_part():
            raise InputError(
                f"corpora {one!r} and {other!r} share all their speakers' recordings; give each "
                "its own speakers with `where`"
            )
    listings = {name: corpus.listing for name, corpus in corpora.items() if corpus.listing}
    checks.check_listed(fusion.settings, listings, folds, kin)
