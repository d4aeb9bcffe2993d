"""Adapting identity codes to age and to the gallery, with no identity labels.

Recognisers find all children alike, and all photos of one era or camera. Subtracting the mean code
of faces of similar age removes what such faces share, and leaves what tells them apart.
"""

from dataclasses import dataclass

import numpy as np

from elapse.engine.matching.features import Features

AGE_KERNEL = 0.25
AGE_GRID = np.linspace(0, np.log1p(100), 47, dtype=np.float32)
# The shipped mean counts for this many of the gallery's people.
PRIOR_PEOPLE = 6
# Faces this alike may be one person, and share one vote in the gallery's mean.
LOOKALIKE = 0.5
_SURVEYED = 3000


@dataclass(frozen=True, eq=False)
class Prior:
    means: np.ndarray
    """The training faces' mean code at each age on the grid."""
    whitening: np.ndarray

    @classmethod
    def blank(cls, size: int) -> "Prior":
        return cls(np.zeros((len(AGE_GRID), size), np.float32), np.eye(size, dtype=np.float32))


def age_weights(ages: np.ndarray) -> np.ndarray:
    """How much each face counts at each age on the grid."""
    return np.exp(-0.5 * ((AGE_GRID[:, None] - np.log1p(ages, dtype=np.float32)) / AGE_KERNEL) ** 2)


def at_ages(table: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """The table's row for each age, interpolated."""
    place = np.interp(np.log1p(ages), AGE_GRID, np.arange(len(AGE_GRID))).astype(np.float32)
    return (1 - np.abs(place[:, None] - np.arange(len(AGE_GRID), dtype=np.float32))).clip(0) @ table


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


class Scorer:
    """A score is the cosine between two adapted codes (multi-pose equation 6)."""

    def __init__(self, prior: Prior, gallery: Features | None = None) -> None:
        self.means, self.whitening = prior.means, prior.whitening
        self.adaptation = 0.0
        """How much of the mean comes from the gallery, from 0 to 1."""
        if gallery:
            sample = gallery[:: -(-len(gallery) // _SURVEYED)]
            vectors = self.vectors(sample)
            weights = age_weights(sample.ages) / (vectors @ vectors.T > LOOKALIKE).sum(
                1, dtype=np.float32
            )
            people = weights.sum(1, keepdims=True)
            offsets = sample.codes - at_ages(prior.means, sample.ages)
            self.means = prior.means + weights @ offsets / (people + PRIOR_PEOPLE)
            self.adaptation = float(at_ages(people / (people + PRIOR_PEOPLE), sample.ages).mean())

    def vectors(self, faces: Features) -> np.ndarray:
        return unit((faces.codes - at_ages(self.means, faces.ages)) @ self.whitening)


def pca_adapted(codes: np.ndarray) -> np.ndarray:
    """The multi-pose paper's adaptation: the directions that hold 95% of these codes' variance."""
    centred = codes - codes.mean(0, np.float32)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ directions[:, np.cumsum(variances) > 0.05 * variances.sum()])


def power_normalised(vectors: np.ndarray) -> np.ndarray:
    return unit(np.sign(vectors) * np.sqrt(np.abs(vectors)))
