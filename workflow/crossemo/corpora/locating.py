"""Finds the file that each row's `file` means."""

import os
import unicodedata
from collections import defaultdict
from functools import cache

from crossemo.corpora.folders import MEDIA_ENDINGS
from crossemo.corpora.table import Table

# Columns that a reader adds: the folder that a file is relative to, and what goes before its id.
FOLDER, ID_PREFIX = "file#folder", "file#prefix"
# For audio inside a Parquet file, as "row column". FOLDER then holds that file.
EMBEDDED = "file#embedded"
# SpeechBrain's manifests begin each path with one of these.
ROOTS = ("{data_root}/", "$data_root/")


def locate_files(table: Table) -> list[str]:
    """Each row's path. One that leads nowhere is left for the audit to list."""
    stems_in = cache(_stems_in)

    def locate(file: str, folder: str) -> str:
        if not file:
            raise ValueError("is empty")
        path = _path(folder, file.replace("\\", "/"))
        if path.rpartition(".")[2].lower() in MEDIA_ENDINGS or os.path.isfile(path):
            return path
        parent, name = os.path.split(path)
        names = stems_in(parent).get(_composed(name), [name])
        if len(names) > 1:
            raise ValueError(
                f"could be {names[0]!r} or {names[1]!r}; give the ending, as in "
                f"`columns: {{file: '{{{table.fields['file']}}}.wav'}}`"
            )
        return os.path.join(parent, names[0])

    folders = table.cells(FOLDER)
    if EMBEDDED not in table.columns:
        return table.parsed_by("file", folders, locate)
    inside = list(zip(folders, map(bool, table.columns[EMBEDDED]), strict=True))
    return table.parsed_by("file", inside, lambda file, at: at[0] if at[1] else locate(file, at[0]))


def _path(folder: str, file: str) -> str:
    file = file.partition("/")[2] if file.startswith(ROOTS) else file
    path = os.path.join(folder, file)
    if path.isascii() or os.path.exists(path):
        return path
    # macOS stores an accent apart from its letter, and a sheet seldom does.
    forms = (unicodedata.normalize(form, file) for form in ("NFC", "NFD"))
    return next(filter(os.path.exists, (os.path.join(folder, form) for form in forms)), path)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _stems_in(folder: str) -> dict[str, list[str]]:
    """A folder's audio files, by their names without the ending."""
    stems = defaultdict(list)
    try:
        names = sorted(os.listdir(folder or "."))
    except (OSError, ValueError):
        return {}
    for name in names:
        stem, _, ending = name.rpartition(".")
        if ending.lower() in MEDIA_ENDINGS:
            stems[_composed(stem)].append(name)
    return stems
