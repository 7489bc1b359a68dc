"""Digests of the code, libraries and files that decide a result."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

LIBRARY = Path(__file__).parent
# An installed package carries the workflow inside it; in a clone, the workflow holds the package.
PROJECT = LIBRARY / "project" if (LIBRARY / "project").is_dir() else LIBRARY.parents[1]

# The libraries whose version can change a result, by the name that imports them.
DISTRIBUTIONS = {
    "av": "av",
    "jinja2": "jinja2",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "soundfile": "soundfile",
    "soxr": "soxr",
    "torch": "torch",
    "transformers": "transformers",
}
# What these decide reaches a job through its spec, so their code is no part of another module's.
PLANNERS = ("crossemo.planning", "crossemo.scripts")

IMPORT = re.compile(
    r"^[ \t]*(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", flags=re.MULTILINE
)
# Blank lines, and lines of comment in Python and in openSMILE's configs.
IDLE_LINE = re.compile(rb"^[ \t]*(?:(?:#|;|//).*)?\r?(?:\n|\Z)", flags=re.MULTILINE)
COMMENTED = (".py", ".conf", ".inc")


def digest(content: bytes | str) -> str:
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def files_digest(files: Iterable[Path]) -> str:
    """A digest of the files' contents, whatever their place and order."""
    return digest(" ".join(sorted(digest(file.read_bytes()) for file in files)))


def code_digest(files: Iterable[Path]) -> str:
    """The same, whatever their comments."""
    return digest(" ".join(sorted(digest(_without_comments(file)) for file in files)))


@cache
def provenance(*sources: str | Path, libraries: tuple[str, ...] = ()) -> dict[str, Any]:
    """A digest of modules and files with all that they import, and their libraries' versions."""
    files = [one if isinstance(one, Path) else _source_of(one) for one in sources]
    found, distributions = [file for file in dict.fromkeys(files) if file], set(libraries)
    for source in found:
        for module in _imports(source):
            if (
                not module.startswith(PLANNERS)
                and (file := _source_of(module))
                and file not in found
            ):
                found.append(file)
            if distribution := DISTRIBUTIONS.get(module.partition(".")[0]):
                distributions.add(distribution)
    return {
        "code": digest(" ".join(sorted(map(_loaded_digest, found)))),
        "libraries": {name: _version(name) for name in sorted(distributions)},
    }


def _without_comments(file: Path) -> bytes:
    content = file.read_bytes()
    return IDLE_LINE.sub(b"", content) if file.suffix in COMMENTED else content


@cache
def _loaded_digest(file: Path) -> str:
    return code_digest([file])


@cache
def _imports(source: Path) -> list[str]:
    """Whatever may be a module in a file's import statements, those inside functions too."""
    modules = []
    text = source.read_text(encoding="utf-8") if source.suffix == ".py" else ""
    for plain, package, names in IMPORT.findall(text):
        modules += [plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return modules


@cache
def _source_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != "crossemo" or not parts:
        return None
    place = LIBRARY.joinpath(*parts)
    return next((f for f in (place.with_suffix(".py"), place / "__init__.py") if f.is_file()), None)


@cache
def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
