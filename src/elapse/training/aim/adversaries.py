"""What shapes the identity code: the domain classifier, the regulariser and the prior discriminator."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from elapse.engine.networks.age_code import PHASES, age_phase
from elapse.engine.networks.records import CODE_SIZE
from elapse.training.aim import losses

_HIDDEN = 256


def reversed_gradient(x: Tensor) -> Tensor:
    """The same values, whose gradient flows back negated.

    The minus signs in equations 2 and 14 are this reversal, not a second one.
    """
    return 2 * x.detach() - x


def _hidden_layer() -> nn.Sequential:
    return nn.Sequential(nn.Linear(CODE_SIZE, _HIDDEN), nn.LeakyReLU(0.2))


class CodeAdversaries(nn.Module):
    def __init__(self, people: int) -> None:
        super().__init__()
        self.domain = nn.Sequential(_hidden_layer(), nn.Linear(_HIDDEN, PHASES))
        self.regulariser = nn.Sequential(_hidden_layer(), nn.Linear(_HIDDEN, PHASES))
        self.discriminator = _hidden_layer()
        self.prior_agent, self.identity_agent = nn.Linear(_HIDDEN, 1), nn.Linear(_HIDDEN, people)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.01)

    def losses(
        self, codes: Tensor, prior: Tensor, ages: Tensor, people: Tensor, without: Collection[str]
    ) -> dict[str, Tensor]:
        """Equations 3 to 6. An age is NaN, and a person -1, where the photo has no such label."""
        dated, named = ~ages.isnan(), people >= 0
        opposed = reversed_gradient(codes)
        terms = {
            "regulariser": losses.smoothed_regulariser(self.regulariser(codes)),
            "prior": losses.discrimination(
                *self.prior_agent(self.discriminator(torch.cat([prior, opposed]))).chunk(2)
            ),
        }
        if dated.any():
            phases = age_phase(ages[dated]).round().clamp(0, PHASES - 1).long()
            terms["domain"] = losses.cross_age_domain(self.domain(opposed[dated]), phases)
        if named.any():
            terms["identity"] = losses.identity_preserving(
                self.identity_agent(self.discriminator(codes[named])), people[named]
            )
        return {name: loss for name, loss in terms.items() if name not in without}
