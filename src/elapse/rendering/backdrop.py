"""What stays put when the head turns: the photo's own shoulders and surroundings."""

import cv2
import numpy as np

from elapse.rendering.filling import SKETCH, continued, mixed, ramp, resized
from elapse.rendering.skull import PORTRAIT_SPAN

MASK_SIZE = 128


def outside_head(vertices: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A mask of all but the head, its hair and its ears. `places` run from 0 to 1."""
    above_jaw = ramp(vertices[:, 1], 1.1, 0.3)[:, None]
    above_brows = ramp(vertices[:, 1], -0.3, -0.9)[:, None]
    middle = places.mean(0)
    widened = middle + (places - middle) * (1 + 0.14 * above_jaw + 0.06 * above_brows)
    mask = np.ones((MASK_SIZE, MASK_SIZE), np.float32)
    cv2.fillConvexPoly(mask, cv2.convexHull((widened * MASK_SIZE).astype(np.int32)), (0,))
    return ramp(cv2.GaussianBlur(mask, (0, 0), 2.5), 0.4, 1)


def backdrop(portrait: np.ndarray, outside: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """The portrait with the head taken away, and a neck of this colour where the face hid it."""
    units = ((np.arange(SKETCH) + 0.5) / SKETCH - 0.5) * PORTRAIT_SPAN
    neck = ramp(np.abs(units), 0.9, 0.7) * (ramp(units, -0.2, 0.2) * ramp(units, 1.9, 1.4))[:, None]
    # The nearest colours reach inward, so that wide hair still meets the head.
    plain = continued(portrait, outside, smoothness=0.01)
    plain = mixed(np.full_like(plain, skin), plain, neck)
    return mixed(portrait, resized(plain, len(portrait)), resized(outside, len(portrait)))
