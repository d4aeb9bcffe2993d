"""The networks of AIM's section 5, at the paper's size. None of them ships."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from elapse.engine.networks.age_code import PHASES
from elapse.engine.networks.records import CODE_SIZE

SIZE, PATCH = 128, 32
DROPOUT = 0.7
# Light CNN-29's stages: residual blocks, the width that follows them, and whether it then pools.
_LIGHT_STAGES = ((1, 96, True), (2, 192, True), (3, 128, False), (4, 128, True))
_VGG_STAGES = ((2, 64), (2, 128), (3, 256), (3, 512), (3, 512))


class _MaxFeatureMap(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__(
            nn.Conv2d(inputs, 2 * outputs, kernel, 1, kernel // 2), nn.BatchNorm2d(2 * outputs)
        )

    def forward(self, input: Tensor) -> Tensor:
        return torch.maximum(*self[1](self[0](input)).chunk(2, 1))


class _LightResidual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(_MaxFeatureMap(width, width, 3), _MaxFeatureMap(width, width, 3))

    def forward(self, input: Tensor) -> Tensor:
        return input + self[1](self[0](input))


def _newly_added(layer: nn.Linear | nn.Conv2d | nn.ConvTranspose2d) -> nn.Module:
    nn.init.normal_(layer.weight, std=0.01)
    return layer


def light_cnn_29() -> nn.Sequential:
    """Equation 1: 128 px pictures to codes in [-1, 1]."""
    layers: list[nn.Module] = [_MaxFeatureMap(3, width := 48, 5), nn.MaxPool2d(2)]
    for blocks, outputs, pools in _LIGHT_STAGES:
        layers += [_LightResidual(width) for _ in range(blocks)]
        layers += [_MaxFeatureMap(width, width, 1), _MaxFeatureMap(width, outputs, 3)]
        layers += [nn.MaxPool2d(2)] * pools
        width = outputs
    return nn.Sequential(
        *layers,
        nn.Flatten(),
        nn.Dropout(DROPOUT),
        nn.Linear(width * (SIZE // 16) ** 2, CODE_SIZE),
        nn.BatchNorm1d(CODE_SIZE),
        nn.Tanh(),
    )


class PaperDecoder(nn.Module):
    """Equation 7: a code and an age code to an attention mask and a painted face."""

    def __init__(self) -> None:
        super().__init__()
        # The paper does not say how f and c become a map. One linear layer is the usual way.
        side, widths = SIZE // 8, (64, 512, 256, 128)
        layers = [
            _newly_added(nn.Linear(CODE_SIZE + PHASES, widths[0] * side**2)),
            nn.Unflatten(1, (widths[0], side, side)),
        ]
        for inputs, outputs in pairwise(widths):
            widening = _newly_added(nn.ConvTranspose2d(inputs, outputs, 3, 2, 1, 1))
            layers += [widening, nn.BatchNorm2d(outputs), nn.ReLU()]
        self.hidden = nn.Sequential(*layers)
        self.mask, self.paint = (_newly_added(nn.Conv2d(widths[-1], count, 1)) for count in (1, 3))

    def forward(self, codes: Tensor, age_codes: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.hidden(torch.cat([codes, age_codes], 1))
        return self.mask(hidden).float().sigmoid(), 2 * self.paint(hidden).float().sigmoid() - 1


class PatchVgg16(nn.Module):
    """The local-patch discriminator and its age agent, on 32 px patches that do not overlap."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        width = 3
        for count, outputs in _VGG_STAGES:
            for _ in range(count):
                convolution = nn.Conv2d(width, outputs, 3, 1, 1)
                nn.init.kaiming_normal_(convolution.weight)
                layers += [convolution, nn.ReLU()]
                width = outputs
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers, nn.Flatten())
        self.realism = _newly_added(nn.Linear(width + PHASES, 1))
        self.age_agent = _newly_added(nn.Linear(width, PHASES))

    def forward(self, pictures: Tensor, age_codes: Tensor) -> tuple[Tensor, Tensor]:
        """A logit for each patch, and an age code for each picture."""
        patches = pictures.unfold(2, PATCH, PATCH).unfold(3, PATCH, PATCH).permute(0, 2, 3, 4, 5, 1)
        features = self.features(patches.flatten(0, 2).permute(0, 3, 1, 2))
        features = features.float().unflatten(0, (len(pictures), -1))
        conditions = age_codes[:, None].expand(-1, features.shape[1], -1)
        logits = self.realism(torch.cat([features, conditions], 2))
        return logits.float(), self.age_agent(features.mean(1)).float().tanh()
