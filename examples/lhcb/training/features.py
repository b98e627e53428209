# SPDX-License-Identifier: Apache-2.0
"""What PVFinder is told of a track. Lengths are mm, and the beam is the z axis."""

from typing import Final

import torch
from torch import Tensor

INTERVAL_LENGTH: Final = 10.0
BIN_LENGTH: Final = 0.1
MARGIN: Final = 2.5  # a track enters each interval that it is less than this far from
LONGEST_AXIS: Final = 2048  # of the error ellipsoid, in units of its width


def track_features(tracks: Tensor) -> Tensor:
    """From rows of x, y, z, tx, ty and the variance of x to rows of z, x, y, A, B, C, D, E, F.

    These are the point nearest the beam and the inverse of its covariance, [[A, D, E], [D, B, F], [E, F, C]].
    """
    x, y, z, tx, ty, variance = tracks.unbind(1)
    slope_squared = tx * tx + ty * ty
    step = -(x * tx + y * ty) / slope_squared
    weight = 1 / variance
    flatness = slope_squared.clamp(min=LONGEST_AXIS**-2)
    along = weight * (1 - flatness) / (1 + slope_squared)
    c = weight * (slope_squared + flatness) / (1 + slope_squared)
    diagonal = (weight - along * tx * tx, weight - along * ty * ty, c)
    return torch.stack(
        (z + step, x + tx * step, y + ty * step, *diagonal, -along * tx * ty, -along * tx, -along * ty), 1
    )


def is_selected(features: Tensor) -> Tensor:
    """Whether each track is precise enough in z and near enough to the beam. False for NaN and negative variances."""
    _, x, y, a, b, c = features[:, :6].unbind(1)
    return (c.rsqrt() < 2) & (x.abs() * a.sqrt() < 4) & (y.abs() * b.sqrt() < 4)
