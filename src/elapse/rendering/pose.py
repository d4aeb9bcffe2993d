"""Where a head is and which way it faces.

Axes are the picture's: x right, y down, z away from the camera. In head coordinates the origin is
midway between the cheeks' edges, and the unit is half the mean face's width.
"""

from dataclasses import dataclass

import numpy as np


def rotation(yaw: float = 0, pitch: float = 0, roll: float = 0) -> np.ndarray:
    """Degrees toward the picture's right, upward and clockwise.

    Yaw is applied first, about the head's own axis, so that a profile is not a singular pose.
    """
    (cy, cp, cr), (sy, sp, sr) = (f(np.radians([yaw, pitch, roll])) for f in (np.cos, np.sin))
    turned = np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]])
    nodded = np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
    tilted = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return tilted @ nodded @ turned


def angles(matrix: np.ndarray) -> tuple[float, float, float]:
    """The yaw, pitch and roll that `rotation` turns into this matrix."""
    yaw = np.arctan2(matrix[2, 0], matrix[2, 2])
    pitch = -np.arcsin(np.clip(matrix[2, 1], -1, 1))
    roll = np.arctan2(-matrix[0, 1], matrix[1, 1])
    return float(np.degrees(yaw)), float(np.degrees(pitch)), float(np.degrees(roll))


@dataclass(frozen=True)
class Pose:
    rotation: np.ndarray
    scale: float
    origin: np.ndarray

    @classmethod
    def fitted(cls, shape: np.ndarray, points: np.ndarray) -> "Pose":
        """The pose that best lays a shape, in head coordinates, on 3D points in a picture."""
        centred, seen = shape - shape.mean(0), points - points.mean(0)
        left, spread, right = np.linalg.svd(seen.T @ centred)
        proper = np.array([1, 1, np.linalg.det(left @ right)])
        matrix, scale = left * proper @ right, float(spread @ proper / (centred**2).sum())
        return cls(matrix, scale, points.mean(0) - scale * matrix @ shape.mean(0))

    def to_picture(self, shape: np.ndarray) -> np.ndarray:
        return self.scale * shape @ self.rotation.T + self.origin

    def to_head(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ self.rotation / self.scale
