# SPDX-License-Identifier: Apache-2.0
"""PVFinder in PyTorch. Its state_dict has the names and shapes of the authors' tensors."""

from typing import Final

import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES: Final = 9
HIDDEN: Final = 20
INTERVALS: Final = 40
INTERVAL_BINS: Final = 100
LEAK: Final = 0.01
OUTPUT_SCALE: Final = 0.001
JOINS: Final = ("none", "add", "concatenate")


def convolution(inputs: int, outputs: int, taps: int) -> nn.Conv1d:
    return nn.Conv1d(inputs, outputs, taps, padding=taps // 2)


def convolution_block(inputs: int, outputs: int, taps: int) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, outputs, taps), nn.BatchNorm1d(outputs), nn.ReLU())


def upsampling_block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.ConvTranspose1d(inputs, outputs, 2, stride=2), convolution_block(outputs, outputs, 5))


class PvFinder(nn.Module):
    """From the tracks near each 10 mm of the beam line to a histogram of 100 bins with a peak at each vertex."""

    def __init__(self, channels: int, latent: int, join: str) -> None:
        super().__init__()
        if join not in JOINS:
            raise ValueError(f"join must be one of {', '.join(JOINS)}, not '{join}'")
        self.channels = channels
        self.latent = latent
        self.join = join
        joined_channels = 2 * channels if join == "concatenate" else channels

        self.layer1 = nn.Linear(FEATURES, HIDDEN)
        self.layer2 = nn.Linear(HIDDEN, HIDDEN)
        self.layer3 = nn.Linear(HIDDEN, HIDDEN)
        self.layer4 = nn.Linear(HIDDEN, HIDDEN)
        self.layer5 = nn.Linear(HIDDEN, HIDDEN)
        self.layer6A = nn.Linear(HIDDEN, latent * INTERVAL_BINS)

        self.rcbn1 = convolution_block(latent, channels, 25)
        self.rcbn2 = convolution_block(channels, channels, 7)
        self.rcbn3 = convolution_block(channels, channels, 5)
        self.up1 = upsampling_block(channels, channels)
        self.up2 = upsampling_block(joined_channels, channels)
        self.out_intermediate = convolution(joined_channels, channels, 5)
        self.outc = convolution(channels, 1, 5)

    def track_layers(self) -> tuple[nn.Linear, ...]:
        return self.layer1, self.layer2, self.layer3, self.layer4, self.layer5, self.layer6A

    def per_track(self, features: Tensor) -> Tensor:
        """[entries, 9] to [entries, 100 latent]. An entry is one track in one interval."""
        for layer in self.track_layers():
            features = functional.leaky_relu(layer(features), LEAK)
        return features

    def sum_tracks(self, features: Tensor, interval_of_entry: Tensor, intervals: int) -> Tensor:
        """The UNet's input, [intervals, latent, 100]. Entries may come in any order, and intervals may be empty."""
        entries = self.per_track(features)
        sums = entries.new_zeros(intervals, entries.shape[1]).index_add(0, interval_of_entry, entries)
        return sums.view(intervals, self.latent, INTERVAL_BINS)

    def pooled(self, activations: Tensor) -> Tensor:
        return functional.max_pool1d(activations, 2)

    def joined(self, main: Tensor, skip: Tensor) -> Tensor:
        if self.join == "concatenate":
            return torch.cat((main, skip), dim=1)
        return main + skip if self.join == "add" else main

    def logits(self, sums: Tensor) -> Tensor:
        """The UNet up to its softplus: [intervals, latent, 100] to [intervals, 100]."""
        fine = self.rcbn1(sums)
        middle = self.pooled(self.rcbn2(fine))
        coarse = self.pooled(self.rcbn3(middle))
        rising = self.up2(self.joined(self.up1(coarse), middle))
        output: Tensor = self.outc(self.out_intermediate(self.joined(rising, fine)))
        return output.flatten(1)

    def unet(self, sums: Tensor) -> Tensor:
        """[intervals, latent, 100] to the histograms, [intervals, 100]."""
        return OUTPUT_SCALE * functional.softplus(self.logits(sums))

    def forward(self, features: Tensor, interval_of_entry: Tensor, intervals: int) -> Tensor:
        """The histograms, [intervals, 100]. For a batch, number the intervals of all its events in one run."""
        return self.unet(self.sum_tracks(features, interval_of_entry, intervals))
