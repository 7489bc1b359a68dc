"""Finds items that hold the same audio, whole or in part, in the tables of `inspect_clips`."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import Any

import numpy as np

from crossemo.audit.landmarks import LANDMARK
from crossemo.audit.neighbours import distance, near_pairs
from crossemo.errors import InputError

Table = Mapping[str, Any]

# A landmark in step counts by how much nearer than `TELLING` it is. Different takes of one
# sentence by one speaker come as near as 0.42, so a single landmark must be far nearer than that.
TELLING = 0.48
ENOUGH_EVIDENCE = 0.16
# A held tone is like any other of its pitch, so only a nearly exact match tells anything.
TELLING_IF_STEADY = 0.1
SHIFT_SECONDS = 0.012
# Spans of one file may touch by this much, as neighbouring turns do.
TOUCHING_SECONDS = 0.1
# Pairs grow with the square of the number of copies.
MOST_PAIRS, PAIRS_PER_UTTERANCE = 1_000_000, 20


@dataclass(frozen=True)
class Match:
    """Two items, each as the number of its table and its id.

    `share` is how much of the shorter of two of their utterances is in the other.
    """

    first: tuple[int, str]
    second: tuple[int, str]
    share: float


@dataclass(frozen=True)
class _Utterance:
    owner: tuple[int, str]
    path: str
    start: float
    end: float
    landmarks: np.ndarray
    # Its column and row, if the file is a table of recordings.
    cell: tuple[Any, ...] = ()
    channel: int | None = None


def same_audio(a: Table, b: Table) -> list[tuple[str, str]]:
    """Sorted pairs of an item of `a` and one of `b`. If `a is b`, each pair comes both ways.

    Tables that are only equal are two corpora, and each item then pairs with its twin.
    """
    if a is b:
        pairs = [(match.first[1], match.second[1]) for match in find_matches([a])]
        return sorted(pairs + [(second, first) for first, second in pairs])
    matches = find_matches([a, b], within_tables=False)
    return [(match.first[1], match.second[1]) for match in matches]


def find_matches(tables: Sequence[Table], within_tables: bool = True) -> list[Match]:
    """Every pair of items that share audio, once and in order."""
    utterances = [part for number, table in enumerate(tables) for part in _parts(number, table)]
    shares: dict[tuple[tuple[int, str], tuple[int, str]], float] = {}
    found = chain(_overlapping_spans(utterances), _alike_in_sound(utterances))
    for count, (one, other, share) in enumerate(found):
        if count > MOST_PAIRS + PAIRS_PER_UTTERANCE * len(utterances):
            raise InputError(
                f"more than {MOST_PAIRS:,} pairs of items hold the same audio, such as "
                f"{one.owner[1]!r} and {other.owner[1]!r} ({one.path}). If they are meant to be "
                "parts of a recording, their sheet needs the columns `start` and `end`"
            )
        first, second = sorted([one.owner, other.owner])
        if first != second and (within_tables or first[0] != second[0]):
            shares[first, second] = max(share, shares.get((first, second), 0))
    return [Match(*owners, shares[owners]) for owners in sorted(shares)]


def _parts(number: int, table: Table) -> Iterator[_Utterance]:
    for row, item in enumerate(table["item"]):
        landmarks = np.frombuffer(table["landmarks"][row], LANDMARK)
        places, tracks = json.loads(table["spans"][row]), _optional(table, "tracks", row)
        for index, (path, start, end) in enumerate(places):
            own = landmarks[landmarks["utterance"] == index] if len(places) > 1 else landmarks
            channel, *cell = json.loads(tracks)[index] if tracks else (None, None, None)
            yield _Utterance((number, item), path, start, end, own, tuple(cell), channel)


def _optional(table: Table, column: str, row: int) -> Any:
    return table[column][row] if column in table else None


def _overlapping_spans(
    utterances: list[_Utterance],
) -> Iterator[tuple[_Utterance, _Utterance, float]]:
    running: dict[Any, list[_Utterance]] = defaultdict(list)
    for later in sorted(utterances, key=lambda utterance: utterance.start):
        earlier = [other for other in running[later.path, later.cell] if other.end > later.start]
        for other in earlier:
            if None not in (other.channel, later.channel) and other.channel != later.channel:
                continue
            share = _share(other, later, other.start - later.start)
            if share > 0.5 or min(other.end, later.end) - later.start > TOUCHING_SECONDS:
                yield other, later, share
        running[later.path, later.cell] = [*earlier, later]


def _alike_in_sound(utterances: list[_Utterance]) -> Iterator[tuple[_Utterance, _Utterance, float]]:
    # Exact copies are searched for once, or a file saved a thousand times would cost a million.
    copies: dict[bytes, list[_Utterance]] = defaultdict(list)
    for utterance in utterances:
        if len(utterance.landmarks):
            copies[utterance.landmarks.tobytes()].append(utterance)
    groups = list(copies.values())
    for group in groups:
        yield from ((one, other, 1.0) for one, other in combinations(group, 2))
    landmarks = np.frombuffer(b"".join(copies), LANDMARK)
    owners = np.repeat(np.arange(len(groups)), [len(group[0].landmarks) for group in groups])
    left, right = near_pairs(np.ascontiguousarray(landmarks["bits"]))
    shifts = landmarks["seconds"][right] - landmarks["seconds"][left]
    tried, found = set(), set()
    for i, j, shift in zip(owners[left], owners[right], shifts.tolist(), strict=True):
        attempt = (i, j, round(shift / SHIFT_SECONDS))
        if i == j or (i, j) in found or attempt in tried:
            continue
        tried.add(attempt)
        if _agree(groups[i][0], groups[j][0], shift):
            found.add((i, j))
            share = _share(groups[i][0], groups[j][0], shift)
            yield from ((one, other, share) for one, other in product(groups[i], groups[j]))


def _agree(one: _Utterance, other: _Utterance, shift: float) -> bool:
    """Whether the two sound the same where they overlap, if `one` starts `shift` into `other`.

    Half of the landmarks there must match: fewer may be a jingle that every clip has.
    """
    times, other_times = one.landmarks["seconds"] + shift, other.landmarks["seconds"]
    nearest = np.searchsorted(other_times, times - SHIFT_SECONDS).clip(max=len(other_times) - 1)
    in_step = np.abs(other_times[nearest] - times) <= SHIFT_SECONDS
    distances = distance(one.landmarks["bits"], other.landmarks["bits"][nearest])
    steady = one.landmarks["steady"][0] and other.landmarks["steady"][0]
    telling = distances[in_step & (distances < (TELLING_IF_STEADY if steady else TELLING))]
    overlapping = min(
        np.sum((times > 0) & (times < other.end - other.start)),
        np.sum((other_times > shift) & (other_times < shift + one.end - one.start)),
    )
    return bool(np.sum(TELLING - telling) >= ENOUGH_EVIDENCE and len(telling) >= overlapping / 2)


def _share(one: _Utterance, other: _Utterance, shift: float) -> float:
    seconds, other_seconds = one.end - one.start, other.end - other.start
    common = min(shift + seconds, other_seconds) - max(shift, 0)
    return common / min(seconds, other_seconds)
