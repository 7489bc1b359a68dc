"""Reads a corpus that lies in a folder: fields from its file names, then its annotations."""

import os
import re
from dataclasses import replace
from pathlib import Path

from crossemo.corpora.cells import header_key, number, plain
from crossemo.corpora.folders import (
    audio_among,
    glob_test,
    list_files,
    match_files,
    media_among,
    no_audio_in,
    stem,
)
from crossemo.corpora.narrowing import narrowed
from crossemo.corpora.recipe import Annotations, Recipe, Subset
from crossemo.corpora.remarks import (
    CLIP_COUNT,
    EXCLUDED,
    LEFT_BY_RECIPE,
    NOT_AUDIO,
    UNLABELLED,
    Remark,
)
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import read_keyed, read_text
from crossemo.corpora.table import Table
from crossemo.errors import InputError
from crossemo.wording import counted, examples


def read_layout(
    folder: str, settings: CorpusSettings, recipe: Recipe, subset: Subset | None
) -> Table:
    """A row per audio file below `folder`. A plain folder has an empty recipe."""
    pattern = settings.pattern or recipe.pattern or ""
    files = list_files(folder)
    # A recipe knows its corpus's other files, and checks the number of its clips.
    media, others = (
        (media_among(files, pattern), [])
        if settings.recipe
        else audio_among(folder, files, pattern)
    )
    clips, remarks = _without_ignored(folder, media, others, recipe.ignore, settings.ignore)
    wanted = [*recipe.annotations, *(subset.annotations if subset else [])]
    found = [(notes, _read_annotations(folder, files, notes, settings.ignore)) for notes in wanted]
    for notes, table in found:
        if table and notes.lists_clips:
            clips, unlisted = _as_listed(clips, media, table, notes)
            if unlisted:
                detail = (
                    f"no labels for {counted(len(unlisted), 'audio file')}: {examples(unlisted)}"
                )
                remarks.append(Remark(UNLABELLED, len(unlisted), detail))
    rows = match_files(folder, clips, pattern, once=bool(settings.recipe))
    if recipe.clips and len(clips) != recipe.clips:
        detail = f"this copy gives {len(clips):,} clips; {recipe.title} has {recipe.clips:,}"
        remarks.append(Remark(CLIP_COUNT, 0, detail))
    rows = _derived(rows.with_remarks(*remarks), recipe.derive)
    for notes, table in found:
        rows = _joined(rows, table, notes) if table else rows
    for column, least in subset.at_least.items() if subset else ():
        values = rows.parsed(column, number)
        kept = [row for row, value in enumerate(values) if value is not None and value >= least]
        rows = rows.keep(kept, EXCLUDED)
    return rows


def _without_ignored(
    folder: str, media: list[str], others: list[str], known: list[str], own: list[str]
) -> tuple[list[str], list[Remark]]:
    kept, remarks = media, []
    for glob in [*own, *known]:
        test = glob_test(glob)
        ignored = set(filter(test, media))
        if glob in own and not ignored and not any(map(test, others)):
            raise InputError(f"{folder}: `ignore` has {glob!r}, which matches no audio file")
        if count := len(ignored.intersection(kept)):
            detail = f"the recipe leaves out {counted(count, 'file')} in {glob!r}"
            remark = (
                Remark(EXCLUDED, count) if glob in own else Remark(LEFT_BY_RECIPE, count, detail)
            )
            remarks.append(remark)
        kept = [file for file in kept if file not in ignored]
    tests = list(map(glob_test, own))
    if passed := [file for file in others if not any(test(file) for test in tests)]:
        remarks.append(Remark(NOT_AUDIO, len(passed), no_audio_in(passed)))
    return kept, remarks


