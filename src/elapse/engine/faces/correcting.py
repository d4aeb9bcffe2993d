"""Applying a user's corrections to the fitted faces of one picture."""

from collections.abc import Sequence

import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.fitting import fit_any_way_up, fit_at
from elapse.engine.models import Models
from elapse.engine.photos.corrections import Correction, Point
from elapse.engine.photos.decoding import Decoded

# The middle and size of a typical face in the identity crop.
_TYPICAL_CENTRE, _TYPICAL_SIZE = np.array([56, 64]), 92


def corrected(
    models: Models, photo: Decoded, meshes: list[np.ndarray], corrections: Sequence[Correction]
) -> list[np.ndarray]:
    """Meshes are in the decoded picture's pixels. The user's word stands, whatever the networks think."""
    for correction in corrections:
        points = np.array(correction.points) / photo.shrink
        place = nearest(meshes, points.mean(0))
        if correction.kind == "box":
            size = np.ptp(points, axis=0).max()
            if place is None or not 0.5 < _size(meshes[place]) / size < 2:
                meshes = [*meshes, _boxed(models, photo.pixels, points.mean(0), size)]
            continue
        meshes = [mesh for index, mesh in enumerate(meshes) if index != place]
        if correction.kind == "points":
            meshes.append(_seeded(models, photo.pixels, points))
    return meshes


def reseeded(
    models: Models, photo: Decoded, meshes: list[np.ndarray], corrections: Sequence[Correction]
) -> list[np.ndarray]:
    """The same faces in the same order, with only their seed points applied."""
    meshes = list(meshes)
    for seeds in (np.array(c.points) / photo.shrink for c in corrections if c.kind == "points"):
        if (place := nearest(meshes, seeds.mean(0))) is not None:
            meshes[place] = _seeded(models, photo.pixels, seeds)
    return meshes


def nearest(meshes: Sequence[np.ndarray], point: np.ndarray | Point) -> int | None:
    """The face that the point lies on, if any."""
    apart = [np.linalg.norm(mesh[:, :2].mean(0) - point) / _size(mesh) for mesh in meshes]
    return int(np.argmin(apart)) if min(apart, default=1) < 0.4 else None


def _size(mesh: np.ndarray) -> float:
    return float(np.ptp(mesh[:, :2], axis=0).max())


def _boxed(models: Models, pixels: np.ndarray, centre: np.ndarray, size: float) -> np.ndarray:
    # People draw loosely, so a tighter frame is tried too.
    frames = [
        crops.upright_frame(centre, size * share, crops.IDENTITY_POINTS) for share in (1, 0.7)
    ]
    first = max((fit_any_way_up(models, pixels, frame) for frame in frames), key=lambda f: f.logit)
    # Where the network sees no face at all, upright in the box is the best guess.
    frame = crops.mesh_frame(first.mesh) if first.logit > 0 else frames[0]
    return fit_at(models, [(pixels, frame)])[0].mesh


def _seeded(models: Models, pixels: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """A face fitted around the seed points (multi-pose Table 5), then bent to pass through them."""
    aligned = crops.aligned_frame(crops.IDENTITY_POINTS, seeds)
    size = _TYPICAL_SIZE * crops.frame_scale(aligned)
    frame = crops.upright_frame(crops.mapped(aligned, _TYPICAL_CENTRE), size, seeds)
    mesh = fit_at(models, [(pixels, frame)])[0].mesh
    mesh = crops.mapped(crops.aligned_frame(crops.key_points(mesh), seeds), mesh)
    for _ in range(4):
        found = crops.key_points(mesh)
        closeness = 1 / (((mesh[:, None, :2] - found) ** 2).sum(2) + (0.03 * size) ** 2)
        mesh[:, :2] += closeness / closeness.sum(1, keepdims=True) @ (seeds - found)
    return mesh
