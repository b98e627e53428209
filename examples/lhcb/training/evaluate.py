# SPDX-License-Identifier: Apache-2.0
"""Scores a model's peaks in the training convention of PVFinder's authors, on simulated events."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import torch
from features import BIN_LENGTH, INTERVAL_LENGTH
from intervals import collision_histograms, gather_entries, is_masked, is_reconstructible, track_ranges
from model import INTERVALS, JOINS, PvFinder
from peaks import PeakCuts, find_peaks
from sample import Sample, place_of, read_sample
from torch import Tensor
from weights import read_model

Z_MIN: Final = -200.0
MATCH_BINS: Final = 0.5 / BIN_LENGTH
AUTHORS_CUTS: Final = PeakCuts(height=0.01, area=0.5, bins=2)
BATCH_EVENTS: Final = 10


@dataclass
class Score:
    reconstructible: int = 0
    matched: int = 0
    false: int = 0

    def add(self, true_peaks: list[float], found_peaks: list[float]) -> None:
        """One to one, in rising z."""
        unmatched = list(found_peaks)
        for true in true_peaks:
            near = [found for found in unmatched if abs(found - true) <= MATCH_BINS]
            if near:
                unmatched.remove(near[0])
                self.matched += 1
        self.reconstructible += len(true_peaks)
        self.false += len(unmatched)


def grid_starts(events: Tensor) -> Tensor:
    return place_of(events[:, None], Z_MIN + INTERVAL_LENGTH * torch.arange(INTERVALS, device=events.device)).flatten()


def predict(model: PvFinder, sample: Sample, starts: Tensor) -> Tensor:
    """[intervals, 100]. The empty intervals share one answer."""
    _, counts = track_ranges(sample, starts)
    is_occupied = counts > 0
    occupied = starts[is_occupied]
    entries = gather_entries(sample, occupied, int(counts.sum()))
    with torch.no_grad():
        sums = model.sum_tracks(entries.features, entries.interval, 2 * len(occupied))[: len(occupied)]
        histograms = model.unet(sums.new_zeros(1, *sums.shape[1:])).repeat(len(starts), 1)
        histograms[is_occupied] = model.unet(sums)
    return histograms


def authors_target(sample: Sample, starts: Tensor) -> tuple[Tensor, Tensor]:
    """The histograms and their masks. A vertex with more tracks has a narrower and larger peak."""
    is_wanted = is_reconstructible(sample, "training")
    widths = torch.where(sample.fast_primaries < 4, 0.1, 0.001 * (926 * sample.fast_primaries**-0.84 + 10.7))
    areas = (0.15 / widths).clamp(min=1)
    target = collision_histograms(sample, starts, widths, areas * is_wanted)
    return target, is_masked(target, collision_histograms(sample, starts, widths, areas * ~is_wanted))


def score_model(model: PvFinder, sample: Sample, cuts: PeakCuts) -> Score:
    score = Score()
    for events in torch.split(torch.arange(sample.events, device=sample.tracks.device), BATCH_EVENTS):
        starts = grid_starts(events)
        histograms = (predict(model, sample, starts), *authors_target(sample, starts))
        for prediction, target, mask in zip(*(h.view(len(events), -1).tolist() for h in histograms), strict=True):
            found = [peak for peak in find_peaks(prediction, cuts) if not mask[int(peak)]]
            score.add(find_peaks(target, AUTHORS_CUTS), found)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("model", type=Path, help="a safetensors file")
    parser.add_argument("folders", type=Path, nargs="+", help="each the --output of both `simulate` and `run`")
    parser.add_argument("--join", choices=JOINS, help="the skip connections of a model that does not record them")
    parser.add_argument("--height", type=float, default=AUTHORS_CUTS.height, help="least height of a peak's bins")
    parser.add_argument("--area", type=float, default=AUTHORS_CUTS.area, help="least sum of a peak's bins")
    parser.add_argument("--bins", type=int, default=AUTHORS_CUTS.bins, help="least width of a peak")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    if not options.height > 0:
        parser.error("--height must be above 0")

    device = torch.device(options.device)
    model = read_model(options.model, options.join).to(device)
    sample = read_sample(options.folders, device)
    score = score_model(model, sample, PeakCuts(options.height, options.area, options.bins))
    print(f"Events      {sample.events}")
    print(
        f"Efficiency  {score.matched / max(score.reconstructible, 1):.2%} ({score.matched} of {score.reconstructible})"
    )
    print(f"False       {score.false / sample.events:.4f} an event ({score.false})")


if __name__ == "__main__":
    main()
