"""Where a head is and which way it faces.

Axes are the picture's: x right, y down, z away from the camera. In head coordinates the origin is
midway between the cheeks' edges, and the unit is half the mean face's width.
"""

from dataclasses import dataclass

import numpy as np

# One over the camera's distance in head units. The mean face was learnt from photos at about 1.4 m.
USUAL_CLOSENESS = 0.05
_CLOSENESSES = np.linspace(0, 0.15, 4)
# How much misfit, in squared head units a point, a departure of 0.1 from the usual must explain.
_DOUBT = 0.0004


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
    closeness: float = 0
    """Of a perspective camera that looks at the origin; 0 is a parallel one."""

    @classmethod
    def fitted(cls, shape: np.ndarray, points: np.ndarray, closeness: float = 0) -> "Pose":
        """The pose that best lays a shape, in head coordinates, on 3D points in a picture."""
        centred, flat = shape - shape.mean(0), points
        for _ in range(3 if closeness else 1):
            left, spread, right = np.linalg.svd((flat - flat.mean(0)).T @ centred)
            proper = np.array([1, 1, np.linalg.det(left @ right)])
            matrix, scale = left * proper @ right, float(spread @ proper / (centred**2).sum())
            origin = flat.mean(0) - scale * matrix @ shape.mean(0)
            if closeness:
                flat = origin + scale * unprojected((points - origin) / scale, closeness)
        return cls(matrix, scale, origin, closeness)

    @classmethod
    def in_perspective(cls, mean_face: np.ndarray, points: np.ndarray) -> "Pose":
        """With the camera's distance fitted too. One photo fixes that loosely, so it stays near the usual."""
        shape, points = unprojected(mean_face[::3], USUAL_CLOSENESS), points[::3]

        def misfit(pose: Pose) -> float:
            unusual = _DOUBT * ((pose.closeness - USUAL_CLOSENESS) / 0.1) ** 2
            return float(np.square(pose.to_head(points) - shape).sum(1).mean() + unusual)

        return min((cls.fitted(shape, points, float(each)) for each in _CLOSENESSES), key=misfit)

    def to_picture(self, shape: np.ndarray) -> np.ndarray:
        return self.scale * projected(shape @ self.rotation.T, self.closeness) + self.origin

    def to_head(self, points: np.ndarray) -> np.ndarray:
        return unprojected((points - self.origin) / self.scale, self.closeness) @ self.rotation

    def toward_camera(self, vertices: np.ndarray) -> np.ndarray:
        """The direction from each vertex, in head coordinates."""
        away = self.rotation[2] + self.closeness * vertices
        return -away / np.linalg.norm(away, axis=1, keepdims=True)


def projected(points: np.ndarray, closeness: float) -> np.ndarray:
    """Nearer points spread outward. Depth is kept."""
    return points / (1 + closeness * points[..., 2:] * (1, 1, 0))


def unprojected(points: np.ndarray, closeness: float) -> np.ndarray:
    return points * (1 + closeness * points[..., 2:] * (1, 1, 0))
