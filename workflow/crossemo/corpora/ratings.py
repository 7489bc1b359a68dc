"""Gives each item its mean ratings, on a scale that is stated or that the data settles."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from math import fsum

from crossemo.corpora.cells import number
from crossemo.corpora.table import Table
from crossemo.corpora.utterances import Items
from crossemo.dimensions import CLASSES, RATINGS
from crossemo.errors import InputError

Scale = tuple[float, float]
Means = list[float | None]

COMMON_SCALE = (1.0, 5.0)
# Means are rounded, so that a tie with the threshold does not hang on a float's last bit.
DIGITS = 9


def settled_scale(whole: Table, used: Table) -> Scale:
    """The scale of a corpus that states none. Only a rating above 4 tells 1-5 from 1-4 or 1-3."""
    ratings = _given(whole, tuple(CLASSES))
    if not ratings and "emotion" not in whole.columns:
        ratings = _given(whole, RATINGS)
    if ratings and COMMON_SCALE[0] <= min(ratings) < max(ratings) <= COMMON_SCALE[1] - 1:
        # A cell that is no number may be the rating that would have settled it.
        for name in _columns(used, tuple(CLASSES)):
            used.parsed(name, number)
        raise InputError(
            f"{whole.source}: the ratings run from {min(ratings):g} to {max(ratings):g}, which "
            "fits more than one scale. State the lowest and highest that a rater could give, as in "
            "`scale: [1, 4]` or `scale: [1, 5]`"
        )
    return COMMON_SCALE


def on_common_scale(means: Means, scale: Scale) -> Means:
    low, high = scale
    common = {m: round(1 + 4 * (m - low) / (high - low), DIGITS) for m in {*means} if m is not None}
    return [None if mean is None else common[mean] for mean in means]


def row_ratings(table: Table, dimension: str, scale: Scale, overshoot: float) -> Means:
    """Each row's mean over the columns of its raters. None where all of them are empty."""
    raters = [table.parsed(name, number) for name in _columns(table, (dimension,))]
    distinct = {rating for ratings in raters for rating in {*ratings} if rating is not None}
    low, high = scale
    if off := {one for one in distinct if not low - overshoot <= one <= high + overshoot}:
        row, rating = next(
            (row, rating)
            for row, ratings in enumerate(zip(*raters, strict=True))
            for rating in ratings
            if rating in off
        )
        raise InputError(
            f"{table.places[row]}: {dimension} {rating:g} is off the scale from {low:g} to "
            f"{high:g}. The ratings run from {min(distinct):g} to {max(distinct):g}; if theirs is "
            f"another scale, set `scale: [low, high]`, or else "
            f"`exclude: {{{dimension}: {rating:g}}}`"
        )
    rows = list(zip(*raters, strict=True)) if distinct else [()] * len(table.places)
    means = {
        row: _mean([min(max(one, low), high) for one in row if one is not None]) for row in {*rows}
    }
    return [means[row] for row in rows]


def item_means(items: Items, ratings: Means) -> Means:
    """The mean over an item's rated utterances, each of which is the mean over its raters."""

    def merge(rows: list[int]) -> float | None:
        utterances = defaultdict(list)
        for row in rows:
            utterances[items.spans[row]].append(ratings[row])
        return _mean([_mean(own) for own in utterances.values()])

    means = items.each(ratings, merge)
    rounded = {mean: mean and round(mean, DIGITS) for mean in {*means}}
    return [rounded[mean] for mean in means]


def _mean(values: Sequence[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return fsum(given) / len(given) if given else None


def _columns(table: Table, dimensions: Sequence[str]) -> list[str]:
    return [name for name in table.columns if name.partition("#")[0] in dimensions]


def _given(table: Table, dimensions: Sequence[str]) -> list[float]:
    """The distinct ratings. A cell that holds none is named later, unless its row is left out."""
    ratings = []
    for cell in {cell for name in _columns(table, dimensions) for cell in table.columns[name]}:
        with suppress(ValueError):
            ratings.append(number(cell))
    return [rating for rating in ratings if rating is not None]
