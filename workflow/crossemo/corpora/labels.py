"""Gives each item its speaker, its mean ratings and its binary classes."""

from collections.abc import Iterable
from difflib import get_close_matches
from math import fsum
from typing import Any, TypeVar

from crossemo.corpora.emotions import DEFAULT_MAPPING, Mapping
from crossemo.corpora.manifest import speakers_of
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sources import about_corpus, defaults_of
from crossemo.corpora.utterances import Utterance
from crossemo.dimensions import CLASSES, class_column
from crossemo.errors import InputError, unknown
from crossemo.wording import LONGEST_QUOTE, examples

T = TypeVar("T")
COMMON_SCALE = (1.0, 5.0)
# Means are rounded, so that a tie with the threshold does not hang on a float's last bit.
DIGITS = 9
TYPO_SIMILARITY = 0.8

# Each item's utterances.
Items = list[list[Utterance]]


def label_items(
    name: str, utterances: list[Utterance], settings: CorpusSettings, mapping: Mapping
) -> dict[str, list[Any]]:
    """The label table as columns: one row per item, sorted by item."""
    by_item: dict[str, list[Utterance]] = {}
    for utterance in utterances:
        by_item.setdefault(utterance.item, []).append(utterance)
    items = [by_item[item] for item in sorted(by_item)]
    columns: dict[str, list[Any]] = {
        **speakers_of(utterances),
        "sex": [_given(row.sex for row in rows) for rows in items],
        "emotion": [_given(row.emotion for row in rows) for rows in items],
    }
    with about_corpus(name):
        return columns | _dimensions(items, columns["emotion"], settings, mapping)


def _given(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _dimensions(
    items: Items, emotions: list[str | None], settings: CorpusSettings, mapping: Mapping
) -> dict[str, list[Any]]:
    recipe = defaults_of(settings)
    low, high = scale = settings.scale or recipe.scale or COMMON_SCALE
    layers = [DEFAULT_MAPPING, mapping, recipe.mapping, settings.mapping]
    thresholds = recipe.threshold | settings.threshold
    ratings: dict[str, list[Any]] = {}
    classes: dict[str, list[Any]] = {}
    for dimension, names in CLASSES.items():
        means = _mean_ratings(items, dimension, scale)
        ratings[dimension] = [round(1 + 4 * (m - low) / (high - low), DIGITS) for m in means]
        implied = "ratings" if dimension in thresholds else recipe.classes_from
        if means and ((settings.classes_from or implied) == "ratings" or not any(emotions)):
            threshold = _threshold(dimension, thresholds, scale)
            classes[dimension] = [names[mean > threshold] for mean in means]
        elif any(emotions) and settings.classes_from != "ratings":
            classes[dimension] = _mapped(items, emotions, dimension, layers)
    if not classes:
        lacking = "rating" if settings.classes_from == "ratings" else "emotion or rating"
        raise InputError(f"no row has any {lacking}")
    unlabelled = [None] * len(items)
    return {dimension: ratings[dimension] or list(unlabelled) for dimension in CLASSES} | {
        class_column(dimension): classes.get(dimension, list(unlabelled)) for dimension in CLASSES
    }


def _mean_ratings(items: Items, dimension: str, scale: tuple[float, float]) -> list[float]:
    """Each item's mean over its utterances' means over raters; none if nothing is rated."""
    column = Utterance._fields.index(dimension)
    rated: list[Any] = [row[column] for rows in items for row in rows]
    distinct = {rating for ratings in set(rated) for rating in ratings}
    if not distinct:
        return []
    low, high = scale
    if min(distinct) < low or max(distinct) > high:
        places = (row.place for rows in items for row in rows)
        place, rating = next(
            (place, rating)
            for place, ratings in zip(places, rated, strict=True)
            for rating in ratings
            if not low <= rating <= high
        )
        raise InputError(
            f"{place}: {dimension} {rating:g} is off the scale from {low:g} to {high:g}. The "
            f"ratings run from {min(distinct):g} to {max(distinct):g}; if theirs is another "
            f"scale, set `scale: [low, high]`, or else `exclude: {{{dimension}: {rating:g}}}`"
        )
    means = []
    for rows in items:
        given = [_mean(ratings) for row in rows if (ratings := getattr(row, dimension))]
        if not given:
            raise _unlabelled(rows[0], dimension)
        means.append(round(_mean(given), DIGITS))
    return means


def _mean(values: list[float] | tuple[float, ...]) -> float:
    return fsum(values) / len(values)


def _unlabelled(row: Utterance, field: str) -> InputError:
    return InputError(
        f"{row.place}: {field} is empty. Fill it in, leave such rows out with "
        f"`exclude: {{{field}: ''}}`, or the whole column with `columns: {{{field}: null}}`"
    )


def _threshold(dimension: str, given: dict[str, float], scale: tuple[float, float]) -> float:
    """Where ratings are cut. A rating on the threshold belongs to the negative class."""
    low, high = scale
    threshold = given.get(dimension, (low + high) / 2)
    if not low <= threshold < high:
        raise InputError(f"the threshold {threshold:g} is not within the scale {low:g} to {high:g}")
    return round(threshold, DIGITS)


def _mapped(
    items: Items, emotions: list[str | None], dimension: str, layers: list[Mapping]
) -> list[str]:
    if None in emotions:
        raise _unlabelled(items[emotions.index(None)][0], "emotion")
    labels = [emotion for emotion in dict.fromkeys(emotions) if emotion]
    class_of = {
        label: classes[dimension]
        for layer in layers
        for label, classes in layer.items()
        if dimension in classes
    }
    if unmapped := [label for label in labels if label not in class_of]:
        label, others = unmapped[0], unmapped[1:]
        place = next(row.place for row in items[emotions.index(label)] if row.emotion)
        if any(label in layer for layer in layers):
            raise InputError(f"{place}: the mapping gives the label {label!r} no {dimension}")
        raise InputError(
            f"{place}: {unknown('label', label[:LONGEST_QUOTE], class_of)}. Rename it with "
            "`codes`, give it classes under `mapping`, or leave it out with `exclude`"
            + (f". Unknown too: {examples(others)}" if others else "")
        )
    _refuse_misspelt(labels, layers)
    return [class_of[emotion] for emotion in emotions if emotion]


def _refuse_misspelt(labels: list[str], layers: list[Mapping]) -> None:
    """A misspelt key would leave the label that it was meant for with its default classes."""
    for layer in layers[1:]:
        by_default = [
            label for label in labels if layer.get(label) in (None, DEFAULT_MAPPING.get(label))
        ]
        by_default = [label for label in by_default if label in DEFAULT_MAPPING]
        for key in sorted(layer.keys() - DEFAULT_MAPPING.keys() - set(labels)):
            if meant := get_close_matches(key, by_default, n=1, cutoff=TYPO_SIMILARITY):
                raise InputError(f"`mapping` has an {unknown('label', key, meant)}")
