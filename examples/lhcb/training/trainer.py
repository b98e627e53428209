# SPDX-License-Identifier: Apache-2.0
"""One step of training, and the model that the steps have made."""

import math
from dataclasses import dataclass
from typing import Final

import torch
from channels_last import ChannelsLastPvFinder, copy_weights
from features import INTERVAL_LENGTH, MARGIN
from intervals import collision_histograms, gather_entries, is_masked, is_reconstructible, track_ranges
from model import HIDDEN, INTERVAL_BINS, LEAK, OUTPUT_SCALE, PvFinder
from optimiser import Muon
from sample import Sample
from torch import Tensor, nn
from torch.nn import functional

# Training sees (feature - centre) / spread.
FEATURE_CENTRES: Final = (5.0, 0.0, 0.0, 650.0, 650.0, 10.0, 0.0, 0.0, 0.0)
FEATURE_SPREADS: Final = (1.5, 0.06, 0.06, 600.0, 600.0, 40.0, 100.0, 150.0, 150.0)

PEAK_AREA: Final = 2.0


@dataclass(frozen=True)
class Recipe:
    channels: int = 16
    latent: int = 4
    join: str = "none"
    convention: str = "allen"
    batch: int = 1024  # intervals
    rate: float = 1e-2
    peak_width: float = 0.1  # mm
    sharpness: float = 20.0  # training predicts softplus(logit) / sharpness, where the real network has 1000


def fresh_model(recipe: Recipe) -> PvFinder:
    model = PvFinder(recipe.channels, recipe.latent, recipe.join)
    with torch.no_grad():
        for layer in model.track_layers()[1:-1]:
            layer.weight.copy_(torch.eye(HIDDEN) + 0.5 * layer.weight)
        # The first layer's kinks start spread over the interval, and neighbouring bins start alike.
        slopes = torch.tensor([0.5, -0.5]).repeat(HIDDEN // 2)
        model.layer1.weight[:, 0] = slopes
        model.layer1.bias.copy_(slopes * torch.linspace(-4, 4, HIDDEN))
        nn.init.constant_(model.outc.get_parameter("bias"), -3.0)
    return model


class Trainer:
    """The loss is Poisson's, so a peak's area learns to be PEAK_AREA times the chance that a vertex is there."""

    def __init__(self, recipe: Recipe, sample: Sample) -> None:
        self.recipe = recipe
        self.sample = sample
        self.device = sample.tracks.device
        self.model = ChannelsLastPvFinder(fresh_model(recipe)).to(self.device)
        self.centres = sample.tracks.new_tensor(FEATURE_CENTRES)
        self.spreads = sample.tracks.new_tensor(FEATURE_SPREADS)
        self.rate = sample.tracks.new_zeros(())
        self.recent_loss = sample.tracks.new_zeros(())

        ends = (self.model.layer1.weight, self.model.outc.weight)
        matrices = [p for p in self.model.parameters() if p.dim() > 1 and not any(p is end for end in ends)]
        others = [p for p in self.model.parameters() if not any(p is matrix for matrix in matrices)]
        self.muon = Muon(matrices, self.rate)
        self.adam = torch.optim.Adam(others, self.rate, betas=(0.9, 0.99), capturable=self.device.type == "cuda")

        self.widths = torch.full_like(sample.particles, recipe.peak_width)
        self.wanted_areas = PEAK_AREA * is_reconstructible(sample, recipe.convention)
        self.unwanted_areas = PEAK_AREA - self.wanted_areas
        self.unwanted_widths = 2 * self.widths

        _, neighbours = track_ranges(sample, sample.track_places - INTERVAL_LENGTH / 2)
        self.cumulative_chances = (1 / neighbours.clamp(min=16).double()).cumsum(0)
        counts = track_ranges(sample, self.random_starts(100_000))[1].float()
        self.room = 8 * math.ceil((recipe.batch * counts.mean() + 2 * math.sqrt(recipe.batch) * counts.std()) / 8)

    def random_starts(self, count: int) -> Tensor:
        """Intervals near a track, and a few empty ones. Truth has no say in the choice, which would bias the areas."""
        choice, shift = torch.rand(2, count, dtype=torch.float64, device=self.device)
        track = torch.searchsorted(self.cumulative_chances, choice * self.cumulative_chances[-1])
        reach = MARGIN + 0.5
        return torch.sub(self.sample.track_places[track] + reach, shift, alpha=INTERVAL_LENGTH + 2 * reach)

    def logits(self, features: Tensor, interval: Tensor) -> Tensor:
        """On a GPU in BF16 after the first layer, as the library runs it."""
        first, *later = self.model.track_layers()
        hidden = functional.leaky_relu(first((features - self.centres) / self.spreads), LEAK)
        with torch.autocast("cuda", torch.bfloat16, enabled=self.device.type == "cuda", cache_enabled=False):
            for layer in later:
                hidden = functional.leaky_relu(layer(hidden), LEAK)
            sums = features.new_zeros(2 * self.recipe.batch, hidden.shape[1]).index_add(0, interval, hidden.float())
            return self.model.logits(sums[: self.recipe.batch].view(self.recipe.batch, -1, INTERVAL_BINS)).float()

    def loss(self) -> Tensor:
        starts = self.random_starts(self.recipe.batch)
        angles = 2 * math.pi * torch.rand(self.recipe.batch, device=self.device)
        entries = gather_entries(self.sample, starts, self.room, angles)
        target = collision_histograms(self.sample, starts, self.widths, self.wanted_areas)
        unwanted = collision_histograms(self.sample, starts, self.unwanted_widths, self.unwanted_areas)
        counts = entries.is_complete[:, None] & ~is_masked(target, unwanted)
        logits = self.logits(entries.features, entries.interval)
        prediction = functional.softplus(logits) / self.recipe.sharpness + 1e-7
        deviance = prediction - target + torch.xlogy(target, target.clamp(min=1e-20)) - target * prediction.log()
        return (deviance * counts).sum() / self.recipe.batch

    def step(self) -> None:
        """Never waits for the device."""
        self.model.zero_grad()
        loss = self.loss()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        self.muon.step()
        self.adam.step()
        self.recent_loss.lerp_(loss.detach(), 0.005)

    def set_progress(self, progress: float) -> None:
        """From 0 to 1. The rate rises briefly, then falls to nothing."""
        self.rate.fill_(self.recipe.rate * min(0.01 + 50 * progress, 1.0, 1.25 * (1 - progress)))

    def exported(self) -> PvFinder:
        """With the scales of input and output folded in. The steeper softplus only cuts the faint feet off peaks."""
        model = PvFinder(self.recipe.channels, self.recipe.latent, self.recipe.join)
        copy_weights(self.model, model)
        with torch.no_grad():
            model.layer1.weight.div_(self.spreads.cpu())
            model.layer1.bias.sub_(model.layer1.weight @ self.centres.cpu())
            for parameter in model.outc.parameters():
                parameter.div_(self.recipe.sharpness * OUTPUT_SCALE)
        return model.eval()
