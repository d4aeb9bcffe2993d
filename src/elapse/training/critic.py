"""AIM's local-patch discriminator with its age agent. It serves training only."""

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from elapse.engine.networks.age_code import PHASES, age_code

_FINE, _COARSE = 96, 160


def _layer(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Sequential:
    return nn.Sequential(
        spectral_norm(nn.Conv2d(inputs, outputs, kernel, stride, 1)), nn.LeakyReLU(0.2)
    )


class PatchCritic(nn.Module):
    """Judges patches at two sizes: small ones for skin and hair, large ones for structure."""

    def __init__(self, strata: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            _layer(3, 32, 4, 2), _layer(32, 64, 4, 2), _layer(64, _FINE, 3, 1)
        )
        self.coarse = nn.Sequential(
            _layer(_FINE, 128, 4, 2), _layer(128, _COARSE, 4, 2), _layer(_COARSE, _COARSE, 3, 1)
        )
        self.age_agent = nn.Conv2d(_COARSE, 1, 1)
        self.by_age = nn.Linear(PHASES, _FINE + _COARSE)
        self.by_stratum = nn.Embedding(strata, _FINE + _COARSE)
        nn.init.normal_(self.by_stratum.weight, std=0.02)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        # Spectral normalisation shrinks the signal at every layer, so it starts large.
        fine = self.fine(4 * pictures)
        return fine, self.coarse(2 * fine)

    def realism(
        self, features: tuple[Tensor, Tensor], ages: Tensor, strata: Tensor
    ) -> list[Tensor]:
        """Each patch's score as a real photo of this age and stratum, by projection."""
        direction = self.by_age((age_code(ages) + 1) / 2) + self.by_stratum(strata)
        directions = direction.split([_FINE, _COARSE], 1)
        return [
            torch.einsum("nhwc,nc->nhw", patches.permute(0, 2, 3, 1), toward).float()
            for patches, toward in zip(features, directions, strict=True)
        ]

    def phase(self, features: tuple[Tensor, Tensor]) -> Tensor:
        """Apparent age, in phases."""
        patches: Tensor = self.age_agent(features[1])
        return 3 + 4 * patches.float().mean((1, 2, 3))
