# SPDX-License-Identifier: Apache-2.0
"""Stores PyTorch's answers in vectors/. Inputs and weights come from the hash of models.hpp, so they are not stored.

Run from the root of the checkout: PYTHONPATH=examples/lhcb/training python tests/nn/make_vectors.py
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import torch
from model import INTERVALS, PvFinder
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

FOLDER: Final = Path(__file__).parent / "vectors"
MODELS: Final = ((64, 8, "concatenate"), (32, 8, "add"), (16, 4, "none"))
USUAL_FEATURES: Final = (8, 0.0625, 0.0625, 1024, 1024, 32, 16, 64, 64)
GAINS: Final = {"layer6A": 0.125, "up1.0": 0.75, "up2.0": 0.75, "out_intermediate": 0.75, "outc": 2.0}


def seeded(name: str, shape: Sequence[int], spread: float = 1, centre: float = 0) -> Tensor:
    """seeded_tensor() of models.hpp: floats, widened so that PyTorch adds no rounding of its own."""
    mask = 0xFFFFF
    seed = 0
    for letter in name.encode():
        seed = (seed * 8191 + letter) & mask
    bits = torch.arange(math.prod(shape))
    for odd in (0x9E377, 0x5BD1F, 0xC2B2B):
        bits = ((bits + seed) * odd) & mask
        bits ^= bits >> 9
    return (centre + spread * ((bits.double() + 0.5) / 0x80000 - 1)).float().double().reshape(tuple(shape))


def seed_module(name: str, module: nn.Module) -> None:
    """seed_layer() and seed_batch_norm() of models.hpp."""
    if isinstance(module, nn.BatchNorm1d):
        ranges = {"weight": (0.25, 1.0), "bias": (0.25, 0.0), "running_mean": (0.25, 0.0), "running_var": (0.5, 1.25)}
    elif isinstance(module, nn.Linear | nn.Conv1d | nn.ConvTranspose1d):
        shape = module.weight.shape
        fan_in = shape[0] if isinstance(module, nn.ConvTranspose1d) else math.prod(shape[1:])
        gain = GAINS.get(name, 1.0)
        ranges = {"weight": (gain * math.sqrt(6 / fan_in), 0.0), "bias": (gain / 4, 0.0)}
    else:
        return
    module.double().eval()
    for part, (spread, centre) in ranges.items():
        tensor = getattr(module, part)
        tensor.copy_(seeded(f"{name}.{part}", tensor.shape, spread, centre))


def seeded_layer(name: str, module: nn.Module) -> nn.Module:
    seed_module(name, module)
    return module


def layer_answers() -> dict[str, Tensor]:
    """The cases of layers_test.cpp, by name."""
    x = seeded("input", (3, 5, 23))
    skip = seeded("skip", (3, 5, 23))
    wide = seeded("wide", (1, 1, 150), 30)
    modules = {
        "conv.same": nn.Conv1d(5, 7, 5, padding=2),
        "conv.strided": nn.Conv1d(5, 7, 4, stride=3, padding=1),
        "conv.dilated": nn.Conv1d(5, 7, 3, dilation=2),
        "conv.all": nn.Conv1d(5, 7, 3, stride=2, padding=7, dilation=3),
        "transposed.doubling": nn.ConvTranspose1d(5, 7, 2, stride=2),
        "transposed.overlapping": nn.ConvTranspose1d(5, 7, 5, stride=2, padding=3, output_padding=1),
        "transposed.sparse": nn.ConvTranspose1d(5, 7, 2, stride=3),
    }
    answers = {name: seeded_layer(name, module)(x) for name, module in modules.items()}
    answers["dense.flat"] = seeded_layer("dense.flat", nn.Linear(115, 7))(x.flatten(1)).unsqueeze(2)
    answers["dense.pointwise"] = seeded_layer("dense.pointwise", nn.Linear(5, 7))(x.mT).mT
    norm = seeded_layer("norm", nn.BatchNorm1d(7))
    for name in ("dense.pointwise", "conv.same", "transposed.doubling"):
        answers[f"{name}.normalised"] = norm(answers[name])
    return answers | {
        "pool.halving": functional.max_pool1d(x, 2),
        "pool.overlapping": functional.max_pool1d(x, 5, 3),
        "join.none": x,
        "join.add": x + skip,
        "join.concatenate": torch.cat((x, skip), dim=1),
        "sum": torch.stack((x[:2].sum(0), x[2:2].sum(0), x[2:].sum(0))),
        "relu": functional.relu(wide),
        "leaky_relu": functional.leaky_relu(wide, 0.2),
        "softplus": functional.softplus(wide),
        "sigmoid": torch.sigmoid(wide),
        "tanh": torch.tanh(wide),
        "tagger": tagger_answer(),
    }


def tagger_answer() -> Tensor:
    """The network of composed_test.cpp."""
    network = nn.Sequential(
        nn.Conv1d(2, 6, 5, padding=2),
        nn.BatchNorm1d(6),
        nn.ReLU(),
        nn.MaxPool1d(4),
        nn.Flatten(),
        nn.Linear(48, 3),
        nn.Sigmoid(),
    )
    for name, module in network.named_modules():
        seed_module(name, module)
    answer: Tensor = network(seeded("pulses", (20, 2, 32)))
    return answer


def make_tracks() -> Tensor:
    """One event's rows of TrackFeatureFields."""
    vertices = {-97.0: 12, -31.0: 3, 4.0: 120, 9.5: 35, 55.0: 3, 141.0: 60, 299.0: 20}
    around = [z + seeded(f"z{z}", (count,), 0.6) for z, count in vertices.items()]
    edges = torch.tensor([-102.5, -102.49, 197.5, 197.51, 222.5, 222.49, 240.0, 302.49, 302.5, 1e4])
    z = torch.cat((*around, edges.double()))
    z = z[seeded("order", z.shape).argsort()]
    slope = seeded("slope", z.shape, 1.3, -2.6).exp()
    phi = seeded("phi", z.shape, math.pi)
    impact = seeded("impact", z.shape, 0.12)
    weight = seeded("sigma", z.shape, 0.6, -3).exp() ** -2
    tx, ty = slope * phi.cos(), slope * phi.sin()
    k = (1 - slope**2) / (1 + slope**2)
    inverse = (1 - k * tx**2, 1 - k * ty**2, 1 - k, -k * tx * ty, -k * tx, -k * ty)
    return torch.stack((z, -impact * phi.sin(), impact * phi.cos(), *(weight * m for m in inverse)), dim=1).float()


