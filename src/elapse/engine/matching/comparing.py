"""Scoring pairs of photos, with no case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.face import Analysis, Face
from elapse.engine.matching.calibration import shipped_calibration
from elapse.engine.matching.features import Features
from elapse.engine.matching.ranking import Likeness
from elapse.engine.matching.scoring import Scorer
from elapse.engine.photos.files import PhotoFile
from elapse.engine.progress import Progress, unwatched


@dataclass(frozen=True)
class Comparison:
    a: Analysis
    b: Analysis
    likeness: Likeness | None
    error: str | None


def likeness(first: Face, second: Face) -> Likeness:
    calibration = shipped_calibration()
    vectors = Scorer(calibration.prior).vectors(pair := Features.of([first, second]))
    score, ages = vectors[:1] @ vectors[1], (pair.ages[:1], pair.ages[1:])
    rate, rarer = calibration.false_match_rates(score, *ages, pair.hard[:1] & pair.hard[1:], 0)
    return Likeness(
        score.item(),
        rate.item(),
        rarer.item(),
        abs(first.age - second.age),
        calibration.miss_rates(*ages).item(),
    )


def compare(
    pairs: Sequence[tuple[PhotoFile, PhotoFile]],
    faces: tuple[int, int] = (1, 1),
    progress: Progress = unwatched,
) -> list[Comparison]:
    """Each pair's score depends on that pair alone. A photo in many pairs is analysed once."""
    files = list(dict.fromkeys(file for pair in pairs for file in pair))
    analyses = {}
    for done, analysis in enumerate(analyse(files), 1):
        analyses[analysis.file] = replace(analysis, content=b"")
        progress(done, len(files))
    return [_compared(analyses[a], analyses[b], faces) for a, b in pairs]


def _compared(a: Analysis, b: Analysis, numbers: tuple[int, int]) -> Comparison:
    faces = []
    for analysis, number in zip((a, b), numbers, strict=True):
        try:
            faces.append(analysis.face(number))
        except ElapseError as error:
            return Comparison(a, b, None, f"{analysis.file.label}: {error}")
    return Comparison(a, b, likeness(*faces), None)
