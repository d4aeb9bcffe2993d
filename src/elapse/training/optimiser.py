"""Muon for hidden weights and AdamW for the rest. In short runs it learns faster than AdamW."""

from typing import Any

import torch
from torch import Tensor, nn


def _as_matrix(weight: Tensor) -> Tensor:
    # Channels-last kernels flatten in place, so Muon's updates reach the parameter.
    return weight.permute(0, 2, 3, 1).view(len(weight), -1) if weight.ndim == 4 else weight


class Optimiser:
    def __init__(
        self, module: nn.Module, rate: float, momentum: float = 0.9, decay: float = 0.03
    ) -> None:
        self._module, self._rate = module, rate
        self._hidden, others = [], []
        for parameter in module.parameters():
            if parameter.ndim > 1 and min(parameter.shape[:2]) >= 32:
                self._hidden.append((parameter, _as_matrix(parameter.detach())))
            else:
                others.append(parameter)
        matrices = [matrix for _, matrix in self._hidden]
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.Muon(matrices, rate, decay, momentum, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, rate, (momentum, 0.99), weight_decay=0, fused=True),
        ]

    def step(self, loss: Tensor, pace: float) -> None:
        """One update, at `pace` times the peak learning rate."""
        self._module.zero_grad()
        torch.autograd.backward(loss)
        for parameter, matrix in self._hidden:
            gradient = parameter.grad
            matrix.grad = None if gradient is None else _as_matrix(gradient)
        for part in self._parts:
            part.param_groups[0]["lr"] = self._rate * pace
            part.step()

    def state_dict(self) -> dict[str, Any]:
        return {"parts": [part.state_dict() for part in self._parts]}

    def load_state_dict(self, state: dict[str, Any], /) -> None:
        for part, saved in zip(self._parts, state["parts"], strict=True):
            part.load_state_dict(saved)
