# SPDX-License-Identifier: Apache-2.0
"""Reads the drivers' tables, whose rows come by rising `event`, without holding more of one than is asked for."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from plotting import hdf5_tables
from plotting.errors import BadInput

CHUNK_ROWS = 100_000
TEXT_COLUMNS = {"detector", "finder", "origin", "part", "reason", "source", "species", "status"}

RowFilter = Callable[[pd.DataFrame], pd.Series]


def columns_of(path: Path) -> list[str]:
    if hdf5_tables.holds(path):
        return hdf5_tables.columns_of(path)
    try:
        with path.open("rb") as file:
            return file.readline().decode("utf-8-sig", errors="replace").strip().split(",")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error


def seek_event(file: BinaryIO, event: int) -> None:
    """Moves from the first row to the first whose event is not below this one, by bisection."""

    def row_from(position: int) -> bytes:
        file.seek(position - 1)
        file.readline()
        return file.readline()

    low, high = file.tell(), file.seek(0, 2)
    while low < high:
        middle = (low + high) // 2
        row = row_from(middle)
        if row.strip() and int(row.partition(b",")[0]) < event:
            low = middle + 1
        else:
            high = middle
    file.seek(low - 1)
    file.readline()


def chunks(path: Path, columns: Sequence[str], first_event: int = 0) -> Iterator[pd.DataFrame]:
    """`event` and these columns. Only a table whose cells hold no line breaks can start after event 0."""
    header = columns_of(path)
    types = {"event": "int64"} | {name: "object" if name in TEXT_COLUMNS else "float64" for name in columns}
    if absent := [name for name in types if name not in header]:
        raise BadInput(f"{path}: {'it' if hdf5_tables.holds(path) else 'line 1'} has no column {absent[0]}")
    yield pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in types.items()})
    if hdf5_tables.holds(path):
        yield from hdf5_tables.chunks(path, types, first_event, CHUNK_ROWS)
        return
    try:
        with path.open("rb") as file:
            file.readline()
            if first_event > 0:
                seek_event(file, first_event)
            if file.peek(1):
                yield from pd.read_csv(file, names=header, usecols=list(types), dtype=types, chunksize=CHUNK_ROWS)
    except (OSError, ValueError, OverflowError) as error:
        raise BadInput(f"{path}: this is not a table as the driver writes it: {error}") from error


def read_event(path: Path, columns: Sequence[str], event: int, keep: RowFilter | None = None) -> pd.DataFrame:
    parts = []
    for chunk in chunks(path, columns, event):
        own = chunk[chunk.event == event]
        parts.append(own[keep(own)] if keep else own)
        if len(own) < len(chunk):
            break
    return pd.concat(parts, ignore_index=True)


def read_start(path: Path, columns: Sequence[str], most_rows: int) -> tuple[pd.DataFrame, bool]:
    """The first rows, and whether they are all."""
    parts, count = [], 0
    for chunk in chunks(path, columns):
        parts.append(chunk)
        count += len(chunk)
        if count > most_rows:
            break
    return pd.concat(parts, ignore_index=True).head(most_rows), count <= most_rows


def first_event(path: Path, columns: Sequence[str], suits: RowFilter) -> int | None:
    for chunk in chunks(path, columns):
        if len(events := chunk.event[suits(chunk)]):
            return int(events.iloc[0])
    return None
