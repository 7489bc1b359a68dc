"""Reads a Parquet table that another program wrote, as text. Importing this costs 0.3 s."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from crossemo.errors import InputError


def read_as_text(path: Path, most_rows: int) -> dict[str, list[str]]:
    """Each column's cells. Durations become seconds, and a missing value an empty cell."""
    try:
        with pq.ParquetFile(path) as file:
            if file.metadata.num_rows > most_rows:
                raise InputError(f"{path} has more than {most_rows:,} rows, the limit for a table")
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None
    return {name: _as_text(table[name]) for name in table.column_names}


def _as_text(column: pa.ChunkedArray) -> list[str]:
    if pa.types.is_duration(column.type):
        nanoseconds = column.cast(pa.duration("ns")).cast(pa.int64()).to_pylist()
        return ["" if value is None else f"{value / 1e9:.9f}" for value in nanoseconds]
    return ["" if value is None or value != value else str(value) for value in column.to_pylist()]
