"""Cutting a crop out of a picture without aliasing."""

import math

import cv2
import numpy as np

from elapse.engine.faces.crops import composed, frame_scale


def index_matrix(frame: np.ndarray) -> np.ndarray:
    """A frame in OpenCV's coordinates, where the top-left pixel's centre is (0, 0)."""
    return np.column_stack([frame[:, :2], frame[:, :2] @ (0.5, 0.5) + frame[:, 2] - 0.5])


def covered_region(frame: np.ndarray, size: int, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of a picture that a crop touches; never empty."""
    spans = []
    for (a, b, start), limit in zip(frame.tolist(), shape[1::-1], strict=True):
        middle, reach = start + (a + b) * size / 2, (abs(a) + abs(b)) * size / 2 + 1
        low = min(max(math.floor(middle - reach), 0), limit - 1)
        spans.append(slice(low, min(max(math.ceil(middle + reach), low + 1), limit)))
    return spans[1], spans[0]


def cut(pixels: np.ndarray, frame: np.ndarray, size: int, extend: bool = False) -> np.ndarray:
    """The square crop. Beyond the picture it is black, or with `extend` repeats the edge."""
    rows, columns = covered_region(frame, size, pixels.shape)
    pixels = pixels[rows, columns]
    frame = frame - np.array([[0, 0, columns.start], [0, 0, rows.start]])
    shrink = min(int(frame_scale(frame) + 0.3), *pixels.shape[:2])
    if shrink > 1:
        # A whole factor takes OpenCV's fast box filter.
        height, width = pixels.shape[0] // shrink, pixels.shape[1] // shrink
        whole = pixels[: height * shrink, : width * shrink]
        pixels = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
        frame = composed(np.eye(2, 3) / shrink, frame)
    return cv2.warpAffine(
        pixels,
        index_matrix(frame),
        (size, size),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT,
    )
