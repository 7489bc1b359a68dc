"""Features that were made elsewhere, in the user's own files."""

import os
from pathlib import Path

from crossemo.errors import InputError
from crossemo.settings import Settings

CORPUS_FIELD = "{corpus}"


class FileSet(Settings):
    """`{corpus}` in a path stands for each corpus's name."""

    files: str
    # For a .npy file, the text file that lists its rows' items. By default it lies beside it.
    items: str | None = None
    citation: str = ""
    licence: str = "not stated"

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
