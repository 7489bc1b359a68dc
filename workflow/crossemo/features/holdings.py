"""Where the cache is, and which of the files there are its own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from crossemo.atomic import write_text

NAME_FILE = "name.txt"
AUDIT = "audit"
OWN_FOLDER = re.compile(r"[0-9a-f]{16}")
OWN_FILE = re.compile(
    r"[0-9a-f]{16}\.(arrow|parquet)|probe-[0-9a-f]{16}\.json|\.[0-9a-f]{8}\.partial\.\w+|name\.txt"
)


class Holding(NamedTuple):
    """One definition of a feature set, or what one version of the audit has heard."""

    name: str
    folder: Path
    files: list[Path]


def cache_folder(given: str | Path | None) -> Path:
    return Path(given or platformdirs.user_cache_dir("crossemo")).expanduser()


def note_name(folder: Path, name: str) -> None:
    """Only for people: a folder is found by its set's definition."""
    write_text(folder / NAME_FILE, name)


def holdings(root: Path) -> Iterator[Holding]:
    """A user may have named a folder that holds other things too."""
    for folder in sorted([*root.glob("features/*"), *root.glob("audio/*")]):
        if OWN_FOLDER.fullmatch(folder.name) and folder.is_dir() and not folder.is_symlink():
            files = [one for one in folder.iterdir() if OWN_FILE.fullmatch(one.name)]
            name = AUDIT if folder.parent.name == "audio" else folder.name
            if folder / NAME_FILE in files:
                name = (folder / NAME_FILE).read_text(encoding="utf-8", errors="replace")
            yield Holding(name, folder, list(filter(Path.is_file, files)))
