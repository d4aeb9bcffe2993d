"""The prepared photos, with the labels that the tasks derive from the teachers' output."""

from pathlib import Path

import numpy as np
from PIL import Image

from elapse.engine.faces import crops
from elapse.training.data import augmentation
from elapse.training.data.shards import Shards

CONFIDENT_SCORE = 0.7
PROFILES_FILE = "profiles.safetensors"


class Photos(Shards):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        main = self["faces"][:, 0]
        detected = main[:, 4:].reshape(-1, 5, 2)
        meshed = np.concatenate([*map(crops.key_points, self.meshes_by_shard())]).astype(np.float32)
        disagreement = np.linalg.norm(meshed - detected, axis=2).mean(1) / main[:, 2].clip(1)
        # How far the nose is from between the eyes, in eye distances: it grows with yaw.
        eyes = detected[:, 1] - detected[:, 0]
        nose = detected[:, 2] - detected[:, :2].mean(1)
        self.turn = np.abs((nose * eyes).sum(1)) / (eyes**2).sum(1).clip(1e-3)
        self.side_on = (self.turn > 0.55) | ~np.isnan(self["profile_points"][:, 0, 0])
        self.room = self["size"].min(1) / main[:, 2].clip(1)
        """The photo's shorter side, in face sizes."""
        self.has_face = main[:, 3] > CONFIDENT_SCORE
        # The mesh teacher fails on turned faces, and still says that they are faces.
        self.has_mesh = (
            self.has_face
            & (self["mesh_logit"] > 3)
            & (disagreement < 0.06)
            & (self.turn < 0.55)
            & np.isnan(self["profile_points"][:, 0, 0])
            & ~(np.abs(self["pan_tilt"]).max(1) > 30)
        )
        self.points = np.where(self.has_mesh[:, None, None], meshed, detected)
        if (folder.parent / "turned" / PROFILES_FILE).exists():
            self._use_fitted_profiles(Shards(folder.parent / "turned"))

    def _use_fitted_profiles(self, turned: Shards) -> None:
        """The detection teacher misplaces the points of a full profile, or misses it."""
        pointed = np.flatnonzero(~np.isnan(self["profile_points"][:, 0, 0]))
        meshes = np.array([*map(turned.mesh, np.flatnonzero(turned["set"] == "profiles").tolist())])
        for index, mesh in zip(pointed, meshes, strict=True):
            frame = crops.mesh_frame(mesh)
            centre = crops.mapped(frame, np.full(2, crops.SHAPE_SIZE / 2))
            size = crops.frame_scale(frame) * crops.SHAPE_SIZE / crops.SHAPE_MARGIN
            self["faces"][index] = 0
            self["faces"][index, 0, :4] = *centre, size, 1
        self.points[pointed], self.has_face[pointed] = crops.key_points(meshes), True

    def indices(self, split: str, condition: np.ndarray | bool = True) -> np.ndarray:
        return np.flatnonzero((self["split"] == split) & self.has_face & condition)

    def spread(self, count: int, condition: np.ndarray | bool = True) -> np.ndarray:
        """At most this many training photos, from all through the sets."""
        indices = self.indices("train", condition)
        return indices[:: len(indices) // count + 1]

    def identity_crop(
        self, index: int, rng: np.random.Generator | None = None, size: int = crops.IDENTITY_SIZE
    ) -> Image.Image:
        """The encoder's crop; with `rng`, jittered as much as our own key points will be."""
        points = self.points[index] if self["faces"][index, 0, 3] else crops.IDENTITY_POINTS
        frame = crops.aligned_frame(crops.IDENTITY_POINTS * size / crops.IDENTITY_SIZE, points)
        if rng:
            frame = augmentation.jittered(rng, frame, size, zoom=0.03, turn=2, shift=1.2)
            frame = augmentation.mirrored(frame, size) if rng.random() < 0.5 else frame
        return augmentation.cut(self.image(index), frame, size)


class Sampler:
    """Draws indices in proportion to their weights."""

    def __init__(self, indices: np.ndarray, weights: np.ndarray) -> None:
        self._indices, self._cumulative = indices, np.cumsum(weights, dtype=np.float64)

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        marks = rng.random(count) * self._cumulative[-1]
        return self._indices[np.searchsorted(self._cumulative, marks)]


def rarity(labels: np.ndarray, power: float) -> np.ndarray:
    """Weights that even out the labels: fully at a power of 1, not at all at 0."""
    _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    weights = counts[which] ** -float(power)
    return weights / weights.mean()
