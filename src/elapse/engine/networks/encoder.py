"""The AIM encoder: the identity code f (AIM equation 1) and apparent age."""

import torch
from torch import Tensor, nn

from elapse.engine.networks.layers import Conv, Flatten, stage
from elapse.engine.networks.records import CODE_SIZE

AGE_CLASSES = 101
STAGE_WIDTHS = (64, 128, 256)


class Encoder(nn.Module):
    """Takes identity crops in [-1, 1]; gives unit-length codes and logits over ages 0 to 100."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Conv(3, 32, 2)
        self.stages = nn.ModuleList(map(stage, (32, *STAGE_WIDTHS), STAGE_WIDTHS, (1, 4, 2)))
        self.identity = nn.Sequential(
            Conv(256, 512, kernel=1),
            Conv(512, 64, kernel=1, linear=True),
            Flatten(),
            nn.Linear(64 * 7 * 7, CODE_SIZE),
        )
        self.age = nn.Sequential(
            Conv(256, 256, kernel=1),
            Conv(256, 64, 2),
            Flatten(),
            nn.Linear(64 * 4 * 4, AGE_CLASSES),
        )

    def feature_maps(self, crops: Tensor, stages: int | None = None) -> list[Tensor]:
        maps = [self.stem(crops)]
        for layers in list(self.stages)[:stages]:
            maps.append(layers(maps[-1]))
        return maps[1:]

    def heads(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return nn.functional.normalize(self.identity(features).float()), self.age(features).float()

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(self.feature_maps(crops)[-1])


def expected_age(logits: Tensor) -> Tensor:
    return logits.softmax(1) @ torch.arange(AGE_CLASSES, dtype=logits.dtype, device=logits.device)
