# SPDX-License-Identifier: Apache-2.0
"""Muon (Jordan and others, 2024) for all matrices in one batch, in a form that a CUDA graph can capture."""

from collections.abc import Sequence
from typing import Final

import torch
from torch import Tensor

MOMENTUM: Final = 0.95
DECAY: Final = 0.01


def orthogonalised(matrices: Tensor) -> Tensor:
    """Brings the singular values of each wide matrix near 1, by Newton-Schulz steps. Zero padding stays zero."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices


class Muon:
    def __init__(self, weights: Sequence[Tensor], rate: Tensor) -> None:
        """`rate` is read at each step."""
        self.weights = weights
        self.rate = rate
        shapes = [sorted(weight.flatten(1).shape) for weight in weights]
        self.gradients = rate.new_zeros(len(weights), max(s[0] for s in shapes), max(s[1] for s in shapes))
        self.momenta = torch.zeros_like(self.gradients)
        self.gains = rate.new_tensor([0.2 * shape[1] ** 0.5 for shape in shapes]).view(-1, 1, 1)  # steps like Adam's

    def unpadded(self, batch: Tensor) -> list[Tensor]:
        """Views of `batch` in the shapes of the weights."""
        views = []
        for matrix, weight in zip(batch, self.weights, strict=True):
            rows, columns = len(weight), weight[0].numel()
            views.append((matrix if rows <= columns else matrix.T)[:rows, :columns].view(weight.shape))
        return views

    def step(self) -> None:
        with torch.no_grad():
            for gradient, weight in zip(self.unpadded(self.gradients), self.weights, strict=True):
                assert weight.grad is not None
                gradient.copy_(weight.grad)
            self.momenta.lerp_(self.gradients, 1 - MOMENTUM)
            steps = self.rate * self.gains * orthogonalised(self.gradients.lerp(self.momenta, MOMENTUM))
            kept = 1 - DECAY * self.rate
            for step, weight in zip(self.unpadded(steps), self.weights, strict=True):
                weight.mul_(kept).sub_(step)
