"""Growing a fitted face into a whole head, and laying that head flat as a texture atlas."""

import numpy as np

# The 468-point layout's outline, clockwise from the forehead.
OUTLINE = [
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
]
CHEEK_EDGES = [234, 454]
FACE_POINTS = 468

# A portrait is an upright square this many head units wide, centred where the head turns.
PORTRAIT_SPAN = 5.0
PIVOT = np.array([0, -0.1, 0.1])

# An adult's cranium with short hair, in head coordinates.
CENTRE = np.array([0, -0.5, 0.12])
_RADII = np.array([1.15, 1.48, 1.2])
_RING_STEPS = np.array([0.06, 0.14, 0.24, 0.36, 0.5, 0.65, 0.8, 1])
_LAST_RING = np.radians(168)
# A ridge beside each cheek catches the photo's ear.
_EAR_BY_RING = [0.35, 1, 0.15, 0, 0, 0, 0, 0]
_EAR_BY_POINT = [
    {127: 0.7, 356: 0.7, 234: 1, 454: 1, 93: 0.8, 323: 0.8, 132: 0.2, 361: 0.2}.get(point, 0)
    for point in OUTLINE
]


def whole_head(face: np.ndarray, ears: float = 0.19) -> np.ndarray:
    """The face's points, then rings that run from its outline to the back of the head."""
    outline = face[OUTLINE]
    radii = _RADII * (np.ptp(outline[:, 0]) / 2, 1, 1)
    reach, from_front, around = _spherical((outline - CENTRE) / radii)
    steps = _RING_STEPS[:, None]
    polar = from_front + steps * (_LAST_RING - from_front)
    reach = 1 + (reach - 1) * np.exp(-steps / 0.16)
    flat = np.sin(polar) * around
    rings = reach[..., None] * np.stack([flat.real, flat.imag, -np.cos(polar)], -1)
    rings = rings * radii + CENTRE
    rings[..., 0] += np.sign(rings[..., 0]) * np.outer(_EAR_BY_RING, _EAR_BY_POINT) * ears
    return np.vstack([face, rings.reshape(-1, 3)])


def atlas_coordinates(head: np.ndarray) -> np.ndarray:
    """Each vertex's place in a unit square, where the face fills the middle.

    For a symmetric head, mirroring the atlas mirrors the head.
    """
    _, from_front, around = _spherical((head - CENTRE) / _RADII)
    flat = 0.49 * np.tanh(from_front / 1.8) / np.tanh(_LAST_RING / 1.8) * around
    return 0.5 + np.column_stack([flat.real, flat.imag])


def _spherical(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Length, angle from straight ahead, and direction about that axis as a unit complex number."""
    reach = np.linalg.norm(points, axis=1)
    return reach, np.arccos(-points[:, 2] / reach), np.exp(1j * np.angle(points[:, :2] @ (1, 1j)))
