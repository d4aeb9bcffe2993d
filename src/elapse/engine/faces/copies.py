"""A photo at the sizes that analysis needs, decoded no larger and no more often than it must be."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from elapse.engine.faces.crops import frame_scale
from elapse.engine.photos.decoding import Decoded, decode

# Each copy's longer side is one to two times its figure.
WORKING_SIDE = 800
LARGEST_SIDE = 3200
_JPEG = b"\xff\xd8"


class Copies:
    def __init__(self, content: bytes) -> None:
        self._content = content
        # Only a JPEG is quicker to decode small.
        self._held = decode(content, WORKING_SIDE if content.startswith(_JPEG) else LARGEST_SIDE)
        self.working = self._at_least(WORKING_SIDE)
        """Where faces are first looked for."""

    @property
    def bytes(self) -> int:
        return self._held.pixels.nbytes

    def larger_than(self, photo: Decoded) -> Decoded | None:
        """The copy twice as wide, if there is one."""
        if photo.shrink == 1 or max(photo.pixels.shape) >= LARGEST_SIDE:
            return None
        larger = self._at_least(2 * (max(photo.size) // photo.shrink))
        return larger if larger.shrink < photo.shrink else None

    def sharp_for(self, frames: Sequence[np.ndarray]) -> Decoded:
        """A copy in which no face at these frames has shrunk below its crop's size."""
        smallest = min(map(frame_scale, frames), default=np.inf)
        side = int(max(self.working.size) / smallest)
        return self._at_least(min(max(side, WORKING_SIDE), LARGEST_SIDE))

    def _at_least(self, side: int) -> Decoded:
        if self._held.shrink > 1 and max(self._held.pixels.shape) < side:
            self._held = decode(self._content, side)
        photo = self._held
        while max(photo.pixels.shape) >= 2 * side and min(photo.pixels.shape[:2]) >= 2:
            height, width = (extent // 2 for extent in photo.pixels.shape[:2])
            halved = cv2.resize(photo.pixels[: 2 * height, : 2 * width], (width, height))
            photo = replace(photo, pixels=halved, shrink=2 * photo.shrink)
        return photo
