"""Muon (Jordan et al., 2024): momentum, with each matrix's update made nearly orthogonal.

Torch's own always works in bf16, which is very slow on a processor that has to emulate it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

# The paper's quintic, which drives every singular value toward 1.
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315
_ROUNDS = 5


class Muon(torch.optim.Optimizer):
    def __init__(
        self, groups: Iterable[dict[str, Any]], momentum: float, decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(groups, {})
        self._momentum, self._decay, self._dtype = momentum, decay, dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                mean = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight))
                ahead = weight.grad.lerp(
                    mean.lerp_(weight.grad, 1 - self._momentum), self._momentum
                )
                # As large an update as AdamW would make, so that the two can share a rate.
                size = group["lr"] * 0.2 * max(weight.shape) ** 0.5
                weight.mul_(1 - group["lr"] * self._decay)
                weight.sub_(_orthogonalised(ahead.to(self._dtype)), alpha=size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(1e-7)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        matrix = _LINEAR * matrix + (_CUBIC * square + _QUINTIC * square @ square) @ matrix
    return matrix
