# SPDX-License-Identifier: Apache-2.0
"""A driver's output folder."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from plotting import hdf5_tables, tables
from plotting.errors import BadInput, Unavailable

FORMAT_VERSION = 1
MOST_ROWS = 5_000_000  # of a table, in a picture of all events

DETAIL_TABLES = {"hit_positions", "pvfinder_bins", "true_hits", "true_particles", "true_vertices"}
# For a report that does not name its driver: a key that none of the later drivers in this list writes.
TELLING_KEYS = {
    "reko-silicon": "fitted_hits",
    "reko-mu3e": "kept_frames",
    "reko-cms": "amplitudes",
    "reko-alice": "track_hits",
    "reko-lhcb": "tracks",
}
DETECTORS = {
    "reko-alice": "ALICE TPC",
    "reko-cms": "CMS strip tracker",
    "reko-lhcb": "LHCb VELO",
    "reko-mu3e": "Mu3e",
    "reko-silicon": "Silicon tracker",
}


def read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise BadInput(f"{path}: this is not JSON: {error}") from error
    if not isinstance(document, dict):
        raise BadInput(f"{path}: this is not a JSON object")
    return document


class Folder:
    def __init__(self, path: Path, label: str | None = None) -> None:
        self.path = path
        self._label = label
        self.notes: set[str] = set()  # for the user, about what the pictures lack
        file = path / "report.json"
        if not file.exists():
            raise BadInput(f"{path} has no report.json; name the folder that a driver's `run --output` wrote")
        self.report = read_json(file)
        if (version := self.report.get("format_version")) != FORMAT_VERSION:
            raise BadInput(f"{file}: format_version is {version}, and this script reads {FORMAT_VERSION}")
        guess = next((driver for driver, key in TELLING_KEYS.items() if key in self.report), None)
        self.driver = str(self.report.get("driver", guess))
        if self.driver not in DETECTORS or not isinstance(self.report.get("events"), int):
            raise BadInput(f"{file}: this is not a report of {', '.join(DETECTORS)}")
        self.events: int = self.report["events"]
        self.has_details = self.report.get("details") is True
        self.has_truth = "physics" in self.report or "truth" in self.report

    @cached_property
    def label(self) -> str:
        """What is known of the events' origin. Only the truth of LHCb and TrackML can come from another program."""
        if self._label is not None:
            return self._label
        if (self.has_truth and self.driver not in ("reko-lhcb", "reko-silicon")) or self._input_has_manifest():
            return "toy simulation"
        return "simulation" if self.has_truth else ""

    @property
    def detector(self) -> str:
        return DETECTORS[self.driver]

    def _input_has_manifest(self) -> bool:
        """Inputs are named from where the driver ran, which is probably here or above the output."""
        first, _ = tables.read_start(self.table("events"), ["source"], 1)
        for source in first.source:
            for file in (start / source for start in (Path(), *self.path.resolve().parents)):
                try:
                    manifests = (folder / "manifest.json" for folder in file.parents[:2] if file.exists())
                    if any(read_json(m).get("format") == f"{self.driver} simulation" for m in manifests if m.exists()):
                        return True
                except (BadInput, OSError):
                    continue
        return False

    def table(self, name: str) -> Path:
        if name.startswith("true_") and not self.has_truth:
            raise Unavailable("the events have no truth")
        if name in DETAIL_TABLES and not self.has_details:
            raise Unavailable(f"needs `{self.driver} run --details`")
        if hdf5_tables.FILE_NAME in self.report.get("files", []):
            return self.path / hdf5_tables.FILE_NAME / name
        return self.path / f"{name}.csv"

    def event_rows(
        self, name: str, columns: Sequence[str], event: int, keep: tables.RowFilter | None = None
    ) -> pd.DataFrame:
        return tables.read_event(self.table(name), columns, event, keep)

    def all_rows(self, name: str, columns: Sequence[str]) -> pd.DataFrame:
        rows, is_whole = tables.read_start(self.table(name), columns, MOST_ROWS)
        if not is_whole:
            self.notes.add(f"pictures of all events use the first {MOST_ROWS:,} rows of {self.table(name).name}")
        return rows

    def status_of(self, event: int) -> str:
        for chunk in tables.chunks(self.table("events"), ["status"]):
            if len(status := chunk.status[chunk.event == event]):
                return str(status.iloc[0])
        raise BadInput(f"{self.table('events')} has no row for event {event}, which report.json counts")

    def first_event_with(self, column: str) -> int:
        """The first for which the table of events counts any of these, or else 0."""
        return tables.first_event(self.table("events"), [column], lambda rows: rows[column] > 0) or 0
