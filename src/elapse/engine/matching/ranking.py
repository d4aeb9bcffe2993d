"""Ranking a gallery's people for a probe."""

from dataclasses import dataclass

import numpy as np

from elapse.engine.matching.calibration import shipped_calibration
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Scorer

# The bandwidth of the multi-pose paper's softmax fusion. The paper's 10 ranks worse on adapted scores.
BETA = 5


@dataclass(frozen=True, slots=True)
class Likeness:
    score: float
    false_match_rate: float
    rarer: bool
    """The true rate is below `false_match_rate`, the smallest that the calibration supports."""
    age_gap: float
    miss_rate: float
    """How often two photos of one person, this far apart in age, fail to reach 1 in 1,000."""


def fused(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Multi-pose equations 7 and 8, over all rows and each run of columns that begins at a start."""
    weights = np.exp(BETA * scores)
    return np.add.reduceat((weights * scores).sum(0), starts) / np.add.reduceat(
        weights.sum(0), starts
    )


class Ranker:
    def __init__(self, faces: Features, people: np.ndarray) -> None:
        """`people` says whose each face is, with each person's faces side by side."""
        self.faces = faces
        self.scorer = Scorer(shipped_calibration().prior, faces)
        self.vectors = self.scorer.vectors(faces)
        self.starts = np.flatnonzero(np.diff(people, prepend=-1))
        self._counts = np.diff(self.starts, append=len(people))

    def rank(self, probe: Features, top: int, allowed: np.ndarray) -> list[tuple[int, Likeness]]:
        """The best of the allowed people, each as the index of their likest face and a likeness."""
        people = np.flatnonzero(allowed)
        if not len(people):
            return []
        pair_scores = self.scorer.vectors(probe) @ self.vectors.T
        scores = fused(pair_scores, self.starts)
        if top < len(people):
            people = people[np.argpartition(-scores[people], top)[:top]]
        people = people[np.argsort(-scores[people], kind="stable")]
        counts = self._counts[people]
        starts = np.cumsum(counts) - counts
        faces = np.repeat(self.starts[people] - starts, counts) + np.arange(counts.sum())

        calibration, theirs = shipped_calibration(), self.faces[faces]
        rates, rarer = calibration.false_match_rates(
            np.repeat(scores[people], counts),
            probe.ages[:, None],
            theirs.ages,
            probe.hard[:, None] & theirs.hard,
            self.scorer.adaptation,
        )
        rates = np.add.reduceat(rates.mean(0), starts) / counts
        rarer = np.logical_and.reduceat(rarer.all(0), starts)
        likest = faces[
            np.lexsort((-pair_scores[:, faces].max(0), np.repeat(np.arange(len(people)), counts)))[
                starts
            ]
        ]
        ages = probe.ages[pair_scores[:, likest].argmax(0)], self.faces.ages[likest]
        columns = (
            scores[people],
            rates,
            rarer,
            np.abs(ages[0] - ages[1]),
            calibration.miss_rates(*ages),
        )
        return list(
            zip(
                likest.tolist(),
                map(Likeness, *(column.tolist() for column in columns)),
                strict=True,
            )
        )
