"""Groups of people who may be one person. Nothing here changes the case."""

import numpy as np

from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.matching import wording
from elapse.engine.matching.calibration import shipped_calibration
from elapse.engine.matching.scoring import score_rows
from elapse.engine.progress import Progress, unwatched


def suggest_groups(gallery: Gallery, progress: Progress = unwatched) -> list[list[int]]:
    """The faces of each group, strongest group first."""
    people, features, vectors = gallery.people, gallery.features, gallery.ranker.vectors
    count = len(people)
    if not count:
        return []
    nearest, scores = np.zeros(count, int), np.zeros(count)
    first, last = np.searchsorted(people, people), np.searchsorted(people, people, "right")
    for index, row in enumerate(score_rows(vectors, progress)):
        row[first[index] : last[index]] = -1
        nearest[index] = row.argmax()
        scores[index] = row[nearest[index]]
    rates, rarer = shipped_calibration().false_match_rates(
        scores,
        features.ages,
        features.ages[nearest],
        features.hard & features.hard[nearest],
        gallery.ranker.scorer.adaptation,
    )
    credible = np.flatnonzero(wording.stand_out(rates, rarer, count))
    group_of: dict[int, list[int]] = {}
    for index in credible[np.argsort(-scores[credible])]:
        ours, theirs = (
            group_of.setdefault(person, [person])
            for person in (people[index], people[nearest[index]])
        )
        if ours is not theirs:
            ours += theirs
            group_of.update(dict.fromkeys(theirs, ours))
    groups = {id(group): group for group in group_of.values()}.values()
    return [
        [
            face
            for person in group
            for face in gallery.faces[
                slice(*np.searchsorted(people, [person, person + 1]))
            ].tolist()
        ]
        for group in groups
    ]
