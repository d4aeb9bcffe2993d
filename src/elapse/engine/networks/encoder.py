"""The AIM encoder: the identity code f (AIM equation 1) and apparent age."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from elapse.engine.networks.layers import Conv, Flatten
from elapse.engine.networks.records import CODE_SIZE

AGE_CLASSES = 101
# Places in `Encoder.feature_maps`: the last at 28 px, one halfway through 14 px, and the last of all.
DEPTHS = EARLY, MIDDLE, LATE = 4, 8, 14


class Block(nn.Module):
    """A linear squeeze, a wide 3x3 convolution in four groups, and a linear mix.

    It is unlike the teacher's block on purpose. Taught block by block, a block of the teacher's
    own shape converges on the teacher's own filters, and those must not enter Elapse.
    """

    def __init__(self, inputs: int, squeezed: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.residual = stride == 1
        self.change = nn.Sequential(
            nn.Conv2d(inputs, squeezed, 1),
            nn.Conv2d(squeezed, 2 * squeezed, 3, stride, 1, groups=4),
            nn.ReLU(inplace=True),
            nn.Conv2d(2 * squeezed, outputs, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.change(x)
        return change.add_(x) if self.residual else change


class _AgeHead(nn.Module):
    """Reads three depths, because the deepest has learnt to ignore much of what shows age."""

    def __init__(self) -> None:
        super().__init__()
        self.early, self.middle = Conv(128, 32, 2), Conv(256, 96, kernel=1)
        self.joined, self.late = Conv(128, 128, 2), Conv(256, 128, kernel=1, linear=True)
        self.logits = nn.Sequential(Conv(128, 64, 2), Flatten(), nn.Linear(64 * 4 * 4, AGE_CLASSES))

    def forward(self, early: Tensor, middle: Tensor, late: Tensor) -> Tensor:
        joined = self.joined(torch.cat([self.early(early), self.middle(middle)], 1))
        logits: Tensor = self.logits(joined + self.late(late))
        return logits.float()


class Encoder(nn.Module):
    """Takes identity crops in [-1, 1]; gives unit-length codes and logits over ages 0 to 100."""

    ranges: Tensor
    """The least and the most that comes out of each of the trunk's layers."""

    def __init__(self) -> None:
        super().__init__()
        stem = nn.Sequential(
            nn.Conv2d(3, 32, 3, 2, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 32, 3, 1, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 160, 3, 2, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(160, 128, 1),
        )
        self.blocks = nn.ModuleList(
            [
                stem,
                *(Block(128, 64, 128) for _ in range(4)),
                Block(128, 192, 256, 2),
                *(Block(256, 128, 256) for _ in range(6)),
                Block(256, 256, 256, 2),
                *(Block(256, 256, 256) for _ in range(2)),
            ]
        )
        self.summary = nn.Sequential(
            nn.Conv2d(256, 768, 1), nn.ReLU(inplace=True), nn.Conv2d(768, 80, 1), Flatten()
        )
        self.identity = nn.Linear(80 * 7 * 7, CODE_SIZE)
        self.age = _AgeHead()
        layers = sum(isinstance(layer, nn.Conv2d) for layer in self.blocks.modules())
        self.register_buffer("ranges", torch.zeros(layers, 2))

    def feature_maps(self, crops: Tensor, last: int = LATE) -> list[Tensor]:
        """Each block's output, up to and including the block at `last`."""
        maps = [crops]
        for block in list(self.blocks)[: last + 1]:
            maps.append(block(maps[-1]))
        return maps[1:]

    def depths(self, crops: Tensor) -> list[Tensor]:
        """The maps that the heads read."""
        return at_depths(self.feature_maps(crops))

    def codes(self, last_map: Tensor) -> Tensor:
        return nn.functional.normalize(self.identity(self.summary(last_map)).float())

    def layers(self, crops: Tensor, names: Sequence[str]) -> Tensor:
        """Other layers than the code, side by side, as in the multi-pose paper's Table 3."""
        _, middle, late = self.depths(crops)
        summary = self.summary(late)
        choices = {
            "code": self.identity(summary),
            "summary": summary,
            "late": late.float().mean((2, 3)),
            "middle": middle.float().mean((2, 3)),
        }
        return torch.cat([nn.functional.normalize(choices[name]) for name in names], 1)

    def heads(self, depths: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        return self.codes(depths[-1]), self.age(*depths)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(self.depths(crops))


def at_depths(maps: Sequence[Tensor]) -> list[Tensor]:
    return [maps[place] for place in DEPTHS]


def expected_age(logits: Tensor) -> Tensor:
    return logits.softmax(1) @ torch.arange(AGE_CLASSES, dtype=logits.dtype, device=logits.device)
