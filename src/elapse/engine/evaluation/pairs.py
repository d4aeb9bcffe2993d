"""Verification by folds, as LFW, CACD-VS and CFP define it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elapse.engine.cases.importing.lists import listed_photo, read_table
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.curves import Roc, score_counts
from elapse.engine.progress import Progress, unwatched

PROTOCOL_FILE = "pairs.csv"
_SAME = {"1": True, "true": True, "0": False, "false": False}


@dataclass(frozen=True, eq=False)
class PairEvaluation(Roc):
    accuracy: float
    errors: list[str]
    """One for each pair that could not be scored. Such a pair counts as different people."""

    def figures(self) -> list[tuple[str, str]]:
        return [("Accuracy by folds", f"{self.accuracy:.1%}"), *super().figures()]

    def measures(self) -> dict[str, object]:
        return super().measures() | {
            "rank1": None,
            "accuracy": self.accuracy,
            "unscored_pairs": len(self.errors),
        }


def evaluate_pairs(table: Path, progress: Progress = unwatched) -> PairEvaluation:
    from elapse.engine.matching.comparing import compare  # Loads torch, which a case does not need.

    rows = read_table(table, ["fold", "a", "b", "same"])
    for row in rows:
        if row.problem or row.cells["same"].lower() not in _SAME:
            raise ElapseError(
                f"Row {row.number} of {table.name}: {row.problem or 'same must be 1 or 0.'}"
            )
    same, folds = (
        np.array([_SAME[row.cells["same"].lower()] for row in rows]),
        np.array([row.cells["fold"] for row in rows]),
    )
    if len(set(folds)) < 2 or len(set(same)) < 2:
        raise ElapseError(f"{table.name} needs at least two folds, and pairs of both kinds.")
    pairs = [
        (listed_photo(table, row.cells["a"]), listed_photo(table, row.cells["b"])) for row in rows
    ]
    results = compare(pairs, progress=progress)
    scores = np.array([result.likeness.score if result.likeness else -1 for result in results])
    errors = [result.error for result in results if result.error]
    return PairEvaluation(
        score_counts(scores[same]),
        score_counts(scores[~same]),
        fold_accuracy(scores, same, folds),
        errors,
    )


def fold_accuracy(scores: np.ndarray, same: np.ndarray, folds: np.ndarray) -> float:
    """Each fold is judged at the threshold that does best on the other folds."""
    accuracies = []
    for held_out in (folds == fold for fold in np.unique(folds)):
        order = np.argsort(scores[~held_out])
        gain = np.cumsum(np.where(same[~held_out][order], -1, 1))
        threshold = scores[~held_out][order][gain.argmax() :][:2].mean()
        accuracies.append(np.mean((scores[held_out] > threshold) == same[held_out]))
    return float(np.mean(accuracies))
