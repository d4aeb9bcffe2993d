"""The pose branches on the encoder's shared trunk, and their scores (multi-pose equations 4 to 7)."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from safetensors import safe_open

from elapse.engine.errors import ElapseError
from elapse.engine.faces.face import Face
from elapse.engine.matching.coder import Coder
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Scorer, unit
from elapse.engine.networks.records import CODE_SIZE, matching_key, model_file

if TYPE_CHECKING:
    from elapse.engine.photos.decoding import Decoded

VIEW_YAWS = (0, 45, 75)
REPRESENTATIONS = ("all", "mirrored", "frontal", "profile", "yaw0", "yaw45", "yaw75")
SOURCES = (0, 1, 1, 1, 2, 3, 4)
"""What each representation reads: the photo, the photo with its mirror image, or one of its views."""
TITLES = ("photo", "with its mirror", "frontal", "profile", "at 0°", "at 45°", "at 75°")
TUPLES = {
    "quadruple": ("frontal", "profile", "yaw0", "yaw45"),
    "quintuple": ("frontal", "profile", "yaw0", "yaw45", "yaw75"),
} | {name: (name,) for name in REPRESENTATIONS}
PAPER_BETA = 10


def views_coder() -> Coder:
    def code(photo: "Decoded", face: Face) -> np.ndarray:
        from elapse.engine.matching.poses.views import view_codes  # Loads torch and Open3D.

        return view_codes(photo, face)

    return Coder("views", matching_key(), (1 + len(VIEW_YAWS), CODE_SIZE), code)


@dataclass(frozen=True, eq=False)
class Posed:
    vectors: np.ndarray
    """For each face, a vector in each representation."""
    turned: np.ndarray

    def __getitem__(self, which: np.ndarray | slice) -> "Posed":
        return Posed(self.vectors[which], self.turned[which])


def adapted_sources(scorer: Scorer, faces: Features, views: np.ndarray) -> np.ndarray:
    """For each face, the adapted vector of its photo and then of each view."""
    codes = [faces.codes, *views.swapaxes(0, 1)]
    return np.stack([scorer.vectors(replace(faces, codes=each)) for each in codes], 1)


@dataclass(frozen=True, eq=False)
class Branches:
    layers: np.ndarray
    """For each representation, a matrix, then a row of offsets for frontal and for turned faces."""
    scales: np.ndarray
    """The slope and offset that put each representation's scores on the photo's scale."""
    weights: np.ndarray
    """Of each representation in the default fusion, and last an offset."""

    def posed(self, sources: np.ndarray, turned: np.ndarray) -> Posed:
        vectors = sources[:, SOURCES].swapaxes(0, 1) @ self.layers[:, :CODE_SIZE]
        vectors += self.layers[:, CODE_SIZE + turned.astype(int)]
        return Posed(unit(vectors).swapaxes(0, 1), turned)

    def scores(self, a: Posed, b: Posed) -> np.ndarray:
        """By representation, a and b. Only like is compared with like: the rest are NaN."""
        scores = a.vectors.swapaxes(0, 1) @ b.vectors.transpose(1, 2, 0)
        scores = scores * self.scales[:, :1, None] + self.scales[:, 1:, None]
        scores[REPRESENTATIONS.index("frontal"), a.turned[:, None] | b.turned] = np.nan
        scores[REPRESENTATIONS.index("profile"), ~(a.turned[:, None] & b.turned)] = np.nan
        return scores

    def fused(self, a: Posed, b: Posed) -> np.ndarray:
        """The default. Views add nothing between two frontal faces, which keep the photo's score."""
        scores = self.scores(a, b)
        mixed = np.tensordot(self.weights[:-1], np.nan_to_num(scores), 1) + self.weights[-1]
        return np.where(a.turned[:, None] | b.turned, mixed.clip(-1, 1), scores[0])

    def fused_as_published(self, a: Posed, b: Posed, names: tuple[str, ...]) -> np.ndarray:
        """Equations 5 and 7. A pair that none of these representations can compare scores -1."""
        scores = self.scores(a, b)[[*map(REPRESENTATIONS.index, names)]]
        scores = np.nan_to_num(scores, nan=-1)
        weights = np.exp(PAPER_BETA * scores)
        return (weights * scores).sum(0) / weights.sum(0)


def shipped_branches() -> Branches:
    return _branches_for(matching_key())


@cache
def _branches_for(key: str) -> Branches:
    with safe_open(model_file("branches"), "numpy") as file:
        if file.metadata()["models"] != key:
            raise ElapseError(
                "The pose branches are for other models. Run `elapse train calibrate`."
            )
        parts = (file.get_tensor(name) for name in ("layers", "scales", "weights"))
        return Branches(*(part.astype(np.float32) for part in parts))
