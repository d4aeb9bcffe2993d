"""Verification and identification measures over every pair of labelled faces, in bounded memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.matching.scoring import score_rows
from elapse.engine.progress import Progress, unwatched

BINS = 8192
_REPORTED_ODDS = (100, 1000)


@dataclass(frozen=True, eq=False)
class Roc:
    genuine: np.ndarray
    """How many same-person pairs fell in each score bin, from -1 to 1; `impostor` is the rest."""
    impostor: np.ndarray

    @property
    def genuine_pairs(self) -> int:
        return int(self.genuine.sum())

    @property
    def impostor_pairs(self) -> int:
        return int(self.impostor.sum())

    @cached_property
    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true accept rates, from the strictest threshold to the most lenient."""
        far, tar = (
            np.r_[0, np.cumsum(counts[::-1])] / counts.sum()
            for counts in (self.impostor, self.genuine)
        )
        return far, tar

    @property
    def decades(self) -> int:
        """How many powers of ten of the false accept rate the impostor pairs can show."""
        return max(1, int(np.ceil(np.log10(self.impostor_pairs))))

    def log_roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The curve for a logarithmic axis. It starts at the first false accept."""
        far, tar = self.roc
        return np.log10(far[far > 0]), tar[far > 0]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.roc[1], self.roc[0]))

    @property
    def eer(self) -> float:
        far, tar = self.roc
        return float(np.interp(1, far + tar, far))

    def tar_at(self, far: float) -> float | None:
        """None if there are too few impostor pairs to measure so small a rate."""
        return (
            float(self.roc[1][self.roc[0] <= far][-1]) if far * self.impostor_pairs >= 1 else None
        )

    def figures(self) -> list[tuple[str, str]]:
        """The measures as a person would want to read them."""
        found = ((odds, self.tar_at(1 / odds)) for odds in _REPORTED_ODDS)
        return [
            ("Same-person pairs", f"{self.genuine_pairs:,}"),
            ("Different-person pairs", f"{self.impostor_pairs:,}"),
            ("Area under the curve", f"{self.auc:.3f}"),
            ("Equal error rate", f"{self.eer:.1%}"),
            *(
                (f"True matches found at 1 in {odds:,}", f"{tar:.1%}")
                for odds, tar in found
                if tar is not None
            ),
        ]

    def measures(self) -> dict[str, object]:
        """The measures as a program would."""
        rates = {f"{1 / odds:g}": self.tar_at(1 / odds) for odds in _REPORTED_ODDS}
        return {
            key: getattr(self, key) for key in ("genuine_pairs", "impostor_pairs", "auc", "eer")
        } | {"tar_at_far": rates}


@dataclass(frozen=True, eq=False)
class Evaluation(Roc):
    probes: int
    """Faces whose person has another face."""
    first_ranked: int
    people: int

    @property
    def rank1(self) -> float:
        return self.first_ranked / self.probes

    def figures(self) -> list[tuple[str, str]]:
        low, high = wilson_interval(self.first_ranked, self.probes)
        first = f"{self.rank1:.1%} of {self.probes:,} (95% range {low:.0%} to {high:.0%})"
        return [
            ("People", f"{self.people:,}"),
            ("Right person ranked first", first),
            *super().figures(),
        ]

    def measures(self) -> dict[str, object]:
        return super().measures() | {
            "rank1": self.rank1,
            "probes": self.probes,
            "people": self.people,
        }


def score_counts(scores: np.ndarray) -> np.ndarray:
    return np.bincount(
        ((scores + 1) * (BINS / 2)).astype(np.intp).clip(0, BINS - 1), minlength=BINS
    )


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    z = 1.96
    middle, half = (
        successes + z * z / 2,
        z * np.sqrt(successes * (1 - successes / trials) + z * z / 4),
    )
    return (middle - half) / (trials + z * z), (middle + half) / (trials + z * z)


def evaluate_vectors(
    vectors: np.ndarray, labels: np.ndarray, progress: Progress = unwatched
) -> Evaluation:
    order = np.argsort(labels, kind="stable")
    vectors, people = vectors[order], np.unique(labels[order], return_inverse=True)[1]
    sizes = np.bincount(people)
    if len(sizes) < 2 or sizes.max() < 2:
        raise ElapseError(
            "Measuring accuracy needs at least two named people, one of them with two photos."
        )
    ends = np.cumsum(sizes)[people]
    pairs, genuine, first_ranked = np.zeros(BINS, int), np.zeros(BINS, int), 0
    for index, row in enumerate(score_rows(vectors, progress)):
        pairs += score_counts(row[index + 1 :])
        genuine += score_counts(row[index + 1 : ends[index]])
        row[index] = -np.inf
        first_ranked += int(people[row.argmax()] == people[index])
    return Evaluation(
        genuine, pairs - genuine, int((sizes[people] > 1).sum()), first_ranked, len(sizes)
    )
