"""What each plot of an evaluation shows. The window and the exported pictures both draw from this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.evaluation.curves import BINS, THRESHOLDS, Roc
from elapse.engine.evaluation.results import Evaluation

_HISTOGRAM_BINS = 128
_LAST_RANK = 50
BLUE, ORANGE = "#3b82e0", "#e0782b"


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: np.ndarray
    y: np.ndarray
    """In percent."""
    colour: str = BLUE


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    ticks: list[tuple[float, str]]
    """The first and last are the ends of the axis."""
    series: list[Series]
    table: Sequence[tuple[object, ...]]
    """The numbers behind it, under a heading row."""
    top: float = 100
    steps: np.ndarray | None = None
    """Where each of `THRESHOLDS` falls along x, if a threshold can be set on this chart."""

    def step_near(self, x: float) -> int:
        """Of thresholds that fall at one place, the most lenient."""
        assert self.steps is not None
        return BINS - int(np.abs(self.steps[::-1] - x).argmin())


def charts(evaluation: Evaluation) -> dict[str, Chart]:
    """By the stem of the file that each is exported to."""
    labels = "Strangers falsely matched", "True pairs found (%)"
    found = {"roc": _curve("ROC", evaluation.roc, labels, ("far", "tar"), True)}
    if len(evaluation.ranks):
        labels = "Searches for an absent person that raise an alarm", "Right person found first (%)"
        found["cmc"] = _ranks(evaluation.ranks)
        found["open-set"] = _curve(
            "Open set", evaluation.open_set, labels, ("false_alarms", "found"), False
        )
    return found | {"scores": _histograms(evaluation.roc)}


def _curve(
    title: str, roc: Roc, labels: tuple[str, str], columns: tuple[str, str], settable: bool
) -> Chart:
    far, tar = roc.rates
    if not settable:
        # Below every score lie the searches whose right person was not first.
        tar = np.r_[tar[:-1], tar[-2]]
    decades = max(1, int(np.ceil(np.log10(roc.impostor_pairs))))
    ticks = [(-d, f"1 in {_short(10**d)}" if d else "all") for d in range(decades, -1, -1)]
    x = np.log10(far.clip(10.0**-decades))
    changed = np.flatnonzero(np.diff(far, prepend=0) + np.diff(tar, prepend=0))
    table = zip(THRESHOLDS[changed].round(5), far[changed], tar[changed], strict=True)
    shown = changed[far[changed] > 0]
    series = [Series("", x[shown], 100 * tar[shown])]
    return Chart(
        title,
        *labels,
        [*ticks],
        series,
        [("threshold", *columns), *table],
        100,
        x if settable else None,
    )


def _short(number: int) -> str:
    return f"{number // 10**6:,} M" if number >= 10**6 else f"{number:,}"


def _ranks(ranks: np.ndarray) -> Chart:
    last = int(np.clip(10 * np.ceil(ranks.max() / 10), 10, _LAST_RANK))
    x = np.arange(1, last + 1)
    shares = (ranks <= x[:, None]).mean(1)
    ticks = [(float(rank), str(rank)) for rank in (1, *range(5, last + 1, 5))]
    table = [("rank", "found"), *zip(x, shares, strict=True)]
    labels = "People looked at", "Right person among them (%)"
    return Chart("Ranks (CMC)", *labels, ticks, [Series("", x, 100 * shares)], table)


def _histograms(roc: Roc) -> Chart:
    genuine, impostor = (x.reshape(_HISTOGRAM_BINS, -1).sum(1) for x in (roc.genuine, roc.impostor))
    edges = np.linspace(-1, 1, _HISTOGRAM_BINS + 1)
    # The lowest bin holds the pairs that had no score.
    low = min(np.floor(5 * edges[1:-1][(genuine + impostor)[1:] > 0].min(initial=0)) / 5, -0.2)
    shown = np.flatnonzero(edges[:-1] >= low)
    x = np.column_stack([edges[shown], edges[shown + 1]]).ravel()
    series = [
        Series(name, x, np.repeat(100 * counts[shown] / counts.sum(), 2), colour)
        for name, counts, colour in (
            ("Strangers", impostor, ORANGE),
            ("Same person", genuine, BLUE),
        )
    ]
    ticks = [(tick, f"{tick:.1f}") for tick in (np.arange(round(5 * low), 6) / 5).tolist()]
    table = [("from_score", "genuine", "impostor"), *zip(edges, genuine, impostor, strict=False)]
    top = 5 * np.ceil(max(1, *(line.y.max() for line in series)) / 5)
    return Chart("Scores", "Score", "Share of pairs (%)", ticks, series, table, top, THRESHOLDS)
