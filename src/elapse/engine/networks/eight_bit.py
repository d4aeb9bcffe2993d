"""The encoder's trunk in 8-bit integers, which x86 processors run twice as fast as bf16."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from elapse.engine.networks.encoder import DEPTHS, Block, Encoder

# Without VNNI, a processor sums two products in 16 bits, which larger weights could overflow.
_LARGEST_WEIGHT = 126 if torch.cpu._is_vnni_supported() else 62


class _Scale(NamedTuple):
    step: float
    zero: int

    @classmethod
    def between(cls, low: float, high: float) -> "_Scale":
        step = (max(high, 1e-6) - min(low, 0)) / 255
        return cls(step, round(-min(low, 0) / step))


_PICTURE = _Scale(1 / 127.5, 128)


class _Convolution:
    def __init__(self, layer: nn.Conv2d, given: _Scale, made: _Scale) -> None:
        weight = layer.weight.float()
        steps = weight.abs().amax((1, 2, 3)).clamp(1e-9) / _LARGEST_WEIGHT
        whole = _rounded(weight / steps[:, None, None, None])
        shape = layer.stride, layer.padding, layer.dilation, layer.groups
        packed = torch.ops.onednn.qconv_prepack(whole, steps, *given, *shape, None)
        self._weights = *given, packed, steps, torch.zeros_like(steps, dtype=torch.long)
        self._rest = layer.get_parameter("bias").float(), *shape, *made, None
        self.made = made

    def __call__(self, x: Tensor) -> Tensor:
        """A range that starts at zero does the work of a ReLU."""
        return torch.ops.onednn.qconv2d_pointwise(x, *self._weights, *self._rest, "none", [], "")

    def added_to(self, x: Tensor, total: Tensor, scale: _Scale) -> Tensor:
        """In place."""
        return torch.ops.onednn.qconv2d_pointwise.binary(
            x, *self._weights, total, *self._rest, *scale, "sum", 1.0, "none", [], ""
        )


class EightBitEncoder(Encoder):
    def pack(self) -> "EightBitEncoder":
        """Once the weights are loaded."""
        scales = iter([_Scale.between(*ends) for ends in self.ranges.tolist()])
        given, self._packed = _PICTURE, []
        for block in self.blocks:
            self._packed.append(layers := list(_packed(block, given, scales)))
            given = layers[-1].made
        return self

    def depths(self, crops: Tensor) -> list[Tensor]:
        x = (crops.float() / _PICTURE.step + _PICTURE.zero + 0.25).clamp_(0, 255).to(torch.uint8)
        scale, maps = _PICTURE, []
        for place, (block, (*inner, last)) in enumerate(
            zip(self.blocks, self._packed, strict=True)
        ):
            hidden = x
            for layer in inner:
                hidden = layer(hidden)
            residual = isinstance(block, Block) and block.residual
            x, scale = last.added_to(hidden, x, scale) if residual else last(hidden), last.made
            if place in DEPTHS:
                maps.append(x.to(crops.dtype).sub_(scale.zero).mul_(scale.step))
        return maps


def _rounded(weight: Tensor) -> Tensor:
    """Each rounding error is carried into the next tap, whose input is so alike that it cancels."""
    totals = weight.flatten(2).cumsum(-1).round()
    whole = totals.diff(prepend=torch.zeros_like(totals[..., :1]))
    return whole.view(weight.shape).to(torch.int8)


def _packed(block: nn.Module, given: _Scale, scales: Iterator[_Scale]) -> Iterator[_Convolution]:
    for layer in block.modules():
        if isinstance(layer, nn.Conv2d):
            yield _Convolution(layer, given, given := next(scales))


def has_eight_bit(where: torch.device) -> bool:
    return where.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
