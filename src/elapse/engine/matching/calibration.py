"""From a score to error rates, by the tables that calibrating measured."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from elapse.engine.matching.scoring import Prior
from elapse.engine.saving import save_atomically

AGE_BANDS = (4, 8, 13, 20, 35, 55)
GAP_BANDS = (3, 6, 10, 20)
CHILD = 8
RATES = np.array([0.999, 0.9, 0.5, 0.2, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5])
MISS_AT = 1e-3
_TABLES = ("thresholds", "floors", "misses")


def age_band(ages: np.ndarray) -> np.ndarray:
    return np.digitize(ages, AGE_BANDS)


def gap_cell(first_ages: np.ndarray, second_ages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether the younger face is a small child's, and the band of the gap."""
    young = np.minimum(first_ages, second_ages) < CHILD
    return young.astype(int), np.digitize(np.abs(first_ages - second_ages), GAP_BANDS)


@dataclass(frozen=True, slots=True)
class Likeness:
    score: float
    false_match_rate: float | None
    """None, as is the miss rate, for a recogniser that is not calibrated."""
    rarer: bool
    """The true rate is below `false_match_rate`, the smallest that the calibration supports."""
    age_gap: float
    miss_rate: float | None
    """How often two photos of one person, this far apart in age, fail to reach 1 in 1,000."""


@dataclass(frozen=True, eq=False)
class Calibration:
    prior: Prior
    thresholds: np.ndarray
    """The score at each of `RATES`: by without or with a gallery, both faces hard, and two age bands."""
    floors: np.ndarray
    """The smallest rate that the pairs support: by both faces hard, and two age bands."""
    misses: np.ndarray
    """By `gap_cell`."""

    def false_match_rates(
        self,
        scores: np.ndarray,
        first_ages: np.ndarray,
        second_ages: np.ndarray,
        hard: np.ndarray,
        adaptation: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each score's rate, and whether the truth is rarer still. The arrays broadcast."""
        cell = hard.astype(int), age_band(first_ages), age_band(second_ages)
        steps = ((1 - adaptation) * self.thresholds[0] + adaptation * self.thresholds[1])[cell]
        # Between thresholds, the rate's logarithm falls in a straight line.
        passed = ((scores[..., None] - steps[..., :-1]) / np.diff(steps)).clip(0, 1)
        rates = np.exp(passed @ np.diff(np.log(RATES))) * RATES[0]
        floors = self.floors[cell]
        return np.maximum(rates, floors), rates <= floors * 1.001

    def miss_rates(self, first_ages: np.ndarray, second_ages: np.ndarray) -> np.ndarray:
        return self.misses[gap_cell(first_ages, second_ages)]

    def save(self, path: Path, key: str) -> None:
        """`key` names the models that it was measured with."""
        prior = {name: np.ascontiguousarray(x, np.float32) for name, x in vars(self.prior).items()}
        tables = {name: np.ascontiguousarray(getattr(self, name), float) for name in _TABLES}
        save_atomically(path, save(prior | tables, {"models": key}))

    @classmethod
    def load(cls, path: Path, key: str) -> "Calibration | None":
        """None unless the file is there, and was measured with these models."""
        if not path.is_file():
            return None
        with safe_open(path, "numpy") as file:
            prior = Prior(file.get_tensor("means"), file.get_tensor("whitening"))
            current = file.metadata()["models"] == key
            return cls(prior, *map(file.get_tensor, _TABLES)) if current else None
