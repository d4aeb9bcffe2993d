"""The upright head-and-shoulders crop in which a face is shown, aged and turned."""

from dataclasses import dataclass

import cv2
import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.warping import cut
from elapse.rendering.filling import resized
from elapse.rendering.pose import Pose, angles
from elapse.rendering.shot import Shot
from elapse.rendering.skull import PIVOT, PORTRAIT_SPAN

SLIGHT_ROLL = 12


@dataclass(frozen=True)
class Portrait(Shot):
    @classmethod
    def of(
        cls, pixels: np.ndarray, mesh: np.ndarray, mean_face: np.ndarray, size: int
    ) -> "Portrait":
        pose = Pose.fitted(mean_face, mesh)
        roll = angles(pose.rotation)[2]
        # A slightly tilted head leaves the photo level, or only turns it by whole quarters.
        quarters = 90 * round(roll / 90)
        turn = np.exp(1j * np.radians(quarters if abs(roll - quarters) < SLIGHT_ROLL else roll))
        centre = complex(*pose.to_picture(PIVOT)[:2])
        frame = crops.similarity(
            turn * pose.scale * PORTRAIT_SPAN / size, size / 2 * (1 + 1j), centre
        )
        inside = cut(np.ones(pixels.shape[:2], np.uint8), frame, size)
        return cls(
            cut(pixels, frame, size, extend=True), crops.mapped(crops.inverted(frame), mesh), inside
        )

    def resized(self, size: int) -> "Portrait":
        return Portrait(
            resized(self.pixels, size),
            self.mesh * size / len(self.pixels),
            resized(self.inside, size),
        )

    def matted(self, pixels: np.ndarray) -> np.ndarray:
        """A picture of this portrait, black beyond the photo's edge."""
        return cv2.bitwise_and(pixels, pixels, mask=self.inside)
