# SPDX-License-Identifier: Apache-2.0
"""The network's input and target for intervals that start anywhere. Shapes never depend on the data."""

import math
from dataclasses import dataclass
from typing import Final

import torch
from features import BIN_LENGTH, INTERVAL_LENGTH, MARGIN, is_selected, track_features
from model import INTERVAL_BINS
from sample import Sample
from torch import Tensor

MOST_COLLISIONS: Final = 8  # in one interval
FAINT: Final = 0.01  # a histogram's bin below this counts as empty


@dataclass(frozen=True)
class Entries:
    """For n intervals. Room that no selected track fills has zero features and an interval from n to 2 n - 1."""

    features: Tensor  # [room, 9]
    interval: Tensor  # [room]
    is_complete: Tensor  # for each interval, whether all its tracks found room


def track_ranges(sample: Sample, starts: Tensor) -> tuple[Tensor, Tensor]:
    """The first track, and the number of tracks, near each interval. `starts` are places."""
    first = torch.searchsorted(sample.track_places, starts - MARGIN, right=True)
    return first, torch.searchsorted(sample.track_places, starts + (INTERVAL_LENGTH + MARGIN)) - first


def turned(tracks: Tensor, angle: Tensor) -> Tensor:
    x, y, z, tx, ty, variance = tracks.unbind(1)
    cos, sin = angle.cos(), angle.sin()
    return torch.stack((cos * x - sin * y, sin * x + cos * y, z, cos * tx - sin * ty, sin * tx + cos * ty, variance), 1)


def gather_entries(sample: Sample, starts: Tensor, room: int, angles: Tensor | None = None) -> Entries:
    """With `angles`, each interval's tracks are first turned about the beam."""
    first, counts = track_ranges(sample, starts)
    ends = counts.cumsum(0)
    slot = torch.arange(room, device=starts.device)
    interval = torch.searchsorted(ends, slot, right=True).clamp(max=len(starts) - 1)
    track = (slot + (first + counts - ends)[interval]).clamp(max=len(sample.tracks) - 1)
    features = track_features(
        sample.tracks[track] if angles is None else turned(sample.tracks[track], angles[interval])
    )
    features[:, 0] = sample.track_places[track] - starts[interval]
    is_used = (slot < counts.sum()) & is_selected(features)
    return Entries(torch.where(is_used[:, None], features, 0), interval + len(starts) * ~is_used, ends <= room)


def collision_histograms(sample: Sample, starts: Tensor, widths: Tensor, areas: Tensor) -> Tensor:
    """[intervals, 100]: the sum of a Gaussian for each of the sample's collisions, integrated over the bins."""
    first = torch.searchsorted(sample.collision_places, starts - 1)
    nearby = first[:, None] + torch.arange(MOST_COLLISIONS, device=starts.device)
    exists = nearby < len(areas)
    nearby = nearby.clamp(max=len(areas) - 1)
    z = (sample.collision_places[nearby] - starts[:, None]).float()
    edges = BIN_LENGTH * torch.arange(INTERVAL_BINS + 1, device=starts.device)
    below = torch.erf((edges - z[..., None]) / (math.sqrt(2) * widths[nearby, None]))
    return (0.5 * (areas[nearby] * exists)[..., None] * below.diff()).sum(1)


def is_masked(wanted: Tensor, unwanted: Tensor) -> Tensor:
    """The bins that hold only collisions too small to count, where an answer is neither right nor wrong."""
    return (unwanted > FAINT) & (wanted < FAINT)


def is_reconstructible(sample: Sample, convention: str) -> Tensor:
    return sample.particles >= 4 if convention == "allen" else sample.fast_primaries >= 5
