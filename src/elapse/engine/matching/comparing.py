"""Scoring pairs of photos, with no case."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.matching.calibration import Likeness
from elapse.engine.matching.features import Features
from elapse.engine.matching.method import Matcher, Method
from elapse.engine.matching.picking import pick_faces
from elapse.engine.matching.recognisers.recogniser import Recogniser, aim
from elapse.engine.photos.files import PhotoFile, Pick
from elapse.engine.progress import Progress, unwatched


@dataclass(frozen=True)
class Comparison:
    a: PhotoFile
    b: PhotoFile
    faces_found: tuple[int, int]
    synthetic: bool
    likeness: Likeness | None
    error: str | None


def compare(
    pairs: Sequence[tuple[PhotoFile, PhotoFile]],
    faces: tuple[int, int] = (1, 1),
    recogniser: Recogniser | None = None,
    progress: Progress = unwatched,
) -> list[Comparison]:
    """Each pair's score depends on that pair alone. A photo in many pairs is analysed once."""
    recogniser = recogniser or aim()
    places: dict[Pick, int] = {}
    sides = [
        [places.setdefault(pick, len(places)) for pick in map(Pick, pair, faces)] for pair in pairs
    ]
    picks, indices = list(places), np.array(sides, int).reshape(-1, 2)
    picked = pick_faces(picks, recogniser.coder, progress)
    matcher = Matcher(Method(recogniser, "age"), picked.features)
    matcher.add_views(picks, picked, indices[picked.turned[indices].any(1)], progress)
    comparisons = []
    for (a, b), pair in zip(pairs, indices, strict=True):
        error = next(filter(None, map(picked.errors.get, pair.tolist())), None)
        score = matcher.scores(pair[:1], pair[1:])[0]
        likeness = None if error else _likeness(recogniser, score, picked.features[pair])
        found, synthetic = tuple(picked.faces_found[pair].tolist()), picked.synthetic[pair].any()
        comparisons.append(Comparison(a, b, found, bool(synthetic), likeness, error))
    return comparisons


def _likeness(recogniser: Recogniser, score: np.ndarray, pair: Features) -> Likeness:
    ages, gap = (pair.ages[:1], pair.ages[1:]), float(np.ptp(pair.ages))
    if not (calibration := recogniser.calibration):
        return Likeness(score.item(), None, False, gap, None)
    rate, rarer = calibration.false_match_rates(score, *ages, pair.hard[:1] & pair.hard[1:], 0)
    misses = calibration.miss_rates(*ages)
    return Likeness(score.item(), rate.item(), rarer.item(), gap, misses.item())
