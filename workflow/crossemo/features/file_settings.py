"""Features that were made elsewhere, in the user's own files."""

import os
from pathlib import Path

from crossemo.errors import InputError
from crossemo.settings import Settings

CORPUS_FIELD = "{corpus}"


class FileSet(Settings):
    """`{corpus}` in a path stands for each corpus's name."""

    files: str
    """Parquet, CSV or NumPy files, with `{corpus}` in the path."""
    items: str | None = None
    """The text file that lists a `.npy` file's items, if it does not lie beside it."""
    citation: str = ""
    """For the report."""
    licence: str = "not stated"
    """For the report."""

    @property
    def sentence(self) -> str:
        return f"read from {self.files}"

    def paths(self, corpus: str) -> list[Path]:
        values = file_for(self.files, corpus)
        if values.suffix.lower() != ".npy":
            return [values]
        return [values, file_for(self.items or str(values.with_suffix(".txt")), corpus)]


def file_for(pattern: str, corpus: str) -> Path:
    path = Path(os.path.expanduser(pattern.replace(CORPUS_FIELD, corpus)))
    if not path.is_file():
        raise InputError(f"corpus {corpus!r} needs the file {path}, which does not exist")
    return path