def _read_annotations(
    folder: str, files: list[str], notes: Annotations, ignore: list[str]
) -> Table | None:
    endings = tuple(glob.rpartition(".")[2].lower() for glob in notes.files)
    candidates = [file for file in files if file.lower().endswith(endings)]
    tests, ignored = [glob_test(g) for g in notes.files], [glob_test(g) for g in ignore]
    paths = [
        Path(folder, file)
        for file in candidates
        if any(test(file) for test in tests) and not any(test(file) for test in ignored)
    ]
    # `path` may name the folder of audio, with the annotations beside it.
    beside = (Path(folder, os.pardir, file) for file in notes.files)
    paths = paths or [path for path in beside if path.is_file()]
    if not paths:
        if notes.optional:
            return None
        raise InputError(f"{folder} has no {notes.files[0]}; point `path` at the whole corpus")
    if notes.line:
        return _matching_lines(folder, paths, notes.line)
    if len(paths) > 1:
        raise InputError(
            f"{folder} holds {examples([str(path) for path in paths])}; point `path` at one copy "
            "of the corpus, or list the others under `ignore`"
        )
    table = read_keyed(paths[0], header_key(notes.key))
    return narrowed(table, notes.where, {}, {})


def _matching_lines(folder: str, paths: list[Path], line: str) -> Table:
    expression = re.compile(line)
    places, rows = [], []
    for path in paths:
        for row, text in enumerate(read_text(path).splitlines(), 1):
            if match := expression.fullmatch(text.strip()):
                places.append(f"{path}, line {row}")
                rows.append({"name": path.name} | match.groupdict(""))
    names = {"name", *expression.groupindex}
    return Table(folder, places, {name: [row[name] for row in rows] for name in sorted(names)})


def _keys(table: Table, column: str, joins: str) -> list[str]:
    return table.parsed(
        header_key(column), lambda cell: plain(stem(cell) if joins == "name" else cell)
    )


def _as_listed(
    clips: list[str], media: list[str], table: Table, notes: Annotations
) -> tuple[list[str], list[str]]:
    """The clips that the annotations name, and the rest. One that is named but is not there stays,
    for the audit to list.
    """
    names = {stem(cell).lower(): stem(cell) for cell in table.columns[header_key(notes.key)]}
    listed = [file for file in clips if stem(file).lower() in names]
    if not listed:
        return clips, []
    folder, ending = os.path.dirname(listed[0]), os.path.splitext(listed[0])[1]
    missing = names.keys() - {stem(file).lower() for file in media}
    absent = [os.path.join(folder, names[key] + ending) for key in missing]
    return sorted(listed + absent), [file for file in clips if stem(file).lower() not in names]


def _derived(rows: Table, derive: dict[str, str]) -> Table:
    if not derive:
        return rows
    records = [
        dict(zip(rows.columns, r, strict=True)) for r in zip(*rows.columns.values(), strict=True)
    ]
    try:
        return rows.with_columns(
            {name: [form.format_map(record) for record in records] for name, form in derive.items()}
        )
    except KeyError as error:
        raise InputError(
            f"{rows.source}: the recipe needs the field {error} in `pattern`"
        ) from None


def _joined(rows: Table, table: Table, notes: Annotations) -> Table:
    """Add the annotations' columns. What the file names say stays as it is."""
    added = [name for name in table.columns if name not in rows.columns]
    row_of: dict[str, int] = {}
    for row, key in enumerate(_keys(table, notes.key, notes.joins)):
        first = row_of.setdefault(key, row)
        if first != row and any(table.columns[c][first] != table.columns[c][row] for c in added):
            raise InputError(f"{table.places[row]} contradicts {table.places[first]} about {key!r}")
    keys = rows.parsed(notes.joins, plain)
    lacking = [
        file for file, key in zip(rows.columns["file"], keys, strict=True) if key not in row_of
    ]
    if lacking and not notes.optional:
        raise InputError(
            f"{rows.source}: {notes.files[0]} says nothing about {examples(lacking)}. If they are "
            "no part of the corpus, list them under `ignore`"
        )
    matched = [row_of.get(key) for key in keys]
    rows = rows.with_columns(
        {name: ["" if r is None else table.columns[name][r] for r in matched] for name in added}
    )
    if notes.optional:
        return rows
    # A faulty label is mended in the annotations, so messages point there.
    return replace(rows, places=[table.places[row_of[key]] for key in keys])
