"""Muon or SOAP for hidden weights, and AdamW for the rest. Both learn faster than AdamW alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from elapse.engine.networks.device import training_device
from elapse.training import team
from elapse.training.muon import Muon
from elapse.training.soap import Soap


def _as_matrix(weight: Tensor) -> Tensor:
    # Channels-last kernels flatten in place, so Muon's updates reach the parameter.
    return weight.permute(0, 2, 3, 1).view(len(weight), -1) if weight.ndim == 4 else weight


def _is_hidden(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= 32


class Optimiser:
    def __init__(
        self,
        module: nn.Module,
        parts: Sequence[torch.optim.Optimizer],
        matrices: Sequence[tuple[Tensor, Tensor]] = (),
    ) -> None:
        """`matrices` pairs a parameter with the view of it that a part updates."""
        self._module, self._parts, self._matrices = module, parts, matrices
        self._rates = [[group["lr"] for group in part.param_groups] for part in parts]
        self._averaged = team.averaging(module)

    @classmethod
    def muon(
        cls, rates: Mapping[nn.Module, float], momentum: float = 0.9, decay: float = 0.03
    ) -> "Optimiser":
        """Each module learns at its own peak rate."""
        views = {
            weight: _as_matrix(weight.detach())
            for weight in nn.ModuleList(rates).parameters()
            if _is_hidden(weight)
        }
        muon = partial(Muon, momentum=momentum, decay=decay, dtype=training_device().dtype)
        return cls._beside_adam(muon, views, rates, momentum)

    @classmethod
    def soap(cls, rates: Mapping[nn.Module, float], momentum: float = 0.9) -> "Optimiser":
        """It fits a teacher more closely than Muon does, in the same time."""
        views = {
            layer.weight: _as_matrix(layer.weight.detach()).unflatten(
                0, (getattr(layer, "groups", 1), -1)
            )
            for layer in nn.ModuleList(rates).modules()
            if isinstance(layer, nn.Conv2d | nn.Linear)
        }
        soap = partial(Soap, momentum=momentum, dtype=training_device().dtype)
        return cls._beside_adam(soap, views, rates, momentum)

    @classmethod
    def _beside_adam(
        cls,
        make: Callable[[list[dict[str, Any]]], torch.optim.Optimizer],
        views: Mapping[Any, Tensor],
        rates: Mapping[nn.Module, float],
        momentum: float,
    ) -> "Optimiser":
        hidden, others = [], []
        for module, rate in rates.items():
            weights = list(module.parameters())
            hidden.append({"params": [views[x] for x in weights if x in views], "lr": rate})
            others.append({"params": [x for x in weights if x not in views], "lr": rate})
        adam = torch.optim.AdamW(others, betas=(momentum, 0.99), weight_decay=0, fused=True)
        return cls(nn.ModuleList(rates), [make(hidden), adam], list(views.items()))

    def step(self, loss: Tensor, pace: float) -> None:
        """One update, at `pace` times the peak learning rate."""
        self._module.zero_grad()
        torch.autograd.backward(self._averaged(loss))
        for parameter, matrix in self._matrices:
            gradient = parameter.grad
            matrix.grad = None if gradient is None else _as_matrix(gradient).view_as(matrix)
        for part, rates in zip(self._parts, self._rates, strict=True):
            for group, rate in zip(part.param_groups, rates, strict=True):
                group["lr"] = rate * pace
            part.step()

    def state_dict(self) -> dict[str, Any]:
        return {"parts": [part.state_dict() for part in self._parts]}

    def load_state_dict(self, state: dict[str, Any], /) -> None:
        for part, saved in zip(self._parts, state["parts"], strict=True):
            part.load_state_dict(saved)
