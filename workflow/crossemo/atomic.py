"""Writes that either finish or leave nothing behind."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden file to write; it becomes `path` once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The random part keeps apart two copies of a job, as after a killed driver's restart.
    partial = path.with_name(f".{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        yield partial
        _flush(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yield an empty, hidden folder; it becomes `folder` once it is whole and on disk."""
    partial = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}")
    partial.mkdir(parents=True)
    try:
        yield partial
        for file in filter(Path.is_file, partial.iterdir()):
            _flush(file)
        try:
            partial.rename(folder)
        except OSError:
            # Another copy of the same job, as after a killed driver, was first.
            if not folder.is_dir():
                raise
    finally:
        remove(partial)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _flush(file: Path) -> None:
    """A network file system reports a full disk only here."""
    with file.open("rb") as written:
        os.fsync(written.fileno())
