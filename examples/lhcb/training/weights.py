# SPDX-License-Identifier: Apache-2.0
"""PVFinder's safetensors file: the authors' tensor names, float32, batch norms not folded."""

import sys
from pathlib import Path
from typing import Final

from model import PvFinder
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

FORMAT_VERSION: Final = "1"
TRAINED_ON: Final = "Reko's toy simulation (reko-lhcb simulate), not LHCb's simulation or data"


def write_model(model: PvFinder, path: Path, notes: dict[str, str]) -> None:
    """The file appears whole or not at all. `notes` join its metadata."""
    tensors = {name: t.cpu().contiguous() for name, t in model.state_dict().items() if t.is_floating_point()}
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise SystemExit(f"{path}: not written, as the training diverged; lower --rate")
    metadata = {"format_version": FORMAT_VERSION, "join": model.join, "trained_on": TRAINED_ON, **notes}
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(save(tensors, metadata))
        partial.replace(path)
    except OSError as error:
        raise SystemExit(f"{path}: {error}") from error


def read_model(path: Path, join: str | None = None) -> PvFinder:
    """As reko::nn::read_pvfinder: metadata are optional, and a `join` that contradicts the file is refused."""
    try:
        with safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        if metadata.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise ValueError(f"format_version is {metadata['format_version']}, not {FORMAT_VERSION}")
        channels, latent, _ = tensors["rcbn1.0.weight"].shape
        stated = metadata.get("join", join)
        if join is not None and join != stated:
            raise ValueError(f"its join is '{stated}', not '{join}'")
        by_shapes = "concatenate" if tensors["up2.0.weight"].shape[:1] == (2 * channels,) else "none"
        model = PvFinder(channels, latent, by_shapes if stated is None else stated)
        model.load_state_dict(tensors)
    except KeyError as error:
        raise SystemExit(f"{path}: {error} is missing") from error
    except (OSError, RuntimeError, SafetensorError, ValueError) as error:
        raise SystemExit(f"{path}: {error}") from error
    if stated is None and model.join == "none":
        print(f"{path}: join none is assumed; see --join", file=sys.stderr)
    return model.eval()
