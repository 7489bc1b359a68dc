"""`crossemo cache`: the cache's size by feature set, and its clearing."""

import argparse
from collections import Counter
from contextlib import suppress
from pathlib import Path

import yaml

from crossemo.config_file import check_spelling
from crossemo.errors import InputError, unknown
from crossemo.features.holdings import Holding, cache_folder, holdings
from crossemo.terminal import print_any_name
from crossemo.wording import megabytes, printable


def run_cache(arguments: argparse.Namespace) -> int:
    root = cache_folder(arguments.folder or _named_in(arguments.configfile))
    print_any_name()
    found = list(holdings(root))
    if arguments.clear is not None:
        names = {_set_of(one) for one in found}
        if strangers := [name for name in arguments.clear if name not in names]:
            raise InputError(f"{root}: {unknown('feature set', strangers[0], sorted(names))}")
        freed = sum(_delete(one) for one in found if _set_of(one) in (arguments.clear or names))
        print(f"Freed {megabytes(freed)}.")
    sizes = Counter[str]()
    for one in holdings(root):
        sizes[printable(one.name)] += _bytes(one)
    if not sizes.total():
        print(f"The cache in {root} is empty.")
        return 0
    print(f"The cache in {root}:")
    for name, size in [*sizes.most_common(), ("in all", sizes.total())]:
        print(f"{megabytes(size / 1e6):>10}  {name}")
    return 0


def _named_in(config: Path | None) -> str | None:
    if not config:
        return None
    check_spelling(config)
    given = yaml.safe_load(config.read_bytes())
    return given.get("cache") and str(given["cache"]) if isinstance(given, dict) else None


def _set_of(holding: Holding) -> str:
    return holding.name.partition(" ")[0]


def _bytes(holding: Holding) -> int:
    return sum(file.stat().st_size for file in holding.files)


def _delete(holding: Holding) -> float:
    """Returns the megabytes freed. A folder stays if somebody has put other files into it."""
    size = _bytes(holding) / 1e6
    try:
        for file in holding.files:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be deleted: {error.strerror}") from None
    with suppress(OSError):
        holding.folder.rmdir()
    return size
