"""What makes a fusion experiment impossible or leaky.

Pure Python, because the planner checks every corpus that it can read, and jobs check the rest.
"""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from crossemo.audio.clips import Clips
from crossemo.errors import InputError

# A kernel grows with the square of the items, and the SVR's time at least as fast.
MOST_ITEMS = 5_000
# Each fold fits two mixtures and stores every item's Fisher vector.
MOST_FOLDS = 100


def check_size(corpus: str, items: int) -> None:
    if items > MOST_ITEMS:
        raise InputError(
            f"corpus {corpus!r} has {items:,} items, and the fusion study takes at most "
            f"{MOST_ITEMS:,}; narrow it with `where`, or join utterances with an `item` column"
        )


def check_groups(corpus: str, speakers: Iterable[str], groups: Iterable[str]) -> None:
    group_of: dict[str, str] = {}
    for speaker, group in zip(speakers, groups, strict=True):
        if group_of.setdefault(speaker, group) != group:
            raise InputError(
                f"corpus {corpus!r}: speaker {speaker!r} is in groups {group_of[speaker]!r} and "
                f"{group!r}, and so in two folds; give all who share a speaker the same `group`"
            )


def check_folds(corpus: str, groups: Sequence[str], folds: Sequence[int], nested: bool) -> None:
    """Every fold must leave a group to train on, and two where an inner search follows."""
    members = set(zip(folds, groups, strict=True))
    needed = 2 if nested else 1
    left = min(sum(other != fold for other, _ in members) for fold in set(folds)) if members else 0
    if left < needed:
        raise InputError(
            f"corpus {corpus!r} has too few groups (speakers, where it has no `group`): with "
            f"{len(members)} in {len(set(folds))} folds, a fold trains on {left} and needs {needed}"
        )


def check_ratings(
    corpus: str, labels: Mapping[str, Any], dimension: str, folds: Sequence[int]
) -> None:
    """`labels` has the columns item, group and the dimension, and `folds` each row's fold."""
    ratings = list(labels[dimension])
    unrated = [
        item
        for item, rating in zip(labels["item"], ratings, strict=True)
        if rating is None or not math.isfinite(rating)
    ]
    if len(unrated) == len(ratings):
        raise InputError(
            f"corpus {corpus!r} has no {dimension} ratings, which the fusion study predicts; "
            "list only rated corpora under the experiment's `corpora`, or change its `dimensions`"
        )
    if unrated:
        raise InputError(
            f"corpus {corpus!r}: the {dimension} rating of {unrated[0]!r} is missing or not a "
            f"number ({len(unrated)} of {len(ratings)} items); rate or `exclude` them"
        )
    if len(set(ratings)) == 1:
        raise InputError(
            f"corpus {corpus!r} has a constant {dimension} label: every item has the same rating"
        )
    for fold in sorted(set(folds)):
        if len({r for r, other in zip(ratings, folds, strict=True) if other != fold}) == 1:
            group = labels["group"][list(folds).index(fold)]
            raise InputError(
                f"corpus {corpus!r} has a constant {dimension} label once the fold of group "
                f"{group!r} is held out, which leaves nothing to learn"
            )


def check_neighbours(corpus: str, items: int, neighbours: int) -> None:
    if items <= neighbours:
        raise InputError(
            f"corpus {corpus!r} has {items} items, so the mean of the {neighbours} nearest "
            "(`neighbours`) would be a constant label"
        )


def check_speakers(origins: Mapping[str, str], speakers: Mapping[str, Iterable[str]]) -> None:
    """Speaker ids mean the same people only in corpora that draw on the same recordings."""
    for one, other in combinations(speakers, 2):
        shared = sorted(set(speakers[one]) & set(speakers[other]))
        if shared and origins[one] == origins[other]:
            raise InputError(
                f"corpora {one!r} and {other!r} share the recordings of speaker {shared[0]!r} "
                f"({len(shared)} shared in all), so a held-out speaker would be heard in "
                "training; give each its own speakers with `where`"
            )


def same_audio_error(one: tuple[str, str], other: tuple[str, str]) -> InputError:
    """Each is a corpus and one of its items."""
    if one[0] == other[0]:
        return InputError(
            f"corpus {one[0]!r}: {one[1]!r} and {other[1]!r} hold the same audio but are in two "
            "groups, and so in two folds; give them one `group`, or `exclude` one"
        )
    return InputError(
        f"corpora {one[0]!r} and {other[0]!r} share a recording: {one[1]!r} and {other[1]!r} hold "
        "the same audio, so a held-out item would be heard in training; `exclude` one"
    )


def check_spans(clips: Mapping[str, Clips], groups: Mapping[str, Mapping[str, str]]) -> None:
    """Refuse a stretch of a file that is, for the most part, in another group's item too."""
    by_file = defaultdict(list)
    for corpus, items in clips.items():
        for item, spans in items.items():
            for path, start, end in spans:
                stretch = (start or 0, math.inf if end is None else end, (corpus, item))
                by_file[os.path.abspath(path)].append(stretch)
    for stretches in by_file.values():
        running: list[tuple[float, float, tuple[str, str]]] = []
        for start, end, (corpus, item) in sorted(stretches):
            running = [stretch for stretch in running if stretch[1] > start]
            for began, ends, other in running:
                apart = (corpus, groups[corpus][item]) != (other[0], groups[other[0]][other[1]])
                if apart and min(end, ends) - start >= min(end - start, ends - began) / 2:
                    raise same_audio_error(other, (corpus, item))
            running.append((start, end, (corpus, item)))