def pvfinder_answers() -> dict[str, Tensor]:
    tracks = make_tracks()
    starts = -100.0 + 10.0 * torch.arange(INTERVALS)
    z = tracks[:, 0]
    interval, track = ((z > starts[:, None] - 2.5) & (z < starts[:, None] + 12.5)).nonzero().unbind(1)
    entries = tracks[track].double()
    entries[:, 0] -= starts[interval]

    answers = {"tracks": tracks}
    for channels, latent, join in MODELS:
        network = PvFinder(channels, latent, join)
        for name, module in network.named_modules():
            seed_module(name, module)
        network.layer1.weight.div_(torch.tensor(USUAL_FEATURES))
        logits = network.logits(network.sum_tracks(entries, interval, INTERVALS))
        print(f"{channels} channels: softplus of {logits.min():.1f} to {logits.max():.1f}")
        answers[f"{channels}.{latent}.{join}"] = network(entries, interval, INTERVALS).flatten()
    return answers


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    FOLDER.mkdir(exist_ok=True)
    for file, answers in (("layers", layer_answers()), ("pvfinder", pvfinder_answers())):
        tensors = {name: answer.float().contiguous() for name, answer in answers.items()}
        save_file(tensors, FOLDER / f"{file}.safetensors", {"made_by": f"PyTorch {torch.__version__}, in float64"})


if __name__ == "__main__":
    main()
