# SPDX-License-Identifier: Apache-2.0
"""Trains PVFinder on simulated events and writes it as safetensors."""

import argparse
import time
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Final

import torch
from model import JOINS
from sample import read_sample
from trainer import Recipe, Trainer
from weights import write_model

CHECKPOINTS: Final = 10
STEPS_AT_A_RATE: Final = 10
# As in reko/nn/pvfinder_model.hpp.
MAX_FUSED_CHANNELS: Final = 64
MAX_FUSED_LATENT_CHANNELS: Final = 8


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """`step` as a CUDA graph, since launching its many small kernels one by one takes longer than running them."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call,unused-ignore]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return graph.replay


def train(trainer: Trainer, seconds: float, output: Path) -> None:
    """Follows the clock, and replaces `output` at each checkpoint."""
    step = captured(trainer.step) if trainer.device.type == "cuda" else trainer.step
    start, steps = time.monotonic(), 0
    for checkpoint in range(1, CHECKPOINTS + 1):
        while (progress := (time.monotonic() - start) / seconds) < checkpoint / CHECKPOINTS:
            trainer.set_progress(progress)
            for _ in range(STEPS_AT_A_RATE):
                step()
            steps += STEPS_AT_A_RATE
            if trainer.device.type == "cuda":
                torch.cuda.synchronize()
        notes = {"recipe": str(trainer.recipe), "events": str(trainer.sample.events), "steps": str(steps)}
        write_model(trainer.exported(), output, notes)
        print(f"{time.monotonic() - start:6.1f} s {steps:8} steps, loss {trainer.recent_loss:.4f}", flush=True)


def parse_options() -> argparse.Namespace:
    usual = Recipe()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("folders", type=Path, nargs="+", help="each the --output of both `simulate` and `run`")
    add("--output", type=Path, required=True, help="the safetensors file")
    add("--seconds", type=float, default=180, help="how long to train")
    add("--channels", type=int, default=usual.channels, help="of the UNet")
    add("--latent", type=int, default=usual.latent, help="channels of the UNet's input")
    add("--join", choices=JOINS, default=usual.join, help="of the skip connections")
    add("--convention", choices=("allen", "training"), default=usual.convention, help="of which vertices count")
    add("--batch", type=int, default=usual.batch, help="intervals in a step")
    add("--rate", type=float, default=usual.rate, help="the highest learning rate")
    add("--peak-width", type=float, default=usual.peak_width, help="of the target, in mm")
    add("--seed", type=int, default=0, help="of the first weights and the choice of intervals")
    add("--device", choices=("cpu", "cuda"), default="cuda" if torch.cuda.is_available() else "cpu", help="to run on")
    options = parser.parse_args()
    for name in ("seconds", "channels", "latent", "batch", "rate", "peak_width"):
        if not getattr(options, name) > 0:
            parser.error(f"--{name.replace('_', '-')} must be above 0")
    for name, most in (("channels", MAX_FUSED_CHANNELS), ("latent", MAX_FUSED_LATENT_CHANNELS)):
        if getattr(options, name) > most:
            parser.error(f"--{name} must be at most {most}, or reko-lhcb could not run the model")
    return options


def main() -> None:
    options = parse_options()
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    recipe = Recipe(**{field.name: getattr(options, field.name) for field in fields(Recipe) if field.name in options})
    train(Trainer(recipe, read_sample(options.folders, torch.device(options.device))), options.seconds, options.output)


if __name__ == "__main__":
    main()
