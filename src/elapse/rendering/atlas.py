"""The flat layout of the head's surface, and its regions, shared by every head."""

import numpy as np

from elapse.rendering import skull
from elapse.rendering.filling import ramp, resized
from elapse.rendering.surface import Surface, planes, smoothed


class Atlas:
    def __init__(self, mean_face: np.ndarray, triangles: np.ndarray, size: int = 1024) -> None:
        self.mean_face, self.triangles, self.size = mean_face, triangles, size
        mean_head = skull.whole_head(mean_face, ears=0)
        flat, fine_triangles, _ = smoothed(
            np.pad(skull.atlas_coordinates(mean_head), ((0, 0), (0, 1))), triangles
        )
        self.places = flat[:, :2]
        """Of each vertex of a smoothed head, from 0 to 1."""
        self.texels = (flat[:, :2] @ (1, 1j) * size - (0.5 + 0.5j)).astype(np.complex64)
        self._surface = Surface(flat, fine_triangles)
        # What is painted varies slowly, so half the resolution loses nothing.
        self._hits = self._surface.look(np.zeros(3), np.eye(3), 1, size // 2)

        across, down, back = smoothed(mean_head, triangles)[0].T
        on_face = np.zeros_like(mean_head)
        on_face[: skull.FACE_POINTS] = 1
        self.on_face = ramp(smoothed(on_face, triangles)[0][:, 0], 0.75, 1)
        self.scalp = ramp(back - down, 0.7, 1.1) * ramp(down, -0.8, -1.1)
        self.sides = ramp(down, -0.7, -0.4) * np.maximum(
            1 - self.on_face, ramp(np.abs(across), 0.6, 0.75)
        )
        self.back = self.painted(ramp(back - 0.6 * down, 0.15, 0.6))
        # Under the jaw the head fades out, and the neck shows through.
        throat = ramp(down + 0.5 * back, 0.35, 0.95) * (1 - self.on_face)
        self.solid = throat < 0.7
        self.opacity = (255 * self.painted(1 - throat)).astype(np.uint8)

    def painted(self, values: np.ndarray) -> np.ndarray:
        """One value for each vertex, as a picture in the atlas."""
        return resized(planes(self._surface.spread(values, self._hits, 0)), self.size)
