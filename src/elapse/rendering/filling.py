"""Smoothly continuing a picture into the parts that nobody saw."""

import cv2
import numpy as np

# The side of a picture that holds only smooth colour.
SKETCH = 64


def ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    """A smooth step from 0 at `zero` to 1 at `one`."""
    share = np.clip((values - zero) / (one - zero), 0, 1)
    return np.asarray(share * share * (3 - 2 * share), np.float32)


def resized(picture: np.ndarray, size: int) -> np.ndarray:
    method = cv2.INTER_AREA if size < len(picture) else cv2.INTER_LINEAR
    return cv2.resize(picture, (size, size), interpolation=method)


def sampled(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The pixels at these places, which run from 0 to 1."""
    columns, rows = (places * len(picture)).clip(0, len(picture) - 1).astype(int).T
    return picture[rows, columns]


def mixed(first: np.ndarray, second: np.ndarray, share_of_first: np.ndarray) -> np.ndarray:
    return cv2.blendLinear(first, second, share_of_first, 1 - share_of_first)


def continued(picture: np.ndarray, known: np.ndarray, smoothness: float = 0.3) -> np.ndarray:
    """A sketch of the known colours, diffused over the rest through a pyramid."""
    weight = resized(known, SKETCH)[..., None] + np.float32(1e-9)
    weight /= weight.max()
    levels = [np.dstack([resized(picture, SKETCH) * weight, weight])]
    while len(levels[-1]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    colours = levels[-1][..., :3] / max(levels[-1][0, 0, 3], 1e-6)
    for level in levels[-2::-1]:
        doubt = (smoothness - level[..., 3:]).clip(0)
        coarser = cv2.pyrUp(colours).reshape(*level.shape[:2], 3)
        colours = (level[..., :3] + doubt * coarser) / (level[..., 3:] + doubt)
    return np.asarray(cv2.GaussianBlur(colours, (0, 0), 0.8).clip(0, 255), np.uint8)
