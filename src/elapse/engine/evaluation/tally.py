"""Counting scores as they come, a block or a list of pairs at a time."""

from dataclasses import dataclass, field

import numpy as np

from elapse.engine.evaluation.curves import BINS, Roc, score_bins
from elapse.engine.matching.calibration import AGE_BANDS, GAP_BANDS, age_band

GROUPS = 20
PAIRS_SHOWN = 6
YEARS_ON = 10
UNSCORED = -1.0
"""What a pair scores when a photo has no usable face, so that it counts as different people."""
_EXTREMES = {
    "Best true matches": (True, 1),
    "Worst true matches": (True, -1),
    "Likest strangers": (False, 1),
    "Least alike strangers": (False, -1),
}
Pair = tuple[float, int, int]


def _counts(rows: int) -> Roc:
    return Roc(np.zeros((rows, BINS), np.int64), np.zeros((rows, BINS), np.int64))


def _count(table: np.ndarray, rows: np.ndarray, bins: np.ndarray) -> None:
    flat = (rows * BINS + bins).ravel()
    table += np.bincount(flat, minlength=table.size)[: table.size].reshape(table.shape)


@dataclass
class Searches:
    """What each probe met. A rank is 0, and a mate's score minus infinity, if it has no mate."""

    ranks: list[np.ndarray] = field(default_factory=list)
    mates: list[np.ndarray] = field(default_factory=list)
    strangers: list[np.ndarray] = field(default_factory=list)
    years_on: list[np.ndarray] = field(default_factory=list)
    """For probes with a mate ten or more years older: whether that mate beat every stranger."""


class Tally:
    def __init__(self, people: np.ndarray, ages: np.ndarray) -> None:
        """Each item is a face or a template. Its person is a number from 0 up."""
        self._people, self._ages, self._bands = people, ages, age_band(ages)
        self.by_group, self.by_age = _counts(GROUPS), _counts(len(AGE_BANDS) + 1)
        self.by_gap = _counts(len(GAP_BANDS) + 1).genuine
        self.extremes: dict[str, list[Pair]] = {title: [] for title in _EXTREMES}
        self.searches = Searches()

    def add_pairs(self, a: np.ndarray, b: np.ndarray, scores: np.ndarray, same: np.ndarray) -> None:
        bins, alike = score_bins(scores), self._bands[a] == self._bands[b]
        for kind, chosen in (("genuine", same), ("impostor", ~same)):
            _count(getattr(self.by_group, kind), self._people[a[chosen]] % GROUPS, bins[chosen])
            _count(getattr(self.by_age, kind), self._bands[a[chosen & alike]], bins[chosen & alike])
        gaps = np.digitize(np.abs(self._ages[a] - self._ages[b])[same], GAP_BANDS)
        _count(self.by_gap, gaps, bins[same])
        for genuine in (True, False):
            self._note_extremes(genuine, *(each[same == genuine] for each in (a, b, scores)))

    def add_block(
        self, rows: np.ndarray, columns: np.ndarray, scores: np.ndarray, counted: bool = True
    ) -> None:
        """Each row searches the columns. Unless `counted`, its pairs are left to `add_pairs`."""
        same = self._people[rows, None] == self._people[columns]
        self._search(rows, columns, scores.copy(), same)
        if counted:
            self.add_pairs(
                np.repeat(rows, len(columns)),
                np.tile(columns, len(rows)),
                scores.ravel(),
                same.ravel(),
            )

    def add_rows(self, rows: slice, scores: np.ndarray) -> None:
        """Some items against all. Each searches all the others, and each pair is counted once."""
        everyone, start = np.arange(len(self._people)), rows.start
        same = self._people[rows, None] == self._people
        a, b = np.nonzero(same)
        a, b = a[a + start < b], b[a + start < b]
        self.add_pairs(a + start, b, scores[a, b], np.ones(len(a), bool))
        bins = score_bins(scores[:, start:])
        # What is not to be counted goes beyond the table's end.
        bins[same[:, start:]] = bins[np.tril_indices(len(bins))] = GROUPS * BINS
        _count(self.by_group.impostor, self._people[rows, None] % GROUPS, bins)
        for band in np.unique(self._bands[rows]):
            alike = bins[self._bands[rows] == band][:, self._bands[start:] == band]
            _count(self.by_age.impostor, band, alike)
        least = scores.argmin(1)
        strange = np.flatnonzero(~same[np.arange(len(least)), least])
        self._note_extremes(False, strange + start, least[strange], scores[strange, least[strange]])
        self._search(everyone[rows], everyone, scores, same)

    def _search(
        self, rows: np.ndarray, columns: np.ndarray, scores: np.ndarray, same: np.ndarray
    ) -> None:
        a, b = np.nonzero(same)
        mated, scores[a, b] = scores[a, b], -np.inf
        mated[rows[a] == columns[b]] = -np.inf
        mates, later = np.full((2, len(rows)), -np.inf)
        np.maximum.at(mates, a, mated)
        older = self._ages[columns[b]] - self._ages[rows[a]] >= YEARS_ON
        np.maximum.at(later, a[older], mated[older])
        likest = scores.argmax(1)
        strangers = scores[np.arange(len(rows)), likest]
        ranks = np.isfinite(mates).astype(int)
        for row in np.flatnonzero(ranks * (strangers >= mates)):
            ranks[row] += len(np.unique(self._people[columns[scores[row] >= mates[row]]]))
        self._note_extremes(False, rows, columns[likest], strangers)
        self.searches.ranks.append(ranks)
        self.searches.mates.append(mates)
        self.searches.strangers.append(strangers)
        self.searches.years_on.append((later > strangers)[np.isfinite(later)])

    def _note_extremes(
        self, genuine: bool, a: np.ndarray, b: np.ndarray, scores: np.ndarray
    ) -> None:
        scored = np.flatnonzero(scores > UNSCORED)
        for title, (kind, sign) in _EXTREMES.items():
            if kind == genuine and len(scored):
                count = min(len(scored), 2 * PAIRS_SHOWN)
                best = scored[np.argpartition(-sign * scores[scored], count - 1)[:count]]
                new = zip(scores[best].tolist(), a[best].tolist(), b[best].tolist(), strict=True)
                known = {frozenset(pair[1:]): pair for pair in (*self.extremes[title], *new)}
                self.extremes[title] = sorted(known.values(), reverse=sign > 0)[:PAIRS_SHOWN]
