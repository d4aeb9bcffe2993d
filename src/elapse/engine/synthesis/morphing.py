"""A face between two others. The decoder edits a picture, so Figure 6 needs one for it to edit."""

import cv2
import numpy as np

from elapse.engine.synthesis.portrait import Portrait
from elapse.rendering.filling import SKETCH, resized


def morphed(first: Portrait, second: Portrait, share: float) -> Portrait:
    """Both are bent to the shape between them, then mixed, with this share of the second."""
    mesh = (1 - share) * first.mesh + share * second.mesh
    size = len(first.pixels)
    centres = (np.arange(SKETCH) + 0.5) * size / SKETCH
    apart = np.abs((centres + 1j * centres[:, None])[..., None] - mesh[:, :2] @ (1, 1j))
    pull = (apart**2 + (size / 100) ** 2) ** -2.0
    pull /= pull.sum(2, keepdims=True)
    unmoved = np.indices((size, size), np.float32)[::-1].transpose(1, 2, 0)

    def bent(portrait: Portrait) -> np.ndarray:
        flow = resized((pull @ (portrait.mesh - mesh)[:, :2]).astype(np.float32), size)
        return cv2.remap(
            portrait.pixels, unmoved + flow, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
        )

    pixels = cv2.addWeighted(bent(first), 1 - share, bent(second), share, 0)
    return Portrait(pixels, mesh, np.ones_like(first.inside))
