"""Reads features from the user's files: Parquet, a sheet, or NumPy with a list of items."""

import logging
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from crossemo.corpora.cells import header_key, number
from crossemo.corpora.sheets import read_keyed, read_text
from crossemo.corpora.thousands import refuse_doubtful_thousands
from crossemo.dimensions import CLASSES, EMOTION, RATINGS, class_column
from crossemo.errors import InputError
from crossemo.storage import Matrix
from crossemo.wording import counted, examples

ITEM = "item"
# As a feature, any of these would give the answer away.
NO_FEATURES = {EMOTION, *RATINGS, *map(class_column, CLASSES), "label", "speaker", "group"}
# What pandas writes for its row numbers, which follow the order of the files.
ROW_NUMBERS = {"", "index", "unnamed_0", "column_1"}
log = logging.getLogger(__name__)

# Items, names and values.
Read = tuple[list[str], list[str], np.ndarray]


def read_user_features(paths: Sequence[Path]) -> Matrix:
    """Columns are sorted by name, so that their order in each file does not matter."""
    path = paths[0]
    readers: dict[str, Callable[..., Read]] = {".npy": _npy, ".npz": _npz, ".parquet": _parquet}
    try:
        items, names, values = readers.get(path.suffix.lower(), _sheet)(*paths)
    except (OSError, ValueError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if values.ndim != 2 or len(values) != len(items) or not values.size:
        raise InputError(
            f"{path} holds an array of shape {values.shape} for {counted(len(items), 'item')};"
            " it needs a row for each item and a column for each feature"
        )
    if labels := [name for name in names if header_key(name) in NO_FEATURES]:
        raise InputError(f"{path} has the column {labels[0]!r}, which is no feature; remove it")
    order = [n for n in np.argsort(names) if not _numbers_rows(names[n], values[:, n])]
    with np.errstate(over="ignore"):
        return Matrix(items, [names[n] for n in order], values[:, order].astype(np.float32))


def check_finite(path: Path, matrix: Matrix) -> None:
    rows, columns = np.nonzero(~np.isfinite(matrix.values))
    if len(rows):
        raise InputError(
            f"{path}: {counted(len(rows), 'value is', 'values are')} NaN, infinite or empty, such"
            f" as {matrix.names[columns[0]]!r} of item {matrix.items[rows[0]]!r}"
        )


def check_alike(path: Path, names: list[str], first: Path, expected: list[str]) -> None:
    if len(names) != len(expected):
        raise InputError(f"{path} has {len(names):,} features, and {first} has {len(expected):,}")
    if strangers := sorted(set(names) - set(expected)):
        raise InputError(f"{path} has the features {examples(strangers)}, which {first} lacks")


def _numbers_rows(name: str, column: np.ndarray) -> bool:
    return header_key(name) in ROW_NUMBERS and not (column % 1).any()


def _numbered(prefix: str, values: np.ndarray) -> list[str]:
    width = values.shape[-1] if values.ndim else 0
    return [f"{prefix}_{place:0{len(str(width))}}" for place in range(width)]


def _npy(path: Path, listing: Path) -> Read:
    values = np.load(path).astype(float)
    items = [line.strip() for line in read_text(listing).splitlines() if line.strip()]
    return items[items[:1] == [ITEM] :], _numbered("feature", values), values


def _npz(path: Path) -> Read:
    with np.load(path) as stored:
        arrays = [stored[name] for name in stored.files]
    items = [one for one in arrays if one.ndim == 1 and one.dtype.kind in "US"]
    values = [one for one in arrays if one.ndim == 2]
    if len(items) != 1 or len(values) != 1:
        raise ValueError(
            "it needs one array of the items as text, and one matrix of their features"
        )
    return items[0].astype(str).tolist(), _numbered("feature", values[0]), values[0].astype(float)


def _parquet(path: Path) -> Read:
    frame = pd.read_parquet(path)
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    if not (keys := [name for name in frame if header_key(name) == ITEM]):
        raise ValueError(f"it has no column {ITEM!r}, only {examples(list(frame))}")
    items, names, parts = frame.pop(keys[0]).astype(str).tolist(), [], [np.empty((len(frame), 0))]
    for name, column in frame.items():
        if column.dtype == object and len(column) and isinstance(column.iloc[0], np.ndarray):
            if len(lengths := sorted(set(map(np.size, column)))) > 1:
                raise ValueError(f"the lists in {name!r} have {lengths[0]} to {lengths[-1]} values")
            parts.append(np.stack(list(column)))
            names += _numbered(str(name), parts[-1])
        elif pd.api.types.is_numeric_dtype(column):
            parts.append(column.to_numpy(np.float32, na_value=np.nan)[:, None])
            names.append(str(name))
        else:
            raise ValueError(f"the column {name!r} is no feature, as it holds no numbers")
    return items, names, np.hstack(parts, dtype=np.float32)


def _sheet(path: Path) -> Read:
    table = read_keyed(path, ITEM)
    if table.repeated_headers:
        raise ValueError(f"two columns are headed {min(table.repeated_headers)!r}")
    columns, all_plain = {}, True
    for name in table.headers:
        try:
            if name != ITEM:
                columns[name] = np.array(table.columns[name], float)
        except ValueError:
            filled = list(filter(None, table.columns[name]))
            if filled and not any(map(_is_number, filled)):
                log.warning("%s: the column %r holds no numbers, and is passed over", path, name)
                continue
            columns[name], all_plain = np.array(table.parsed(name, number), float), False
    if not all_plain:
        refuse_doubtful_thousands(table, list(columns))
    return table.columns[ITEM], list(columns), np.array(list(columns.values())).T


def _is_number(cell: str) -> bool:
    """A missing one counts, so that a feature without any value is not taken for a remark."""
    try:
        number(cell)
    except ValueError:
        return cell.upper() in ("NA", "N/A", "NULL", "?")
    return True
