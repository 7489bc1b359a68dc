"""What the planner can tell of a fusion experiment: its folds, its grids, and what would leak."""

from itertools import combinations

from crossemo.errors import InputError, unknown
from crossemo.fusion import checks
from crossemo.fusion.folds import assign_folds
from crossemo.fusion.perspectives import PERSPECTIVES
from crossemo.fusion.settings import FusionSettings
from crossemo.planning.jobs import Needs
from crossemo.planning.study import Experiment, Study

# A kernel grows with the square of a corpus's items, and the SVR's time at least as fast.
MOST_ITEMS = 5_000
# Each fold fits two mixtures, and stores a Fisher vector for every item of every corpus.
MOST_FOLDS = 100
MOST_ITEMS_IN_ALL = 20_000

Fusion = Experiment[FusionSettings]


def fold_count(study: Study, fusion: Fusion, corpus: str) -> int:
    """An upper bound, where the corpus is yet to be downloaded."""
    groups = study.corpora[corpus].groups
    return min(fusion.settings.folds or groups, groups)


def percent_grid(fusion: Fusion, corpus: str, dimension: str, perspective: str) -> list[int]:
    fixed = fusion.settings.fixed_percents.get(corpus, {}).get(dimension, {})  # type: ignore[call-overload]
    return [fixed[perspective]] if perspective in fixed else fusion.settings.percents


def searches(fusion: Fusion) -> bool:
    return any(
        len(percent_grid(fusion, corpus, dimension, perspective)) > 1
        for corpus in fusion.corpora
        for dimension in fusion.settings.dimensions
        for perspective in PERSPECTIVES
    )


def kin_of(study: Study, fusion: Fusion) -> list[tuple[str, str]]:
    return [
        (one, other)
        for one, other in combinations(fusion.corpora, 2)
        if study.corpora[one].is_kin(study.corpora[other])
    ]


def vectors_mb(study: Study, components: int, *corpora: str) -> float:
    return sum(study.corpora[corpus].items for corpus in corpora) * 2 * 45 * components * 4e-6


def kernel_needs(study: Study, fusion: Fusion, corpus: str, fits: int) -> Needs:
    """A few copies of the vectors; for each fold and dimension, one kernel and `fits` SVRs."""
    components, items = fusion.settings.mixture.components, study.corpora[corpus].items
    each = 1.2e-9 * components * items * (items + 300) + fits * (2e-8 * items**2 + 0.002)
    seconds = fold_count(study, fusion, corpus) * len(fusion.settings.dimensions) * each
    return Needs(4 * vectors_mb(study, components, corpus) + 20e-6 * items**2, seconds)


def check_fusion(study: Study, fusion: Fusion) -> None:
    """Jobs check what only the audio, or a corpus that is yet to be fetched, can show."""
    settings, corpora = fusion.settings, {name: study.corpora[name] for name in fusion.corpora}
    if strangers := sorted(settings.fixed_percents.keys() - corpora.keys()):
        raise InputError(f"`fixed_percents` has an {unknown('corpus', strangers[0], corpora)}")
    _check_limits(study, fusion)
    for one, other in (kin := kin_of(study, fusion)):
        if corpora[one].settings.audio_part() == corpora[other].settings.audio_part():
            raise InputError(
                f"corpora {one!r} and {other!r} share all their speakers' recordings; give each "
                "its own speakers with `where`"
            )
    listings = {name: corpus.listing for name, corpus in corpora.items() if corpus.listing}
    labels = {name: listing.columns for name, listing in listings.items()}
    checks.check_speakers(kin, {name: own["speaker"] for name, own in labels.items()})
    checks.check_spans(
        {name: listing.audio.clips for name, listing in listings.items()},
        {name: dict(zip(own["item"], own["group"], strict=True)) for name, own in labels.items()},
    )
    inner_search = settings.protocol == "nested" and searches(fusion)
    for name, own in labels.items():
        folds = assign_folds(own["group"], fold_count(study, fusion, name))
        checks.check_corpus(
            name, own, folds, settings.dimensions, inner_search, settings.neighbours
        )


def _check_limits(study: Study, fusion: Fusion) -> None:
    advice = "narrow with `where`, or join utterances into sessions with an `item` column"
    items = {corpus: study.corpora[corpus].items for corpus in fusion.corpora}
    for corpus, count in items.items():
        if count > MOST_ITEMS:
            raise InputError(
                f"corpus {corpus!r} has {count:,} items, and the fusion study takes at most "
                f"{MOST_ITEMS:,} a corpus; {advice}"
            )
        if (folds := fold_count(study, fusion, corpus)) > MOST_FOLDS:
            raise InputError(
                f"corpus {corpus!r} would have {folds} folds, and the fusion study takes at most "
                f"{MOST_FOLDS}; ask for fewer, as with `folds: 10`"
            )
    if (total := sum(items.values())) > MOST_ITEMS_IN_ALL:
        raise InputError(
            f"its corpora have {total:,} items, and the fusion study takes at most "
            f"{MOST_ITEMS_IN_ALL:,} in all; {advice}"
        )
