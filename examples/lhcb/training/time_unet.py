# SPDX-License-Identifier: Apache-2.0
"""Times PyTorch's UNet alone, on all 40 intervals of each event, as a baseline for the library's."""

import argparse
import itertools
import time
from collections.abc import Callable
from typing import Final

import torch
from channels_last import ChannelsLastPvFinder
from model import INTERVAL_BINS, INTERVALS, PvFinder
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

SIZES: Final = {64: (64, 8, "concatenate"), 16: (16, 4, "none")}
PRECISIONS: Final = {"fp32": torch.float32, "bf16": torch.bfloat16}
LAYOUTS: Final = ("plain", "channels_last")
MODES: Final = ("eager", "compiled")


def prepared_model(channels: int, layout: str) -> PvFinder:
    """With its batch norms folded, as the library's are."""
    model = PvFinder(*SIZES[channels])
    model = (ChannelsLastPvFinder(model) if layout == "channels_last" else model).eval().requires_grad_(False)
    for block in list(model.modules()):
        if isinstance(block, nn.Sequential) and isinstance(block[1], (nn.BatchNorm1d, nn.BatchNorm2d)):
            assert isinstance(block[0], (nn.Conv1d, nn.Conv2d))
            block[0] = fuse_conv_bn_eval(block[0], block[1])
            del block[1]
    return model


def best_seconds(unet: Callable[[Tensor], Tensor], sums: Tensor) -> float:
    """For one call: the best of five rounds of about 0.1 s, after a warm-up."""

    def seconds_each(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            unet(sums)
        if sums.is_cuda:
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    seconds_each(2)
    calls = 1 + int(0.1 / seconds_each(2))
    return min(seconds_each(calls) for _ in range(5))


def events_per_second(options: argparse.Namespace, channels: int, precision: str, mode: str, layout: str) -> float:
    model = prepared_model(channels, layout).to(options.device, PRECISIONS[precision])
    sums = torch.rand(options.events * INTERVALS, model.latent, INTERVAL_BINS).to(options.device, PRECISIONS[precision])
    if layout == "channels_last":
        sums = sums.mT.contiguous().mT
    torch.compiler.reset()
    with torch.no_grad():
        unet = torch.compile(model.unet, dynamic=False) if mode == "compiled" else model.unet
        return int(options.events) / best_seconds(unet, sums)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--device", choices=("cpu", "cuda"), default="cuda" if torch.cuda.is_available() else "cpu", help="to run on")
    add("--channels", type=int, nargs="+", choices=SIZES, default=list(SIZES), help="64 has skips, 16 none")
    add("--precision", nargs="+", choices=PRECISIONS, default=["fp32"], help="fp32 uses no TF32")
    add("--mode", nargs="+", choices=MODES, default=["eager"], help="compiled is torch.compile")
    add("--layout", nargs="+", choices=LAYOUTS, default=list(LAYOUTS), help="to take the best of")
    add("--events", type=int, default=500, help="in a batch; a CPU does best with a few")
    add("--autotune", action=argparse.BooleanOptionalAction, default=True, help="let cuDNN try its kernels first: slow")
    options = parser.parse_args()
    if options.events < 1:
        parser.error("--events must be at least 1")

    torch.backends.cudnn.benchmark = options.autotune
    torch.backends.cudnn.allow_tf32 = False
    machine = torch.cuda.get_device_name() if options.device == "cuda" else f"{torch.get_num_threads()} CPU threads"
    print(f"PyTorch {torch.__version__}, {machine}, {options.events} events a batch")
    for channels, precision, mode in itertools.product(options.channels, options.precision, options.mode):
        rates = {layout: events_per_second(options, channels, precision, mode, layout) for layout in options.layout}
        each = ", ".join(f"{layout} {rate:.0f}" for layout, rate in rates.items())
        print(f"{channels} channels, {precision}, {mode}: {max(rates.values()):.0f} events/s ({each})", flush=True)


if __name__ == "__main__":
    main()
