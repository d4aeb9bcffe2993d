"""What an evaluation found, for people and for programs."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from elapse.engine.evaluation import curves
from elapse.engine.evaluation.curves import THRESHOLDS, Roc, accepted, score_counts
from elapse.engine.evaluation.tally import YEARS_ON, Tally
from elapse.engine.matching.calibration import AGE_BANDS, GAP_BANDS
from elapse.engine.matching.wording import as_odds

FARS, TARS, RANKS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5), (0.85, 0.95), (1, 5, 10)
BREAKDOWN_COLUMNS = ("", "True pairs", "Found", "Stranger pairs", "Matched")
Portraits = Callable[[Sequence[int]], list[tuple[bytes, str]]]
"""Gives a thumbnail and a label for each of these items."""


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    value: float
    interval: tuple[float, float] | None
    count: int

    @property
    def range_text(self) -> str:
        return "{} to {}".format(*map(share, self.interval)) if self.interval else ""


def share(rate: float) -> str:
    nearest_end = min(rate, 1 - rate)
    return f"{rate:.{3 if 1e-9 < nearest_end < 5e-4 else 2 if 1e-9 < nearest_end < 5e-3 else 1}%}"


def odds(rate: float) -> str:
    return as_odds(rate) if 0 < rate <= 0.2 else f"{rate:.0%}"


@dataclass(frozen=True, eq=False)
class Evaluation:
    title: str
    tally: Tally
    portraits: Portraits
    people: int | None = None
    fold_accuracies: Sequence[float] = ()
    unscored_pairs: int = 0
    failures: Sequence[str] = ()
    """A message for each photo that could not be used."""

    @cached_property
    def roc(self) -> Roc:
        return Roc(self.tally.by_group.genuine.sum(0), self.tally.by_group.impostor.sum(0))

    @cached_property
    def ranks(self) -> np.ndarray:
        """Of the right person, for each probe whose person is in the gallery."""
        ranks = _joined(self.tally.searches.ranks)
        return ranks[ranks > 0]

    @cached_property
    def open_set(self) -> Roc:
        """Right people ranked first, against the best stranger of each search: its false alarm."""
        searches = self.tally.searches
        ranks, mates, strangers = map(_joined, (searches.ranks, searches.mates, searches.strangers))
        found = np.where(ranks == 1, mates, -1)[ranks > 0]
        return Roc(score_counts(found), score_counts(strangers))

    @cached_property
    def measured(self) -> list[Measure]:
        return [*self._by_folds(), *self._identification(), *self._verification()]

    @property
    def usual_step(self) -> int:
        """The threshold at 1 stranger in 1,000, or as near as the pairs allow."""
        return self.roc.step_at(max(1e-3, 1 / self.roc.impostor_pairs))

    def counts(self) -> list[tuple[str, str]]:
        counts = {
            "People": self.people,
            "Searches": len(self.ranks),
            "Same-person pairs": self.roc.genuine_pairs,
            "Different-person pairs": self.roc.impostor_pairs,
            "Pairs with no face, counted as different": self.unscored_pairs,
        }
        return [(title, f"{count:,}") for title, count in counts.items() if count]

    def figures(self) -> list[tuple[str, str, str]]:
        """The measures as a person would want to read them, each with its 95% range."""
        measures = [(x.title, share(x.value), x.range_text) for x in self.measured]
        return [(*count, "") for count in self.counts()] + measures

    def at_threshold(self, step: int) -> str:
        far, tar = (rates[step] for rates in self.roc.rates)
        strangers = f"{odds(far)} pairs of strangers" if far else "no pair of strangers"
        return (
            f"At a score of {THRESHOLDS[step]:.3f} or more, {tar:.1%} of true pairs match, "
            f"and {strangers}."
        )

    def breakdown(self, step: int) -> list[tuple[str, int, float | None, int, float | None]]:
        """Under `BREAKDOWN_COLUMNS`, at one threshold."""

        def cells(counts: np.ndarray) -> tuple[int, float | None]:
            return int(counts.sum()), float(accepted(counts)[step]) if counts.any() else None

        by_age, by_gap = self.tally.by_age, self.tally.by_gap
        rows = [
            (f"Both aged {span}", *cells(genuine), *cells(impostor))
            for span, genuine, impostor in zip(
                _spans(AGE_BANDS), by_age.genuine, by_age.impostor, strict=True
            )
        ] + [
            (f"Years apart: {span}", *cells(genuine), 0, None)
            for span, genuine in zip(_spans(GAP_BANDS), by_gap, strict=True)
        ]
        return [row for row in rows if row[1] or row[3]]

    def breakdown_text(self, step: int) -> list[tuple[str, ...]]:
        def cells(count: int, rate: float | None) -> tuple[str, str]:
            return ("", "") if rate is None else (f"{count:,}", share(rate))

        return [(row[0], *cells(*row[1:3]), *cells(*row[3:])) for row in self.breakdown(step)]

    def measures(self) -> dict[str, Any]:
        """The measures as a program would want them."""
        values = {measure.key: measure.value for measure in self.measured}

        def family(name: str, levels: Sequence[float]) -> dict[str, float | None]:
            return {f"{level:g}": values.get(f"{name} {level:g}") for level in levels}

        keys = ("group", "genuine_pairs", "tar", "impostor_pairs", "far")
        return {
            "genuine_pairs": self.roc.genuine_pairs,
            "impostor_pairs": self.roc.impostor_pairs,
            **{key: values.get(key) for key in ("auc", "eer", "rank1_ten_years_on", "accuracy")},
            "rank1": values.get("rank 1"),
            "rank": family("rank", RANKS),
            "tar_at_far": family("tar_at_far", FARS),
            "far_at_tar": family("far_at_tar", TARS),
            "found_at_false_alarm": family("found_at_false_alarm", FARS[:2]),
            "intervals": {measure.key: measure.interval for measure in self.measured},
            "fold_accuracies": self.fold_accuracies,
            "threshold": THRESHOLDS[self.usual_step],
            "breakdown": [dict(zip(keys, x, strict=True)) for x in self.breakdown(self.usual_step)],
            "protocol": self.title,
            "probes": len(self.ranks),
            "people": self.people,
            "unscored_pairs": self.unscored_pairs,
        }

    def _by_folds(self) -> list[Measure]:
        if not (folds := list(self.fold_accuracies)):
            return []
        interval = curves.mean_interval(folds)
        return [
            Measure("accuracy", "Accuracy by folds", float(np.mean(folds)), interval, len(folds))
        ]

    def _identification(self) -> list[Measure]:
        def counted(key: str, title: str, hits: np.ndarray) -> list[Measure]:
            interval = len(hits) and curves.wilson_interval(int(hits.sum()), len(hits))
            return (
                [Measure(key, title, float(hits.mean()), interval, len(hits))] if interval else []
            )

        found = []
        for rank in RANKS:
            place = "first" if rank == 1 else f"in the first {rank}"
            found += counted(f"rank {rank}", f"Right person {place}", self.ranks <= rank)
        title = f"Right person first, {YEARS_ON} years on"
        found += counted("rank1_ten_years_on", title, _joined(self.tally.searches.years_on))
        for rate in filter(self.open_set.supports, FARS[:2]):
            hits = np.arange(len(self.ranks)) < round(self.open_set.tar_at(rate) * len(self.ranks))
            title = f"Found first, at {odds(rate)} false alarms"
            found += counted(f"found_at_false_alarm {rate:g}", title, hits)
        return found

    def _verification(self) -> list[Measure]:
        measures: list[tuple[str, str, Callable[[Roc], float]]] = [
            ("auc", "Area under the curve", lambda roc: roc.auc),
            ("eer", "Equal error rate", lambda roc: roc.eer),
        ]
        for far in filter(self.roc.supports, FARS):
            title = f"True pairs found at {odds(far)}"
            measures.append((f"tar_at_far {far:g}", title, partial(Roc.tar_at, far=far)))
        for tar in TARS:
            title = f"Strangers matched, to find {tar:.0%}"
            measures.append((f"far_at_tar {tar:g}", title, partial(Roc.far_at, tar=tar)))
        parts, pairs = self.tally.by_group, self.roc.genuine_pairs + self.roc.impostor_pairs
        return [
            Measure(key, title, measure(self.roc), curves.jackknife_interval(parts, measure), pairs)
            for key, title, measure in measures
        ]


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return np.concatenate(parts) if parts else np.zeros(0)


def _spans(edges: Sequence[int]) -> list[str]:
    inner = [f"{low} to {high - 1}" for low, high in itertools.pairwise((0, *edges))]
    return [*inner, f"{edges[-1]} or more"]
