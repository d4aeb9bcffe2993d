"""A way to get codes for a face beyond the one that analysis gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from elapse.engine.faces.face import Face

if TYPE_CHECKING:
    from elapse.engine.photos.decoding import Decoded


@dataclass(frozen=True)
class Coder:
    name: str
    key: str
    """Names the models behind it. Codes with different keys are never compared."""
    shape: tuple[int, ...]
    code: Callable[["Decoded", Face], np.ndarray]

    def codes(self, photo: "Decoded", face: Face) -> np.ndarray:
        """Rounded as a case stores them, so that a face scores the same enrolled or not."""
        return self.code(photo, face).astype(np.float16).reshape(self.shape)
