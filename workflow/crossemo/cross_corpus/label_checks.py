"""What an experiment needs of its labels. The planner checks this too, so it imports no numpy."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping

from crossemo.errors import InputError

# Up to this share of a corpus's items, speakers with one class get a warning and not a refusal.
TOLERATED_SHARE = 0.2

logger = logging.getLogger(__name__)


def shared_emotions(by_corpus: Mapping[str, Iterable[str | None]]) -> list[str]:
    """The categories that every corpus has."""
    sets = {corpus: {name for name in names if name} for corpus, names in by_corpus.items()}
    shared = sorted(set.intersection(*sets.values()))
    if len(shared) < 2:
        has = (f"{name} has {', '.join(sorted(one)) or 'none'}" for name, one in sets.items())
        raise InputError(
            f"the dimension `emotion` needs two categories that all corpora share: {'; '.join(has)}"
        )
    return shared


def check_speakers_vary(
    corpus: str, dimension: str, speakers: Iterable[str], classes: Iterable[str | None]
) -> None:
    """Normalising per speaker removes the class of a speaker who has only one."""
    spoken = defaultdict(list)
    for speaker, name in zip(speakers, classes, strict=True):
        if name:
            spoken[speaker].append(name)
    erased = [names for names in spoken.values() if len(set(names)) == 1]
    if not erased:
        return
    share = sum(map(len, erased)) / sum(map(len, spoken.values()))
    message = (
        f"in corpus {corpus!r}, {len(erased)} of {len(spoken)} speakers, with {share:.0%} of the"
        f" items, have one class of {dimension}, which `normalisation: speaker` erases."
        " Use `guarded_speaker` or `corpus`"
    )
    if share > TOLERATED_SHARE:
        raise InputError(message)
    logger.warning("crossemo: %s", message)
