"""A ROC curve, held as counts of scores so that any number of pairs fits in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

BINS = 8192
THRESHOLDS = np.linspace(1, -1, BINS + 1)
"""What each of a curve's rates is measured at, from the strictest to the most lenient."""
_Z = 1.96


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
    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true accept rates at each of `THRESHOLDS`."""
        return accepted(self.impostor), accepted(self.genuine)

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.rates[1], self.rates[0]))

    @property
    def eer(self) -> float:
        far, tar = self.rates
        return float(np.interp(1, far + tar, far))

    def step_at(self, far: float) -> int:
        """The most lenient of `THRESHOLDS` that accepts no more strangers than this."""
        return int(np.searchsorted(self.rates[0], far, "right")) - 1

    def tar_at(self, far: float) -> float:
        return float(self.rates[1][self.step_at(far)])

    def far_at(self, tar: float) -> float:
        return float(self.rates[0][np.searchsorted(self.rates[1], tar).clip(max=BINS)])

    def supports(self, far: float) -> bool:
        """Whether there are enough strangers to measure so small a rate."""
        return far * self.impostor_pairs >= 1


def accepted(counts: np.ndarray) -> np.ndarray:
    return np.r_[0, np.cumsum(counts[::-1])] / max(1, counts.sum())


def score_bins(scores: np.ndarray) -> np.ndarray:
    return ((scores + 1) * (BINS / 2)).clip(0, BINS - 1).astype(np.intp)


def score_counts(scores: np.ndarray) -> np.ndarray:
    return np.bincount(score_bins(scores).ravel(), minlength=BINS)


def jackknife_interval(parts: Roc, measure: Callable[[Roc], float]) -> tuple[float, float] | None:
    """A 95% range, from leaving out each group of people in turn.

    `parts` has a row of counts for each group. One person's pairs rise and fall together, so a
    range that took the pairs for independent would be far too narrow.
    """
    whole = Roc(parts.genuine.sum(0), parts.impostor.sum(0))
    rest = [
        Roc(whole.genuine - genuine, whole.impostor - impostor)
        for genuine, impostor in zip(parts.genuine, parts.impostor, strict=True)
        if genuine.any() or impostor.any()
    ]
    values = [measure(roc) for roc in rest if roc.genuine_pairs and roc.impostor_pairs]
    if len(values) < 3 or not np.ptp(values):
        return None
    half = _t(len(values)) * np.sqrt((len(values) - 1) * np.var(values))
    return max(0.0, measure(whole) - half), min(1.0, measure(whole) + half)


def mean_interval(values: list[float]) -> tuple[float, float]:
    half = _t(len(values)) * np.std(values, ddof=1) / np.sqrt(len(values))
    return max(0.0, np.mean(values) - half), min(1.0, np.mean(values) + half)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    middle = successes + _Z**2 / 2
    half = _Z * np.sqrt(successes * (1 - successes / trials) + _Z**2 / 4)
    return (middle - half) / (trials + _Z**2), (middle + half) / (trials + _Z**2)


def _t(count: int) -> float:
    """Student's t for a 95% range from this many values, to within 2%."""
    return {2: 12.71, 3: 4.3, 4: 3.18}.get(count, _Z + 2.4 / (count - 1) + 3.4 / (count - 1) ** 2)
