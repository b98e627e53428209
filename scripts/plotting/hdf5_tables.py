# SPDX-License-Identifier: Apache-2.0
"""Reads a table of results.h5 in the form that pandas gives its CSV. Its path is the file's, and then its name."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from plotting.errors import BadInput

FILE_NAME = "results.h5"


def holds(path: Path) -> bool:
    return path.parent.name == FILE_NAME and not path.suffix


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        import h5py  # only here, since CSV does without it
    except ImportError as error:
        raise BadInput(f"{path.parent} needs Python's h5py, which is python3-h5py on Debian") from error
    try:
        with h5py.File(path.parent, "r") as file:
            yield file[path.name]
    except (OSError, KeyError, ValueError) as error:
        raise BadInput(f"{path}: this is not a table as the driver writes it: {error}") from error


def columns_of(path: Path) -> list[str]:
    with opened(path) as table:
        return list(table)


def cells(dataset: Any, rows: slice) -> pd.Series:
    """An empty cell is NaN."""
    if dataset.dtype.kind == "S":
        values, missing = pd.Series(dataset.asstr()[rows]), ""
    else:
        values, missing = pd.Series(dataset[rows]), dataset.attrs.get("missing")
    return values if missing is None else values.where(values != missing)


def chunks(path: Path, types: Mapping[str, str], first_event: int, most_rows: int) -> Iterator[pd.DataFrame]:
    with opened(path) as table:
        for first in range(bisect_left(table["event"], first_event), len(table["event"]), most_rows):
            rows = slice(first, first + most_rows)
            yield pd.DataFrame({name: cells(table[name], rows).astype(kind) for name, kind in types.items()})
