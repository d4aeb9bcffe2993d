"""Training the pose branches on the frozen trunk, and putting their scores on the photo's scale.

A branch is one linear layer, which evens out how a person's photos differ in its representation.
With a few hundred people, that has a closed form and anything larger overfits.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from elapse.engine.matching.picking import pick_faces
from elapse.engine.matching.poses.branches import (
    REPRESENTATIONS,
    SOURCES,
    Branches,
    adapted_sources,
    views_coder,
)
from elapse.engine.matching.scoring import Prior, Scorer
from elapse.engine.networks.records import CODE_SIZE, matching_key
from elapse.engine.photos.files import PhotoFile, Pick
from elapse.engine.saving import save_atomically
from elapse.training.data.people import People
from elapse.training.data.photos import Photos

TRAINING_PHOTOS, TUNING_PHOTOS = 3000, 500
# The multi-pose paper's Table 2: what each branch is fine-tuned from.
PARENTS = {
    "mirrored": "all",
    "frontal": "mirrored",
    "profile": "mirrored",
    "yaw0": "frontal",
    "yaw45": "profile",
    "yaw75": "yaw45",
}
# A branch's parent counts for this many photos of its own.
PARENT_PHOTOS = 500
RIDGE = 1
# The best of a few, by five-fold validation on people outside the test folds.
WEIGHTS = {"mirrored": 4, "yaw0": 1, "yaw45": 1.3, "yaw75": 0.7}
_FEWEST_PAIRS = 2000
_Faces = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Adapted sources, whether each face is turned, and its person."""


def train_branches(photos: Photos, prior: Prior, folder: Path) -> dict[str, float]:
    named = People(photos).numbers >= 0
    training = _rendered(photos, prior, photos.indices("train", named), TRAINING_PHOTOS)
    tuning = _rendered(photos, prior, photos.indices("tune", photos["person"] != ""), TUNING_PHOTOS)
    branches = _scaled(_layers(training), tuning)
    parts = {name: np.ascontiguousarray(x, np.float32) for name, x in vars(branches).items()}
    parts["layers"] = parts["layers"].astype(np.float16)
    save_atomically(folder / "branches.safetensors", save(parts, {"models": matching_key()}))
    return {"branch_photos": len(training[1])}


def _rendered(photos: Photos, prior: Prior, indices: np.ndarray, most: int) -> _Faces:
    """Those who have a profile come first."""
    people = photos["person"][indices]
    has_profile = np.isin(people, people[~np.isnan(photos["profile_points"][indices, 0, 0])])
    indices = indices[np.lexsort((people, ~has_profile))][:most]
    picks = [Pick(PhotoFile(Path(str(index)), photos.file(index))) for index in indices]
    picked, views = pick_faces(picks, None), pick_faces(picks, views_coder()).features.codes
    sources = adapted_sources(Scorer(prior), picked.features, views)
    return (
        sources[picked.usable],
        picked.turned[picked.usable],
        photos["person"][indices][picked.usable],
    )


def _layers(faces: _Faces) -> np.ndarray:
    sources, turned, people = faces
    spreads, layers = {"all": np.eye(CODE_SIZE)}, [np.eye(CODE_SIZE + 2, CODE_SIZE)]
    for name, source in list(zip(REPRESENTATIONS, SOURCES, strict=True))[1:]:
        vectors = sources[:, source]
        centres = np.array([vectors[side].sum(0) / (side.sum() + 20) for side in (~turned, turned)])
        own = {"frontal": ~turned, "profile": turned}.get(name, np.ones_like(turned))
        differences = _within_people((vectors - centres[turned.astype(int)])[own], people[own])
        scatter, count = differences.T @ differences, len(differences) - len(set(people[own]))
        scatter *= count * CODE_SIZE / max(np.trace(scatter), 1e-9)
        spreads[name] = (scatter + PARENT_PHOTOS * spreads[PARENTS[name]]) / (count + PARENT_PHOTOS)
        variances, directions = np.linalg.eigh(spreads[name])
        matrix = directions / np.sqrt(variances + RIDGE)
        layers.append(np.vstack([matrix, -centres @ matrix]))
    return np.array(layers)


def _within_people(vectors: np.ndarray, people: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), CODE_SIZE))
    np.add.at(sums, which, vectors)
    return vectors - (sums / counts[:, None])[which]


def _scaled(layers: np.ndarray, faces: _Faces) -> Branches:
    """Strangers get the same mean and the same high tail in every representation, and in their fusion."""
    sources, turned, people = faces
    count = len(REPRESENTATIONS)
    # Without enough turned faces to measure on, the photo's own score stands.
    branches = Branches(layers, np.tile([1.0, 0], (count, 1)), np.eye(count + 1)[0])
    posed = branches.posed(sources, turned)
    strangers, across = np.triu(people[:, None] != people), turned[:, None] | turned
    if (strangers & across).sum() < _FEWEST_PAIRS:
        return branches
    scores = branches.scores(posed, posed)
    scales = [
        _matching(each[pairs], scores[0][pairs])
        for name, each in zip(REPRESENTATIONS, scores, strict=True)
        for pairs in [strangers & ~np.isnan(each) & (across | (name == "frontal"))]
    ]
    weights = np.array([WEIGHTS.get(name, 0) for name in (*REPRESENTATIONS, "")], float)
    branches = replace(branches, scales=np.array(scales), weights=weights / weights.sum())
    pairs = strangers & across
    slope, offset = _matching(branches.fused(posed, posed)[pairs], scores[0][pairs])
    return replace(branches, weights=np.r_[slope * branches.weights[:-1], offset])


def _matching(scores: np.ndarray, wanted: np.ndarray) -> tuple[float, float]:
    if len(scores) < _FEWEST_PAIRS:
        return 1, 0
    slope = (np.quantile(wanted, 0.998) - wanted.mean()) / (
        np.quantile(scores, 0.998) - scores.mean()
    )
    return slope, wanted.mean() - slope * scores.mean()
