"""What kind of corpus a folder or a sheet is."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crossemo.corpora.audformat_header import HEADER
from crossemo.corpora.folders import audio_among, list_files, stem
from crossemo.corpora.patterns import match_names
from crossemo.corpora.recipe import load_recipe, recipe_files
from crossemo.cross_corpus.splits import part_named
from crossemo.drafting.draft import Draft
from crossemo.drafting.file_names import by_names
from crossemo.drafting.mending import mended
from crossemo.errors import InputError
from crossemo.wording import examples

SHEET = re.compile(r"\.(csv|tsv|txt|xlsx?|ods|jsonl?|parquet|textgrid|eaf)$", re.IGNORECASE)
MOST_SHEETS_TRIED, NAMES_TRIED = 20, 200
# Of a folder's names, and of a published corpus's clips.
NEARLY_ALL = 0.95


def drafts_of(paths: Sequence[str]) -> Iterator[tuple[str, Draft]]:
    """Each corpus, with the path that names it. A folder's train and test sheets are one."""
    paths = list(dict.fromkeys(map(os.path.normpath, paths)))
    if lacking := [path for path in paths if not os.path.exists(path)]:
        raise InputError(f"{lacking[0]} is not there")
    for sheets in _joined([path for path in paths if not os.path.isdir(path)]):
        is_database = os.path.basename(sheets[0]) == HEADER
        folder = os.path.dirname(sheets[0]) or os.curdir
        yield sheets[0], mended(Draft({"audformat": folder})) if is_database else _of_sheets(sheets)
    yield from ((path, _of_folder(path)) for path in paths if os.path.isdir(path))


def _joined(sheets: Sequence[str]) -> list[list[str]]:
    together = defaultdict(list)
    for sheet in sheets:
        kind = os.path.dirname(sheet), os.path.splitext(sheet)[1]
        together[kind if part_named(stem(sheet)) else sheet].append(sheet)
    return list(together.values())


def _of_sheets(sheets: list[str]) -> Draft:
    return mended(Draft({"sheet": sheets if len(sheets) > 1 else sheets[0]}))


def _of_folder(folder: str) -> Draft:
    files = list_files(folder)
    audio, others = audio_among(folder, files)
    if len(headers := [file for file in others if os.path.basename(file) == HEADER]) == 1:
        return mended(Draft({"audformat": _below(folder, os.path.dirname(headers[0]))}))
    alike = list(_recipes_that_fit(audio))
    for name in alike:
        if _is_surely(name, folder, len(audio)):
            return mended(Draft({"recipe": name, "path": folder}))
    tried = [(own, _of_sheets(own)) for own in _sheets_in(folder, others, audio)]
    tried.sort(key=lambda one: (-one[1].items, len(one[1].questions)))
    if tried and (draft := tried[0][1]).loaded:
        rest = [own[0] for own, one in tried[1:] if one.loaded]
        return draft.given({}, f"Or is it {examples(rest)}?").read() if rest else draft
    draft = Draft({"folder": folder}).failed("it holds no audio, and no sheet that can be read")
    draft = by_names(folder, audio) if audio else draft
    draft = draft if draft.fault else mended(draft)
    if tried and draft.fault:
        return tried[0][1]
    if alike:
        hint = f"Its files are named like those of `{{recipe: {alike[0]}, path: ...}}`. Is it that?"
        return replace(draft, questions=(*draft.questions, hint))
    return draft


def _recipes_that_fit(audio: list[str]) -> Iterator[str]:
    tried = audio[:: 1 + len(audio) // NAMES_TRIED]
    for name in recipe_files() if tried else ():
        matches = match_names(tried, load_recipe(name).pattern or "", tried.__getitem__)
        if sum(map(bool, matches)) >= NEARLY_ALL * len(tried):
            yield name


def _is_surely(recipe: str, folder: str, clips: int) -> bool:
    """Another corpus may name its files alike and mean other emotions, so more must agree."""
    published = load_recipe(recipe).clips
    letters = (re.sub("[^a-z]", "", one.lower()) for one in (recipe, os.path.abspath(folder)))
    return NEARLY_ALL * published <= clips <= published / NEARLY_ALL or next(letters) in next(
        letters
    )


def _sheets_in(folder: str, files: list[str], audio: list[str]) -> list[list[str]]:
    """Those that lie beside a recording of their name belong together."""
    recordings, beside, others = set(map(stem, audio)), defaultdict(list), []
    for file in filter(SHEET.search, sorted(files, key=lambda one: one.count("/"))):
        if stem(file) in recordings:
            beside[os.path.splitext(file)[1]].append(file)
        else:
            others.append(_below(folder, file))
    globs = [
        [
            _below(
                folder,
                own[0] if len(own) == 1 else "**/" * any("/" in one for one in own) + f"*{ending}",
            )
        ]
        for ending, own in beside.items()
    ]
    return [*_joined(others), *globs][:MOST_SHEETS_TRIED]


def _below(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))
