"""Ranking a gallery's people for a probe."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from elapse.engine.matching.blocks import MANY
from elapse.engine.matching.calibration import Likeness
from elapse.engine.matching.features import Features
from elapse.engine.matching.recognisers.recogniser import Recogniser
from elapse.engine.matching.scoring import Scorer

# The bandwidth of the multi-pose paper's softmax fusion. The paper's 10 ranks worse on adapted scores.
BETA = 5
SHORT_LIST = 30
"""How many people, and at most twice as many faces, a search re-ranks."""
_SPARE = 100
Rescorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes some of the gallery's faces and the probe's scores against them, and gives better scores."""


def fused(scores: np.ndarray, starts: np.ndarray, beta: float = BETA) -> np.ndarray:
    """Multi-pose equations 7 and 8, over all rows and each run of columns that begins at a start."""
    if scores.size == len(starts):
        return scores[0]
    weights = np.exp(beta * scores)
    return np.add.reduceat((weights * scores).sum(0), starts) / np.add.reduceat(
        weights.sum(0), starts
    )


def runs(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the indices in these runs, one run after another, and where each run now starts."""
    new_starts = np.cumsum(counts) - counts
    return np.repeat(starts - new_starts, counts) + np.arange(counts.sum()), new_starts


class Ranker:
    def __init__(self, recogniser: Recogniser, faces: Features, people: np.ndarray) -> None:
        """`people` says whose each face is, with each person's faces side by side."""
        self.faces, self.calibration = faces, recogniser.calibration
        self.scorer = Scorer(recogniser.prior, faces)
        self.starts = np.flatnonzero(np.diff(people, prepend=-1))
        self._counts = np.diff(self.starts, append=len(people))
        self._index = None
        if len(faces) > MANY:
            from elapse.engine.matching.index import Index

            self._index = Index(self.scorer, faces)

    @cached_property
    def vectors(self) -> np.ndarray:
        return self.scorer.vectors(self.faces)

    def rank(
        self, probe: Features, top: int, allowed: np.ndarray, rescore: Rescorer | None = None
    ) -> list[tuple[int, Likeness]]:
        """The best of the allowed people, each as the index of their likest face and a likeness."""
        if not allowed.any():
            return []
        vectors = self.scorer.vectors(probe)
        people = self._contenders(vectors, max(top, SHORT_LIST) + _SPARE, allowed)
        counts = self._counts[people]
        faces, starts = runs(self.starts[people], counts)
        theirs, owners = self.faces[faces], np.repeat(np.arange(len(people)), counts)
        pairs = vectors @ (self.scorer.vectors(theirs) if self._index else self.vectors[faces]).T
        if rescore:
            listed = np.isin(owners, np.argsort(-fused(pairs, starts), kind="stable")[:SHORT_LIST])
            best = np.argsort(-np.where(listed, pairs.max(0), -np.inf), kind="stable")
            best = best[: min(listed.sum(), 2 * SHORT_LIST)]
            pairs[:, best] = rescore(faces[best], pairs[:, best])
        scores = fused(pairs, starts)
        likest = np.lexsort((-pairs.max(0), owners))[starts]
        ages = probe.ages[pairs[:, likest].argmax(0)], theirs.ages[likest]
        rates = misses = np.full(len(people), None)
        rarer = np.zeros(len(people), bool)
        if self.calibration:
            rates, rarer = self.calibration.false_match_rates(
                scores[owners],
                probe.ages[:, None],
                theirs.ages,
                probe.hard[:, None] & theirs.hard,
                self.scorer.adaptation,
            )
            rates = np.add.reduceat(rates.mean(0), starts) / counts
            rarer = np.logical_and.reduceat(rarer.all(0), starts)
            misses = self.calibration.miss_rates(*ages)
        order = np.argsort(-scores, kind="stable")[:top]
        columns = (scores, rates, rarer, np.abs(ages[0] - ages[1]), misses)
        likenesses = map(Likeness, *(column[order].tolist() for column in columns))
        return list(zip(faces[likest[order]].tolist(), likenesses, strict=True))

    def _contenders(self, vectors: np.ndarray, count: int, allowed: np.ndarray) -> np.ndarray:
        if np.count_nonzero(allowed) <= count:
            return np.flatnonzero(allowed)
        pairs = self._index.scores(vectors) if self._index else vectors @ self.vectors.T
        scores = fused(pairs, self.starts)
        if not allowed.all():
            scores[~allowed] = -np.inf
        return np.sort(np.argpartition(scores, -count)[-count:])
