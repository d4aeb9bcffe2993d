"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each weight matrix's gradient covariances."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

WIDEST_SIDE = 1024
"""A longer side keeps its own basis: turning it would cost more than it gains."""
STEPS_PER_BASIS = 40


class Soap(torch.optim.Optimizer):
    """Takes stacks of matrices, G x rows x columns: one for each group of a convolution."""

    def __init__(
        self, groups: Iterable[dict[str, Any]], momentum: float, dtype: torch.dtype
    ) -> None:
        """Gradients are turned in `dtype`, which is most of the work."""
        super().__init__(groups, {"momentum": momentum})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    quick = self._dtype != torch.float32
                    with torch.autocast(weight.device.type, self._dtype, quick):
                        change = _direction(weight.grad, self.state[weight], group["momentum"])
                    weight.sub_(change, alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Any], momentum: float) -> Tensor:
    if not state:
        state.update(count=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    count = state["count"] = state["count"] + 1
    if count % 2:
        _follow_covariances(
            gradient, state, refresh=count in (3, 7, 15) or count % STEPS_PER_BASIS == 1
        )
    turned = _turned(gradient, state)
    state["mean"].lerp_(turned, 1 - momentum)
    state["square"].lerp_(turned.square(), max(0.02, 1 / count))
    scaled = state["mean"] / state["square"].sqrt().add_(1e-12) / (1 - momentum**count)
    # Just after a change of basis, a second moment may be far too small.
    return _turned(scaled.clamp_(-1, 1), state, back=True)


def _follow_covariances(gradient: Tensor, state: dict[str, Any], refresh: bool) -> None:
    for side, rows in (("left", gradient), ("right", gradient.mT)):
        if rows.shape[1] > WIDEST_SIDE:
            continue
        covariance = (rows @ rows.mT).float()
        covariance = state.setdefault(f"{side}_covariance", covariance).lerp_(covariance, 0.04)
        if refresh:
            mean = _turned(state["mean"], state, back=True)
            # Eigenvalues come sorted, so each second moment stays with a like direction.
            state[side] = _eigenvectors(covariance)
            state["mean"] = _turned(mean, state)


def _eigenvectors(covariance: Tensor) -> Tensor:
    # Idle units repeat an eigenvalue of zero, on which the solver can fail. MPS has no solver.
    ridge = torch.linspace(1e-6, 1e-5, covariance.shape[-1]).diag()
    scaled = (covariance / covariance.amax().clamp(1e-30)).cpu()
    return torch.linalg.eigh(scaled + ridge)[1].to(covariance.device)


def _turned(matrix: Tensor, state: dict[str, Any], back: bool = False) -> Tensor:
    if "left" in state:
        matrix = (state["left"] if back else state["left"].mT) @ matrix
    if "right" in state:
        matrix = matrix @ (state["right"].mT if back else state["right"])
    return matrix.float()
