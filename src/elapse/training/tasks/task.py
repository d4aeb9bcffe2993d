"""What the training loop needs from each network's task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from elapse.engine.networks.device import Device
from elapse.training.data.photos import Photos
from elapse.training.presets import Preset

Module = TypeVar("Module", bound=nn.Module)


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


class Task(ABC):
    network: nn.Module
    """What is exported."""
    state: dict[str, Stateful]
    """Everything that a resumed run needs."""

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        self.preset, self.device = preset, device
        self.photos = Photos(cache / "photos")

    @abstractmethod
    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        """Learn from one batch at `pace` times the peak rate, and give each loss."""

    @abstractmethod
    def review(self) -> tuple[dict[str, float], Image.Image]:
        """Figures on the tuning photos, and a sheet to look at."""

    def continue_from(self, weights: dict[str, Tensor]) -> None:
        self.network.load_state_dict(weights)

    def photos_used(self) -> dict[str, int]:
        """How many training photos each set offered."""
        names, counts = np.unique(
            self.photos["set"][self.photos.indices("train")], return_counts=True
        )
        return dict(zip(names.tolist(), counts.tolist(), strict=True))

    def placed(self, module: Module) -> Module:
        return module.to(self.device.where, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def autocast(self) -> torch.autocast:
        dtype = self.device.dtype
        return torch.autocast(self.device.where.type, dtype, enabled=dtype != torch.float32)

    def pictures(self, images: Sequence[Image.Image]) -> Tensor:
        return self.device.pictures(np.stack([np.asarray(image) for image in images]))

    def tensor(self, values: object) -> Tensor:
        return torch.as_tensor(np.asarray(values, np.float32), device=self.device.where)

    def total(self, losses: dict[str, Tensor]) -> Tensor:
        weights = self.preset.loss_weights
        return torch.stack([weights[name] * loss.float() for name, loss in losses.items()]).sum()
