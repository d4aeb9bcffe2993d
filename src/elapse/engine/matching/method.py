"""Scoring a fixed set of faces against each other, by the defaults or by the papers' alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.matching.features import Features
from elapse.engine.matching.poses import branches
from elapse.engine.matching.ranking import BETA
from elapse.engine.matching.recognisers.recogniser import Recogniser
from elapse.engine.matching.scoring import Scorer, pca_adapted, power_normalised, unit
from elapse.engine.photos.files import Pick
from elapse.engine.progress import Progress

if TYPE_CHECKING:
    from elapse.engine.matching.picking import Picked


@dataclass(frozen=True)
class Method:
    recogniser: Recogniser
    adaptation: str = ""
    """`gallery`, `age`, `pca` or `none`. If empty, whoever scores chooses."""
    power: bool = False
    beta: float = BETA
    views: str = ""
    """`fused`, or a name in `branches.TUPLES`. If empty, as `fused` wherever that is affordable."""

    def __post_init__(self) -> None:
        if self.views not in ("", "all") and not self.has_branches:
            raise ElapseError("Pose branches go only with the AIM recogniser's own adaptation.")

    @property
    def has_branches(self) -> bool:
        return not (self.recogniser.coder or self.power or self.adaptation in ("pca", "none"))


class Matcher:
    def __init__(self, method: Method, faces: Features, gallery: Features | None = None) -> None:
        """`gallery` is what the adaptation learns from, if not `faces` themselves."""
        self.method, self._faces = method, faces
        gallery = faces if gallery is None else gallery
        self._scorer = Scorer(
            method.recogniser.prior, None if method.adaptation == "age" else gallery
        )
        if method.adaptation == "pca":
            vectors = pca_adapted(faces.codes)
        elif method.adaptation == "none":
            vectors = unit(faces.codes.astype(np.float32))
        else:
            vectors = self._scorer.vectors(faces)
        self.vectors = power_normalised(vectors) if method.power else vectors
        self.posed: branches.Posed | None = None

    def add_views(
        self, picks: Sequence[Pick], picked: "Picked", needed: np.ndarray, progress: Progress
    ) -> None:
        """Render the `needed` faces, or all if the method compares nothing else."""
        if self.method.views == "all" or not self.method.has_branches:
            return
        wanted = picked.usable
        if self.method.views not in branches.TUPLES:
            wanted &= np.isin(np.arange(len(picks)), needed)
        if not wanted.any():
            return
        from elapse.engine.matching.picking import pick_faces

        coder = branches.views_coder()
        views = np.zeros((len(picks), *coder.shape), np.float16)
        rendered = [picks[index] for index in np.flatnonzero(wanted).tolist()]
        views[wanted] = pick_faces(rendered, coder, progress).features.codes
        self.use_views(views, picked.turned)

    def use_views(self, views: np.ndarray, turned: np.ndarray) -> None:
        sources = branches.adapted_sources(self._scorer, self._faces, views)
        self.posed = branches.shipped_branches().posed(sources, turned)

    def scores(self, rows: np.ndarray | slice, columns: np.ndarray | slice) -> np.ndarray:
        if not self.posed:
            return self.vectors[rows] @ self.vectors[columns].T
        fusion, sides = branches.shipped_branches(), (self.posed[rows], self.posed[columns])
        if names := branches.TUPLES.get(self.method.views):
            return fusion.fused_as_published(*sides, names)
        return fusion.fused(*sides)
