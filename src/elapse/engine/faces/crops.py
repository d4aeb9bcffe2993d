"""The fixed crops that the networks see. Changing one makes the trained weights useless.

A frame is a 2x3 similarity matrix from crop pixels to photo pixels. Coordinates are continuous:
the top-left pixel's centre is (0.5, 0.5).
"""

import cmath

import numpy as np

SHAPE_SIZE = 96
SHAPE_MARGIN = 1.4
IDENTITY_SIZE = 112
HEAD_SIZE = 160

# Eyes, nose tip and mouth corners, picture-left first: the standard ArcFace alignment.
IDENTITY_POINTS = 0.5 + np.array(
    [
        [38.2946, 51.6963],
        [73.5318, 51.5014],
        [56.0252, 71.7366],
        [41.5493, 92.3655],
        [70.7299, 92.2041],
    ]
)
# The head crop is the identity crop at the same scale, widened to take in hair and chin.
HEAD_OFFSET = (24, 24)
HEAD_POINTS = IDENTITY_POINTS + HEAD_OFFSET

KEY_VERTICES = [[33, 133], [362, 263], [1, 4], [61, 61], [291, 291]]
_KEY_ENDS = np.transpose(KEY_VERTICES)


def key_points(mesh: np.ndarray) -> np.ndarray:
    """The five alignment points of one or more 468-point meshes."""
    return (mesh.take(_KEY_ENDS[0], -2) + mesh.take(_KEY_ENDS[1], -2))[..., :2] / 2


def similarity(scale_and_turn: complex, source: complex, target: complex) -> np.ndarray:
    """The matrix that multiplies by `scale_and_turn` about `source` and moves it to `target`."""
    a, shift = scale_and_turn, target - scale_and_turn * source
    return np.array([[a.real, -a.imag, shift.real], [a.imag, a.real, shift.imag]])


def aligned_frame(template: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The frame that best puts `points` on `template` (multi-pose equations 2 and 3)."""
    wanted, seen = template @ (1, 1j), points @ (1, 1j)
    wanted_mean, seen_mean = wanted.sum() / len(wanted), seen.sum() / len(seen)
    wanted, seen = wanted - wanted_mean, seen - seen_mean
    return similarity(np.vdot(seen, seen) / np.vdot(seen, wanted), wanted_mean, seen_mean)


def upright_frame(centre: np.ndarray, size: float, points: np.ndarray) -> np.ndarray:
    """The shape network's frame: the face's box, turned so that the mouth is below the eyes."""
    scale = size * SHAPE_MARGIN / SHAPE_SIZE
    return similarity(_roll(points) * scale, SHAPE_SIZE / 2 * (1 + 1j), complex(*centre))


def mesh_frame(mesh: np.ndarray) -> np.ndarray:
    """The shape network's frame around a face that is already fitted."""
    points = key_points(mesh)
    roll = _roll(points)
    upright = (mesh[:, 0] + 1j * mesh[:, 1]) / roll
    low = complex(upright.real.min(), upright.imag.min())
    high = complex(upright.real.max(), upright.imag.max())
    centre = (low + high) / 2 * roll
    size = max((high - low).real, (high - low).imag)
    return upright_frame(np.array([centre.real, centre.imag]), size, points)


def _roll(points: np.ndarray) -> complex:
    x, y = (points[3] + points[4] - points[0] - points[1]).tolist()
    return cmath.rect(1, cmath.phase(complex(y, -x)))


def frame_scale(frame: np.ndarray) -> float:
    """Photo pixels for each crop pixel."""
    return float(np.hypot(frame[0, 0], frame[1, 0]))


def inverted(frame: np.ndarray) -> np.ndarray:
    linear = np.linalg.inv(frame[:, :2])
    return np.column_stack([linear, -linear @ frame[:, 2]])


def composed(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """The matrix that applies `inner`, then `outer`."""
    return np.column_stack([outer[:, :2] @ inner[:, :2], outer[:, :2] @ inner[:, 2] + outer[:, 2]])


def mapped(frame: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points carried through a frame. Depth, where there is one, scales with the picture."""
    flat = points[..., :2] @ frame[:, :2].T + frame[:, 2]
    return np.concatenate([flat, points[..., 2:] * frame_scale(frame)], axis=-1)
