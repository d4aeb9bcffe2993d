"""AIM's local-patch discriminator with its age agent. It serves training only."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from elapse.engine.networks.age_code import PHASES, age_code
from elapse.engine.networks.encoder import EARLY, MIDDLE

JUDGED_MAPS = (EARLY, MIDDLE)
_MAP_WIDTHS = (128, 256)
_WIDTHS = (64, 128, 96, 128)


class _Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, 1)
        nn.init.orthogonal_(convolution.weight)
        nn.init.zeros_(convolution.get_parameter("bias"))
        self.convolution = spectral_norm(convolution)

    def forward(self, x: Tensor) -> Tensor:
        # The gain makes up for what the activation and the normalisation take away.
        return 1.4 * nn.functional.leaky_relu(self.convolution(x), 0.2)


class PatchCritic(nn.Module):
    """Judges patches of pixels at two sizes, and patches of the frozen encoder's features at two.

    The encoder already knows what age looks like, which pixels alone take hours to teach.
    """

    def __init__(self, strata: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_Layer(3, 32, 4, 2), _Layer(32, 64, 4, 2), _Layer(64, 64, 3, 1))
        self.coarse = nn.Sequential(_Layer(64, 96, 4, 2), _Layer(96, 128, 4, 2))
        self.encoded = nn.ModuleList(
            nn.Sequential(
                _Layer(inputs, outputs, 3, 2),
                _Layer(outputs, outputs, 3, 1),
            )
            for inputs, outputs in zip(_MAP_WIDTHS, _WIDTHS[2:], strict=False)
        )
        self.age_agent = nn.Linear(sum(_WIDTHS[1:]), 1)
        self.by_age = nn.Linear(PHASES, sum(_WIDTHS))
        self.by_stratum = nn.Embedding(strata, sum(_WIDTHS))
        nn.init.normal_(self.by_stratum.weight, std=0.02)
        nn.init.normal_(self.by_age.weight, std=0.05)
        nn.init.normal_(self.by_age.bias, std=0.1)

    def forward(self, pictures: Tensor, feature_maps: Sequence[Tensor]) -> list[Tensor]:
        fine = self.fine(2 * pictures)
        return [
            fine,
            self.coarse(fine),
            *(head(_unit_scale(x)) for head, x in zip(self.encoded, feature_maps, strict=False)),
        ]

    def realism(self, patches: Sequence[Tensor], ages: Tensor, strata: Tensor) -> list[Tensor]:
        """Each patch's score as a real photo of this age and stratum, by projection."""
        direction = self.by_age((age_code(ages) + 1) / 2) + self.by_stratum(strata)
        return [
            torch.einsum("nhwc,nc->nhw", layer.permute(0, 2, 3, 1), toward).float()
            for layer, toward in zip(patches, direction.split(_WIDTHS, 1), strict=True)
        ]

    def phase(self, patches: Sequence[Tensor]) -> Tensor:
        """Apparent age, in phases."""
        pooled = torch.cat([layer.mean((2, 3)) for layer in patches[1:]], 1)
        return 3 + 4 * self.age_agent(pooled).float()[:, 0]


def _unit_scale(x: Tensor) -> Tensor:
    return x * (x.square().mean(1, keepdim=True) + 1e-4).rsqrt()
