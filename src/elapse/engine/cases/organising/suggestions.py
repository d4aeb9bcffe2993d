"""Groups of people who may be one person. Nothing here changes the case."""

import numpy as np

from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.matching import wording
from elapse.engine.matching.blocks import score_blocks
from elapse.engine.progress import Progress, unwatched


def suggest_groups(gallery: Gallery, progress: Progress = unwatched) -> list[list[int]]:
    """The faces of each group, strongest group first."""
    people, features, vectors = gallery.people, gallery.features, gallery.ranker.vectors
    count = len(people)
    if not (count and (calibration := gallery.recogniser.calibration)):
        return []
    nearest, scores = np.zeros(count, int), np.zeros(count)
    for rows, block in score_blocks(vectors, progress):
        block[people[rows, None] == people] = -1
        nearest[rows], scores[rows] = block.argmax(1), block.max(1)
    rates, rarer = calibration.false_match_rates(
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
