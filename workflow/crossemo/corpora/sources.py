"""What is known about a corpus before any of it is read or fetched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from crossemo.corpora.audformat_header import declared_by
from crossemo.corpora.cells import header_key
from crossemo.corpora.recipe import Recipe, load_recipe, subset_of
from crossemo.corpora.settings import CorpusSettings
from crossemo.demo.catalogue import CORPORA as GENERATED
from crossemo.errors import InputError

__all__ = ["GENERATED", "Description", "about_corpus", "defaults_of", "describe"]


@dataclass(frozen=True)
class Description:
    """A fact that nobody gave is empty, and a count that nobody declared is 0."""

    title: str
    language: str
    style: str
    citation: str
    licence: str
    synthetic: bool
    recipe: str | None
    # Equal for two corpora that draw on the same recordings.
    origin: str
    # What must be downloaded or generated first.
    fetch: str | None
    # Upper bounds, for planning before a corpus is fetched.
    clips: int
    speakers: int
    groups: int
    seconds: float


@contextmanager
def about_corpus(name: str) -> Iterator[None]:
    """Say in any message which corpus it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"corpus {name!r}: {error}") from None


def defaults_of(settings: CorpusSettings) -> Recipe:
    """What a corpus's recipe, generator or database says about it. A config may overrule it."""
    if settings.audformat:
        return declared_by(settings.audformat, settings)
    if settings.recipe is None:
        return Recipe()
    if demo := GENERATED.get(settings.recipe):
        return Recipe(
            title=demo.title,
            language="none",
            style="synthetic",
            licence="MIT",
            clips=demo.clips,
            speakers=demo.speakers,
            seconds=demo.seconds,
        )
    return load_recipe(settings.recipe)


def describe(name: str, settings: CorpusSettings) -> Description:
    with about_corpus(name):
        recipe = defaults_of(settings)
        subset = subset_of(recipe, settings.subset)
        fetch = _fetch(settings, recipe)
    demo = GENERATED.get(settings.recipe or "")
    named = {header_key(column): len(values) for column, values in settings.where.items()}
    speakers = min(recipe.speakers, named.get("speaker", recipe.speakers))
    groups = demo.groups if demo and "group" not in settings.columns else speakers
    location = settings.sheet or settings.folder or settings.audformat
    return Description(
        title=settings.title or recipe.title or name,
        language=settings.language or recipe.language or "",
        style=settings.style or recipe.style or "",
        citation=settings.citation or recipe.citation or "",
        licence=settings.licence or recipe.licence or "",
        synthetic=demo is not None,
        recipe=settings.recipe,
        origin=os.path.realpath(location) if location else f"recipe {settings.recipe}",
        fetch=fetch,
        clips=subset.clips if subset else recipe.clips,
        speakers=speakers,
        groups=min(groups, speakers, named.get("group", groups)),
        seconds=recipe.seconds,
    )


def _fetch(settings: CorpusSettings, recipe: Recipe) -> str | None:
    if settings.recipe is None or settings.path:
        return None
    subset = subset_of(recipe, settings.subset)
    if subset and subset.download:
        return f"{settings.recipe}.{settings.subset}"
    if recipe.download or settings.recipe in GENERATED:
        return settings.recipe
    raise InputError(f"{recipe.title} cannot be downloaded; get it from its makers and set `path`")
