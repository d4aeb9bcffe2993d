"""The shipped networks on the best device, each loaded when it is first needed."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import numpy as np

from elapse.engine.networks.decoder import Decoder
from elapse.engine.networks.device import Device, best_device, cpu_device
from elapse.engine.networks.eight_bit import EightBitEncoder, has_eight_bit
from elapse.engine.networks.encoder import Encoder
from elapse.engine.networks.finder import Finder
from elapse.engine.networks.loading import loaded
from elapse.engine.networks.shape import ShapeNetwork

if TYPE_CHECKING:
    from elapse.rendering.atlas import Atlas

BATCH = 32
OUT_OF_MEMORY = "The GPU ran out of memory. Elapse is going on with the CPU."
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
fallback_watchers: list[Callable[[str], object]] = [logging.getLogger(__name__).warning]
"""Told, on any thread, when work moves from the GPU to the CPU."""


class Models:
    def __init__(self, device: Device) -> None:
        self.device = device

    def warmed(self) -> "Models":
        """Load everything now."""
        for part in ("finder", "shape", "encoder", "decoder", "atlas", "small_atlas"):
            getattr(self, part)
        return self

    @cached_property
    def finder(self) -> Finder:
        return loaded(Finder(), "finder", self.device)

    @cached_property
    def shape(self) -> ShapeNetwork:
        return loaded(ShapeNetwork(), "shape", self.device)

    @cached_property
    def encoder(self) -> Encoder:
        if has_eight_bit(self.device.where):
            return loaded(EightBitEncoder(), "encoder", self.device).pack()
        return loaded(Encoder(), "encoder", self.device)

    @cached_property
    def decoder(self) -> Decoder:
        return loaded(Decoder(), "decoder", self.device)

    @cached_property
    def mean_face(self) -> np.ndarray:
        return self.shape.mean.cpu().numpy().astype(float)

    @cached_property
    def atlas(self) -> "Atlas":
        return self._atlas(1024)

    @cached_property
    def small_atlas(self) -> "Atlas":
        """Enough for the views that are matched."""
        return self._atlas(256)

    def _atlas(self, size: int) -> "Atlas":
        # Open3D takes most of a second to import, and only 3D views need it.
        from elapse.rendering.atlas import Atlas

        return Atlas(self.mean_face, self.shape.triangles.cpu().numpy(), size)


_in_use: list[Models] = []


def shipped_models() -> Models:
    if not _in_use:
        _in_use.append(Models(best_device()))
    return _in_use[0]


def with_models(
    work: Callable[Concatenate[Models, Arguments], Result],
    *arguments: Arguments.args,
    **options: Arguments.kwargs,
) -> Result:
    """If the GPU runs out of memory, this work and all that follows moves to the CPU."""
    models = shipped_models()
    try:
        return work(models, *arguments, **options)
    except RuntimeError as error:
        # Only CUDA has an exception type for it.
        if models.device.where.type == "cpu" or "out of memory" not in str(error):
            raise
    if models is shipped_models():
        _in_use[0] = Models(cpu_device())
        for watcher in fallback_watchers:
            watcher(OUT_OF_MEMORY)
    return work(shipped_models(), *arguments, **options)
