# SPDX-License-Identifier: Apache-2.0
"""Simulated events as tensors: the tracks that `reko-lhcb run` found and the collisions that `simulate` made."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import pandas  # type: ignore[import-untyped,unused-ignore]
import torch
from features import track_features
from torch import Tensor

REACH: Final = 400.0  # mm from z = 0, beyond which tracks and collisions are left out
EVENT_STRIDE: Final = 1000.0


def place_of(event: Tensor, z: Tensor) -> Tensor:
    """A position on one axis that holds all events end to end, so that one search finds an interval of any."""
    return event.double() * EVENT_STRIDE + z.double()


@dataclass(frozen=True)
class Sample:
    """Tracks and collisions are each in rising place."""

    events: int
    track_places: Tensor
    tracks: Tensor  # rows of x, y, z, tx, ty and the variance of x
    collision_places: Tensor
    particles: Tensor  # of each collision: the reconstructible ones that descend from it
    fast_primaries: Tensor  # its own with 2 < eta < 5 and p > 3 GeV


def read_table(path: Path, columns: list[str]) -> Tensor:
    try:
        return torch.tensor(pandas.read_csv(path, usecols=columns, dtype="float32")[columns].to_numpy())
    except (OSError, ValueError) as error:
        raise SystemExit(f"{path}: {error}") from error


def read_folder(folder: Path) -> tuple[int, Tensor, Tensor]:
    events = len(read_table(folder / "events.csv", ["event"]))
    tracks = read_table(folder / "tracks.csv", ["event", "x", "y", "z", "tx", "ty", "var_position"])
    collisions = read_table(folder / "collisions.csv", ["event", "z", "particles", "fast_primaries"])
    if events == 0 or len(torch.unique(collisions[:, 0])) != events:
        raise SystemExit(f"{folder}: collisions.csv and events.csv must hold the same events, and at least one")
    return events, tracks, collisions


def read_sample(folders: Sequence[Path], device: torch.device) -> Sample:
    """Each folder was the --output of both `simulate` and `run`."""
    events = 0
    track_parts, collision_parts = [], []
    with ThreadPoolExecutor() as pool:
        for count, tracks, collisions in pool.map(read_folder, folders):
            tracks[:, 0] += events
            collisions[:, 0] += events
            track_parts.append(tracks.to(device))
            collision_parts.append(collisions.to(device))
            events += count
    if events > 2**24:
        raise SystemExit(f"{events} events are more than a float32 can number")

    tracks, collisions = torch.cat(track_parts), torch.cat(collision_parts)
    z = track_features(tracks[:, 1:])[:, 0]
    tracks, z = tracks[z.abs() < REACH], z[z.abs() < REACH]
    track_places, order = place_of(tracks[:, 0], z).sort()
    collisions = collisions[collisions[:, 1].abs() < REACH]
    collision_places, collision_order = place_of(collisions[:, 0], collisions[:, 1]).sort()
    _, _, particles, fast_primaries = collisions[collision_order].unbind(1)
    return Sample(events, track_places, tracks[order, 1:], collision_places, particles, fast_primaries)
