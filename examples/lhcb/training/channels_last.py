# SPDX-License-Identifier: Apache-2.0
"""PVFinder with its UNet as images of one row, since PyTorch offers its fastest layout only for those."""

import torch
from model import PvFinder
from torch import Tensor, nn
from torch.nn import functional


def as_image_layer(layer: nn.Module) -> nn.Module:
    if isinstance(layer, nn.Sequential):
        return nn.Sequential(*map(as_image_layer, layer))
    if isinstance(layer, nn.Conv1d):
        (taps,) = layer.kernel_size
        return nn.Conv2d(layer.in_channels, layer.out_channels, (1, taps), padding=(0, taps // 2))
    if isinstance(layer, nn.ConvTranspose1d):
        return nn.ConvTranspose2d(layer.in_channels, layer.out_channels, (1, 2), stride=(1, 2))
    return nn.BatchNorm2d(layer.num_features) if isinstance(layer, nn.BatchNorm1d) else layer


def copy_weights(source: PvFinder, target: PvFinder) -> None:
    """Between models of one size, in either layout."""
    shapes = {name: tensor.shape for name, tensor in target.state_dict().items()}
    target.load_state_dict({name: tensor.reshape(shapes[name]) for name, tensor in source.state_dict().items()})


class ChannelsLastPvFinder(PvFinder):
    """Computes what `source` does, from a copy of its weights."""

    def __init__(self, source: PvFinder) -> None:
        super().__init__(source.channels, source.latent, source.join)
        for name, layer in list(self.named_children()):
            setattr(self, name, as_image_layer(layer))
        copy_weights(source, self)
        for parameter in self.parameters():
            if parameter.dim() == 4:
                parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)

    def pooled(self, activations: Tensor) -> Tensor:
        return functional.max_pool2d(activations, (1, 2))

    def logits(self, sums: Tensor) -> Tensor:
        return super().logits(sums.unsqueeze(2).contiguous(memory_format=torch.channels_last))
