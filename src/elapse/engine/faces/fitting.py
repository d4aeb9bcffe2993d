"""Fitting the 3D face where the finder saw one, and dropping what is not a face."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.finding import SURE_LOGIT, Sighting
from elapse.engine.faces.warping import cut
from elapse.engine.models import BATCH, Models

SIZE = crops.SHAPE_SIZE
# What the two networks' logits must add up to: between the tuning faces and false alarms in scenery.
LEAST_EVIDENCE = 7.0
# The shape network gives more than this to 99 tuning faces in 100.
CLEAR_LOGIT = 3.5
_MIDDLE = SIZE / 2 * (1 + 1j)


@dataclass(frozen=True)
class Fit:
    mesh: np.ndarray
    logit: float


def fit_at(models: Models, places: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[Fit]:
    """One pass of the shape network at each (picture, frame)."""
    fits = []
    for start in range(0, len(places), BATCH):
        batch = places[start : start + BATCH]
        found = models.shape(
            models.device.pictures(np.stack([cut(*place, SIZE) for place in batch]))
        )
        for (_, frame), mesh, logit in zip(
            batch, found.mesh.cpu().numpy(), found.logit.tolist(), strict=True
        ):
            fits.append(Fit(crops.mapped(frame, mesh), logit))
    return fits


def fit_any_way_up(models: Models, picture: np.ndarray, frame: np.ndarray) -> Fit:
    turns = (crops.composed(frame, crops.similarity(t, _MIDDLE, _MIDDLE)) for t in (1, 1j, -1, -1j))
    return max(fit_at(models, [(picture, turn) for turn in turns]), key=lambda fit: fit.logit)


def fit_faces(
    models: Models, pictures: Sequence[np.ndarray], sightings: Sequence[Sequence[Sighting]]
) -> list[list[np.ndarray]]:
    """Each picture's meshes."""
    seen = [(index, sighting) for index, found in enumerate(sightings) for sighting in found]
    fits = fit_at(models, [(pictures[index], sighting.frame) for index, sighting in seen])
    for place, (index, sighting) in enumerate(seen):
        if fits[place].logit < 0 and sighting.logit > SURE_LOGIT:
            # The finder is sure of a face but may have mistaken which way is up.
            fits[place] = fit_any_way_up(models, pictures[index], sighting.frame)
    hopeful = [
        (index, sighting, fit)
        for (index, sighting), fit in zip(seen, fits, strict=True)
        if fit.logit > -2 or sighting.logit > SURE_LOGIT
    ]
    # Correct the roll and locate the points again, as in the multi-pose paper's Figure 1.
    refits = fit_at(
        models, [(pictures[index], crops.mesh_frame(fit.mesh)) for index, _, fit in hopeful]
    )
    believed: list[list[Fit]] = [[] for _ in pictures]
    for (index, sighting, first), fit in zip(hopeful, refits, strict=True):
        if fit.logit > 0 and max(first.logit, fit.logit) + sighting.logit > LEAST_EVIDENCE:
            believed[index].append(fit)
    # A photo is expected to show a face, so a doubtful one counts only where there is no clear one.
    clear = ([fit for fit in found if fit.logit > CLEAR_LOGIT] or found for found in believed)
    return [_distinct([fit.mesh for fit in found]) for found in clear]


def by_prominence(meshes: list[np.ndarray], shape: tuple[int, ...]) -> list[np.ndarray]:
    """Larger and more central faces first."""

    def prominence(mesh: np.ndarray) -> float:
        off_centre = np.linalg.norm(mesh[:, :2].mean(0) / shape[1::-1] - 0.5)
        return float(_radius(mesh) * (1 - off_centre))

    return sorted(meshes, key=prominence, reverse=True) if len(meshes) > 1 else meshes


def _radius(mesh: np.ndarray) -> float:
    return float(np.sqrt(mesh.var(0).sum()))


def _distinct(meshes: list[np.ndarray]) -> list[np.ndarray]:
    """The first mesh at each place."""
    if len(meshes) < 2:
        return meshes
    centres = np.array([mesh[:, :2].mean(0) for mesh in meshes])
    radii = np.array([*map(_radius, meshes)])
    kept: list[int] = []
    for index, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        apart = np.linalg.norm(centres[kept] - centre, axis=1)
        if np.all(apart >= 0.9 * np.maximum(radii[kept], radius)):
            kept.append(index)
    return [meshes[index] for index in kept]
