"""Runs a rule's script: its `main` takes the rule's named inputs, outputs and wildcards."""

import json
import logging
import resource
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

from crossemo.errors import InputError

# A parameter of this type names a spec file, and receives its content.
Spec = dict[str, Any]

READERS: dict[object, Callable[[Any], Any]] = {
    str: str,
    int: int,
    Path: Path,
    Spec: lambda path: json.loads(Path(path).read_bytes()),
    list[Path]: lambda paths: [Path(path) for path in paths],
    Path | None: lambda path: Path(path) if path else None,
}


def run(main: Callable[..., None]) -> None:
    """Call `main` with the arguments that it names, and log to the terminal and the rule's log."""
    arguments, log = json.loads(sys.argv[1]), sys.argv[2]
    to_file = logging.FileHandler(log, "w", encoding="utf-8")
    logging.basicConfig(format="%(message)s", handlers=[logging.StreamHandler(), to_file])
    logging.getLogger("crossemo").setLevel(logging.INFO)
    logging.captureWarnings(True)
    keep_pandas_unloaded()
    types = typing.get_type_hints(main)
    del types["return"]
    try:
        main(**{name: READERS[kind](arguments[name]) for name, kind in types.items()})
    except InputError as error:
        logging.error("\ncrossemo: %s\n", error)
        sys.exit(1)
    except Exception:
        logging.exception("crossemo failed")
        sys.exit(1)
    used = resource.getrusage(resource.RUSAGE_SELF)
    peak_mb = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open(log, "a") as file:
        print(f"used {used.ru_utime + used.ru_stime:.2f} CPU s and {peak_mb:.0f} MB", file=file)


def keep_pandas_unloaded() -> None:
    """pyarrow imports pandas, once, to look at its first array. That would double a short job."""
    if "pyarrow" in sys.modules and "pandas" not in sys.modules:
        # With nowhere to search, the import fails as if pandas were not installed.
        search, sys.path = sys.path, []
        sys.modules["pyarrow"].array([0])
        sys.path = search
