"""What the training loop needs from each network's task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from elapse.engine.networks.device import Device
from elapse.engine.networks.encoder import Block, Encoder, expected_age
from elapse.training.data.photos import Photos
from elapse.training.presets import Preset

RANGE_PHOTOS = 96
Module = TypeVar("Module", bound=nn.Module)


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> object: ...


class Task(ABC):
    networks: dict[str, nn.Module]
    """What is exported, by model name."""
    state: dict[str, Stateful]
    """Everything that a resumed run needs."""
    warm_up_steps: int = 60
    cooling_share: float = 0.6

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        self.preset, self.device = preset, device
        self.photos = Photos(cache / "photos")

    @abstractmethod
    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        """Learn from one batch at `pace` times the peak rate, and give each loss."""

    @abstractmethod
    def review(self) -> tuple[dict[str, float], Image.Image]:
        """Figures on the tuning photos, and a sheet to look at."""

    def pace(self, step: int, share_done: float) -> float:
        """Warm up, hold, then cool to nothing; a run that still holds can be given more time."""
        cooled = max(0, 1 - share_done) / self.cooling_share + 0.01
        return min((step + 1) / self.warm_up_steps, 1, cooled)

    def continue_from(self, weights: Mapping[str, dict[str, Tensor]]) -> None:
        for name, network in self.networks.items():
            network.load_state_dict(weights[name])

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
        weights = self.preset.loss_weights | dict.fromkeys(self.preset.without, 0)
        return torch.stack([weights[name] * loss.float() for name, loss in losses.items()]).sum()

    def encoded(self, encoder: nn.Module, indices: np.ndarray) -> tuple[Tensor, Tensor]:
        """These photos' codes and apparent ages."""
        batches = (indices[start : start + 16] for start in range(0, len(indices), 16))
        pictures = (self.pictures([*map(self.photos.identity_crop, batch)]) for batch in batches)
        with torch.no_grad(), self.autocast():
            codes, logits = zip(*map(encoder, pictures), strict=True)
        return torch.cat(codes), expected_age(torch.cat(logits))

    def measure_ranges(self, encoder: Encoder) -> None:
        """For running it in 8 bits. A range is what nine pictures in ten never leave."""
        ends: list[Tensor] = []
        x = self.pictures([*map(self.photos.identity_crop, self.photos.spread(RANGE_PHOTOS))])
        with torch.no_grad(), self.autocast():
            for block in encoder.blocks:
                given = x
                for layer in block.change if isinstance(block, Block) else block.children():
                    x = layer(x)
                    if isinstance(layer, nn.ReLU):
                        ends.pop()
                    ends.append(_usual_ends(x))
                if isinstance(block, Block) and block.residual:
                    x = x + given
                    ends[-1] = _usual_ends(x)
        encoder.ranges.copy_(torch.stack(ends))


def _usual_ends(maps: Tensor) -> Tensor:
    lows, highs = maps.amin((1, 2, 3)).float(), maps.amax((1, 2, 3)).float()
    return torch.stack([lows.quantile(0.1), highs.quantile(0.9)])
