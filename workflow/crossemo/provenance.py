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
SCRIPTS = PROJECT / "workflow" / "scripts"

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

IMPORT = re.compile(
    r"^[ \t]*(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", flags=re.MULTILINE
)


def digest(content: bytes | str) -> str:
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def files_digest(files: Iterable[Path]) -> str:
    """A digest of the files' contents, whatever their place and order."""
    return digest(" ".join(sorted(digest(file.read_bytes()) for file in files)))


def provenance(
    *scripts: str,
    modules: Iterable[str] = (),
    files: Iterable[Path] = (),
    libraries: Iterable[str] = (),
) -> dict[str, Any]:
    """A digest of the named rules' scripts and all that they import, and their libraries' versions.

    The keywords add what no import statement shows: modules that are loaded by name, data files,
    and distributions.
    """
    sources = [SCRIPTS / f"{script}.py" for script in scripts]
    sources += [file for module in modules if (file := _source_of(module))]
    distributions = set(libraries)
    for source in sources:
        for module in _imports(source):
            if (file := _source_of(module)) and file not in sources:
                sources.append(file)
            if distribution := DISTRIBUTIONS.get(module.partition(".")[0]):
                distributions.add(distribution)
    return {
        "code": files_digest([*sources, *files]),
        "libraries": {name: _version(name) for name in sorted(distributions)},
    }


@cache
def _imports(source: Path) -> list[str]:
    """Whatever may be a module in a file's import statements, those inside functions too."""
    modules = []
    for plain, package, names in IMPORT.findall(source.read_text(encoding="utf-8")):
        modules += [plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return modules


@cache
def _source_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != "crossemo" or not parts:
        return None
    file = LIBRARY.joinpath(*parts).with_suffix(".py")
    return file if file.is_file() else None


@cache
def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
