# SPDX-License-Identifier: Apache-2.0
"""PVFinder's peak finder."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class PeakCuts:
    height: float  # of each bin
    area: float
    bins: int


def find_peaks(histogram: Sequence[float], cuts: PeakCuts) -> list[float]:
    """The mean position of each peak, in bins from the start. A peak is split where it rises after a clear fall."""
    peaks = []
    bins, area, moment, has_fallen, before = 0, 0.0, 0.0, False, 0.0
    for index, height in enumerate([*histogram, float("-inf")]):
        if height >= cuts.height:
            bins, area, moment = bins + 1, area + height, moment + (index + 0.5) * height
            has_fallen |= before > max(height + 0.05, 1.1 * height)
        if bins > 0 and (height < cuts.height or (has_fallen and height > before)):
            if bins >= cuts.bins and area >= cuts.area:
                peaks.append(moment / area)
            bins, area, moment, has_fallen = 0, 0.0, 0.0, False
        before = height
    return peaks
