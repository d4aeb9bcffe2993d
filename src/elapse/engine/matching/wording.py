"""Error rates in plain words, the same in the window, the command and the report."""

from collections.abc import Sequence

import numpy as np

from elapse.engine.matching.calibration import Likeness

# A candidate stands out if fewer strangers than this are expected to score as high.
STANDS_OUT = 0.1
_FEWEST_STRANGERS = 0.01
RELATIVES = "Relatives, and young siblings most of all, score high without being the same person."
ADVICE = f"A result is a lead to examine, and a low score excludes nobody. {RELATIVES}"
UNCALIBRATED = "This recogniser is not calibrated, so its scores come with no error rate."
COLUMNS = ("Score", "Strangers scoring as high", "True matches missed")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def cells(likeness: Likeness) -> list[str]:
    """What goes under `COLUMNS`."""
    missed = "" if likeness.miss_rate is None else f"{likeness.miss_rate:.0%} {_apart(likeness)}"
    return [f"{likeness.score:z.3f}", one_in(likeness), missed]


def one_in(likeness: Likeness) -> str:
    if likeness.false_match_rate is None:
        return "not calibrated"
    if likeness.false_match_rate > 0.5:
        return "more than 1 in 2"
    return "rarer than " * likeness.rarer + as_odds(likeness.false_match_rate)


def as_odds(rate: float) -> str:
    return f"1 in {float(f'{1 / rate:.2g}'):,.0f}"


def stand_out(rates: np.ndarray, rarer: np.ndarray, people_searched: int) -> np.ndarray:
    """Beyond what the calibration can measure counts too, or nobody in a large gallery ever would."""
    return (rates <= 0.01) & ((rates * people_searched < STANDS_OUT) | rarer.astype(bool))


def is_credible(likeness: Likeness, people_searched: int) -> bool:
    return likeness.false_match_rate is not None and bool(
        stand_out(np.array(likeness.false_match_rate), np.array(likeness.rarer), people_searched)
    )


def rates(likeness: Likeness) -> str:
    if likeness.miss_rate is None:
        return UNCALIBRATED
    return (
        f"How often strangers of these ages score this high: {one_in(likeness)}. "
        f"A low score excludes nobody: {_apart(likeness)}, "
        f"{likeness.miss_rate:.0%} of true matches do not reach 1 in 1,000."
    )


def by_view(scores: Sequence[tuple[str, float]]) -> str:
    return "Scores by view.   " + ";   ".join(f"{view}: {score:z.2f}" for view, score in scores)


def search_summary(best: Likeness | None, people_searched: int) -> str:
    if best is None:
        return "There is nobody to rank: the gallery is empty, or the filters leave nobody."
    if best.false_match_rate is None:
        return UNCALIBRATED
    strangers = best.false_match_rate * people_searched
    bound = "fewer than" if best.rarer or strangers < _FEWEST_STRANGERS else "about"
    expected = f"{bound} {float(f'{max(strangers, _FEWEST_STRANGERS):.2g}'):,g}"
    verdict = "No candidate stands out"
    if is_credible(best, people_searched):
        how = "stands out" if strangers < STANDS_OUT else "scores beyond the measured rates"
        verdict = f"The first candidate {how}"
    return (
        f"{verdict}: in a gallery of {people_searched:,}, {expected} strangers would score as high."
    )


def _apart(likeness: Likeness) -> str:
    return "at like ages" if likeness.age_gap < 1.5 else f"at {likeness.age_gap:.0f} years apart"
