"""Gives each item its ratings and its binary classes."""

import json
from dataclasses import dataclass, field
from typing import Any

from crossemo.corpora.class_lookup import ClassLookup
from crossemo.corpora.emotions import DEFAULT_MAPPING, Mapping
from crossemo.corpora.ratings import DIGITS, Means, Scale, item_means, on_common_scale, row_ratings
from crossemo.corpora.recipe import Recipe
from crossemo.corpora.remarks import NO_MAJORITY, UNREAD_DOMINANCE, Remark
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.utterances import Items
from crossemo.corpora.votes import VOTES
from crossemo.dimensions import CLASSES, class_column
from crossemo.errors import InputError
from crossemo.wording import counted

BY_CATEGORIES = "mapped from categories"
BY_MAJORITY = "mapped from the listeners' majority, or from all their votes where it is tied"

Classes = list[str | None]


@dataclass
class Labels:
    """Columns with a value per item, and how the classes came about."""

    columns: dict[str, list[Any]] = field(default_factory=dict)
    classes_from: dict[str, str] = field(default_factory=dict)
    mapped: dict[str, dict[str, str]] = field(default_factory=dict)
    voted_ratings: list[str] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def label_items(
    items: Items,
    emotions: Classes,
    scale: Scale,
    settings: CorpusSettings,
    recipe: Recipe,
    mapping: Mapping,
) -> Labels:
    lookup = ClassLookup([DEFAULT_MAPPING, mapping, recipe.mapping, settings.mapping])
    labels, classes = Labels(mapped=lookup.used), {}
    thresholds, voted = recipe.threshold | settings.threshold, any(items.table.cells(VOTES))
    by_majority = voted and (settings.emotion_from or recipe.emotion_from) != "intended"
    for dimension in CLASSES:
        means = item_means(items, row_ratings(items.table, dimension, scale, recipe.overshoot))
        source = f"ratings on {scale[0]:g} to {scale[1]:g}"
        if _any(means) and None in means:
            raise _unlabelled(items, means.index(None), dimension)
        if voted and not _any(means):
            means = _from_votes(items, dimension, scale, lookup)
            source = f"the listeners' mapped votes as {source},"
            labels.voted_ratings.append(dimension)
        labels.columns[dimension] = on_common_scale(means, scale)
        implied = "ratings" if dimension in thresholds else recipe.classes_from
        tie = lookup.of_ties(dimension)
        if _any(means) and ((settings.classes_from or implied) == "ratings" or not any(emotions)):
            threshold = _threshold(dimension, thresholds, scale, tie)
            classes[dimension] = _cut(means, dimension, threshold, tie)
            labels.classes_from[dimension] = f"{source} cut at {threshold:g}, ties {tie}"
        elif any(emotions) and settings.classes_from != "ratings":
            classes[dimension] = _mapped(items, emotions, dimension, lookup, by_majority)
            if any(classes[dimension]):
                labels.classes_from[dimension] = BY_MAJORITY if by_majority else BY_CATEGORIES
    try:
        means = item_means(items, row_ratings(items.table, "dominance", scale, recipe.overshoot))
    except InputError:
        # Most studies never use it, so a column that nobody asked for does not stop them.
        if "dominance" in settings.columns or not classes:
            raise
        means = [None] * len(emotions)
        detail = f"dominance is not read, since not all of it is from {scale[0]:g} to {scale[1]:g}"
        labels.remarks.append(Remark(UNREAD_DOMINANCE, 0, detail))
    labels.columns["dominance"] = on_common_scale(means, scale)
    if not classes and not _any(means):
        lacking = "rating" if settings.classes_from == "ratings" else "emotion or rating"
        raise InputError(f"no row has any {lacking}")
    if by_majority and (ties := emotions.count(None)):
        detail = f"no emotion for {counted(ties, 'item')} whose leading votes are tied"
        labels.remarks.append(Remark(NO_MAJORITY, 0, detail))
    for dimension in CLASSES:
        labels.columns[class_column(dimension)] = classes.get(dimension) or [None] * len(emotions)
    return labels


def _any(means: Means) -> bool:
    return means.count(None) < len(means)


def _unlabelled(items: Items, item: int, field: str) -> InputError:
    return InputError(
        f"{items.place(item)}: {field} is empty. Fill it in, leave such rows out with "
        f"`exclude: {{{field}: ''}}`, or the whole column with `columns: {{{field}: null}}`"
    )


def _threshold(dimension: str, given: dict[str, float], scale: Scale, tie: str) -> float:
    low, high = scale
    threshold = given.get(dimension, (low + high) / 2)
    # At one end of the scale, the ties and all other ratings would be the same class.
    if not low <= threshold <= high or threshold == scale[1 - CLASSES[dimension].index(tie)]:
        raise InputError(f"the threshold {threshold:g} is not within the scale {low:g} to {high:g}")
    return round(threshold, DIGITS)


def _cut(means: Means, dimension: str, threshold: float, tie: str) -> Classes:
    names = CLASSES[dimension]
    return [None if m is None else tie if m == threshold else names[m > threshold] for m in means]


def _from_votes(items: Items, dimension: str, scale: Scale, lookup: ClassLookup) -> Means:
    """Each vote counts as the end of the scale that its category's class stands for."""
    tallies, places = {}, dict[str, str]()
    for cell, place in zip(items.table.columns[VOTES], items.table.places, strict=True):
        if cell not in tallies:
            tallies[cell] = json.loads(cell or "{}")
            places = dict.fromkeys(tallies[cell], place) | places
    class_of, ratings = lookup.classes(places, dimension), {}
    for cell, tally in tallies.items():
        low, high = (
            sum(count for label, count in tally.items() if class_of[label] == name)
            for name in CLASSES[dimension]
        )
        ratings[cell] = (low * scale[0] + high * scale[1]) / (low + high) if low + high else None
    return item_means(items, [ratings[cell] for cell in items.table.columns[VOTES]])


def _mapped(
    items: Items, emotions: Classes, dimension: str, lookup: ClassLookup, by_majority: bool
) -> Classes:
    given = list(map(bool, items.each(items.table.columns[VOTES]) if by_majority else emotions))
    if not all(given):
        raise _unlabelled(items, given.index(False), "emotion")
    first = dict(zip(reversed(emotions), range(len(emotions) - 1, -1, -1), strict=True))
    places = {label: items.place(first[label]) for label in dict.fromkeys(emotions) if label}
    class_of = lookup.classes(places, dimension)
    if all(emotions):
        return [class_of[str(emotion)] for emotion in emotions]
    votes = _from_votes(items, dimension, (-1, 1), lookup)
    tied = _cut(votes, dimension, 0, lookup.of_ties(dimension))
    return [class_of[one] if one else cut for one, cut in zip(emotions, tied, strict=True)]
