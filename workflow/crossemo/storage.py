"""Tables and matrices on disk: the one module that reads and writes Parquet and Arrow."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from crossemo.atomic import replacing
from crossemo.errors import InputError

FORMAT_VERSION = 1
METADATA_KEY = b"crossemo"

# Text comes back as arrays of objects, with None for an empty cell; an empty number is NaN.
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Matrix:
    """One row of float32 values per item, and a name per column."""

    items: list[str]
    names: list[str]
    values: np.ndarray


def write_columns(
    path: Path, columns: Mapping[str, Any], settings: Mapping[str, Any] | None = None
) -> None:
    """Write named columns as Parquet. A 2-D array becomes one column of fixed-size lists."""
    table = pa.table({name: _to_arrow(column) for name, column in columns.items()})
    with replacing(path) as partial:
        pq.write_table(table.replace_schema_metadata(_metadata(settings)), partial)


def read_columns(path: Path, names: Sequence[str] | None = None) -> Columns:
    with pq.ParquetFile(path) as file:
        _settings_in(file.schema_arrow, path)
        table = file.read(names, use_threads=False)
    return {
        name: _to_numpy(column.combine_chunks())
        for name, column in zip(table.column_names, table.columns, strict=True)
    }


def read_settings(path: Path) -> dict[str, Any]:
    """The settings that a Parquet file was written with."""
    return _settings_in(pq.read_schema(path), path)


def write_features(path: Path, blocks: Iterable[Matrix], settings: Mapping[str, Any]) -> None:
    """Write `item` and one named column per feature as Parquet, a row group per block."""
    tables = (
        pa.table(
            [_to_arrow(block.items), *map(pa.array, np.ascontiguousarray(block.values.T))],
            names=["item", *block.names],
            metadata=_metadata(settings),
        )
        for block in blocks
    )
    first = next(tables)
    # Dictionaries, statistics and compression cost seconds on 6,552 columns, and save nothing.
    plain = {"use_dictionary": ["item"], "write_statistics": False, "compression": "none"}
    with replacing(path) as partial, pq.ParquetWriter(partial, first.schema, **plain) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def read_frames(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each item of a frame file with its frames, one row group in memory at a time."""
    with pq.ParquetFile(path, read_dictionary=["item"]) as file:
        _settings_in(file.schema_arrow, path)
        for group in range(file.num_row_groups):
            table = file.read_row_group(group, use_threads=False)
            if not table.num_rows:
                continue
            items = table["item"].combine_chunks()
            values = np.stack([column.to_numpy() for column in table.columns[1:]]).T
            codes = items.indices.to_numpy()
            starts = np.flatnonzero(np.diff(codes, prepend=-1))
            for code, frames in zip(codes[starts], np.split(values, starts[1:]), strict=True):
                yield items.dictionary[code].as_py(), frames


def read_names(path: Path) -> list[str]:
    """The names of a Parquet file's columns."""
    return list(pq.read_schema(path).names)


def write_matrix(path: Path, matrix: Matrix) -> None:
    """Write a matrix row by row, as an Arrow file that jobs map into memory without parsing."""
    table = pa.table(
        {"item": _to_arrow(matrix.items), "values": _to_arrow(matrix.values)},
        metadata=_metadata({"names": matrix.names}),
    )
    with replacing(path) as partial, pa.ipc.new_file(str(partial), table.schema) as writer:
        writer.write_table(table)


def read_matrix(path: Path) -> Matrix:
    """Map a matrix into memory. Its values are read-only."""
    table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    names = _settings_in(table.schema, path)["names"]
    if not table.num_rows:
        return Matrix([], names, np.empty((0, len(names)), np.float32))
    return Matrix(table["item"].to_pylist(), names, _to_numpy(table["values"].chunk(0)))


def rows_of(items: Iterable[str], among: Sequence[str] | np.ndarray) -> np.ndarray:
    """Join by item id: the row of `among` that holds each of `items`."""
    rows = {item: row for row, item in enumerate(among)}
    if len(rows) != len(among):
        raise ValueError("item ids are not unique")
    return np.array([rows[item] for item in items], dtype=np.intp)


def _to_arrow(column: Any) -> pa.Array:
    if isinstance(column, np.ndarray) and column.ndim == 2:
        values = pa.array(column.ravel())
        return pa.FixedSizeListArray.from_arrays(values, max(column.shape[1], 1))
    array = pa.array(column)
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array


def _to_numpy(array: pa.Array) -> np.ndarray:
    if pa.types.is_fixed_size_list(array.type):
        return np.asarray(array.values.to_numpy()).reshape(len(array), array.type.list_size)
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _metadata(settings: Mapping[str, Any] | None) -> dict[bytes, str]:
    stored = {"format": FORMAT_VERSION, "settings": settings or {}}
    return {METADATA_KEY: json.dumps(stored, sort_keys=True)}


def _settings_in(schema: pa.Schema, path: Path) -> dict[str, Any]:
    stored = json.loads(schema.metadata[METADATA_KEY])
    if stored["format"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer crossemo; upgrade to read it")
    return dict(stored["settings"])
