"""The shipped networks on the best device, each loaded when it is first needed."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from elapse.engine.networks.decoder import Decoder
from elapse.engine.networks.device import best_device
from elapse.engine.networks.encoder import Encoder
from elapse.engine.networks.finder import Finder
from elapse.engine.networks.loading import loaded
from elapse.engine.networks.shape import ShapeNetwork

if TYPE_CHECKING:
    from elapse.rendering.atlas import Atlas

BATCH = 32


class Models:
    def __init__(self) -> None:
        self.device = best_device()

    def warmed(self) -> "Models":
        """Load everything now."""
        for part in ("finder", "shape", "encoder", "decoder", "atlas"):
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
        return loaded(Encoder(), "encoder", self.device)

    @cached_property
    def decoder(self) -> Decoder:
        return loaded(Decoder(), "decoder", self.device)

    @cached_property
    def mean_face(self) -> np.ndarray:
        return self.shape.mean.cpu().numpy().astype(float)

    @cached_property
    def atlas(self) -> "Atlas":
        # Open3D takes most of a second to import, and only 3D views need it.
        from elapse.rendering.atlas import Atlas

        return Atlas(self.mean_face, self.shape.triangles.cpu().numpy())


@cache
def shipped_models() -> Models:
    return Models()
