"""Protocols that are built from photos with a person and an age: FG-NET, MORPH and CAFR."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols.labelled import LABELS_FILE, labelled_photos
from elapse.engine.evaluation.protocols.trial import Template, Trial, paired
from elapse.engine.photos.files import Pick, photo_files

MORPH_PEOPLE = {1: 10_000, 2: 3_000}
CAFR_FOLDS, CAFR_PAIRS = 10, 5
# FG-NET's 001A02.JPG and 001A43a.JPG, and MORPH's 000022_0M54.JPG.
_NAME = re.compile(r"(\d+)(?:A|_\d+[MF])(\d+)[a-z]?\.(?:jpe?g|png|webp)", re.I)


def folder(path: Path) -> Trial:
    return Trial("Labelled folder", _labelled(path))


def fg_net(path: Path) -> Trial:
    return Trial("FG-NET, leave one out", _by_file_name(path, "001A02.JPG"))


def morph(path: Path, setting: int) -> Trial:
    """Each person's youngest photo is enrolled, and their oldest searches. The draw is seeded."""
    people = _by_person(_by_file_name(path, "000022_0M54.JPG"))
    chosen = np.random.default_rng(0).permutation(len(people))[: MORPH_PEOPLE[setting]]
    templates = [people[index][end] for end in (0, -1) for index in chosen]
    gallery, probes = np.arange(len(templates)).reshape(2, -1)
    return Trial(f"MORPH setting {setting}", templates, searches=[(probes, gallery)])


def cafr(path: Path) -> Trial:
    """Ten folds with no person in common, and five pairs of each kind for each person."""
    named = any(_NAME.fullmatch(file.path.name) for file in photo_files([path]))
    templates = (
        _by_file_name(path, "") if named and not (path / LABELS_FILE).exists() else _labelled(path)
    )
    people, rng = (
        _by_person([t for t in templates if not math.isnan(t.age)]),
        np.random.default_rng(0),
    )
    if len(people) < 2 * CAFR_FOLDS:
        raise ElapseError(
            f"CAFR's folds need at least {2 * CAFR_FOLDS} people who each have two photos with ages."
        )
    pairs = []
    for fold, members in enumerate(np.array_split(rng.permutation(len(people)), CAFR_FOLDS)):
        for person in members:
            own = people[person]
            a, b = np.triu_indices(len(own), 1)
            for pair in rng.permutation(len(a))[:CAFR_PAIRS]:
                other = people[rng.choice(members[members != person])]
                pairs.append((own[a[pair]], own[b[pair]], True, fold))
                pairs.append((own[a[pair]], other[rng.integers(len(other))], False, fold))
    return paired("CAFR's ten folds", pairs)


def _labelled(path: Path) -> list[Template]:
    photos = (x for x in labelled_photos(path) if x.person or x.pick.file.problem)
    return [Template((photo.pick,), photo.person, photo.age) for photo in photos]


def _by_file_name(path: Path, example: str) -> list[Template]:
    names = ((file, _NAME.fullmatch(file.path.name)) for file in photo_files([path]))
    templates = [
        Template((Pick(file),), int(name[1]), int(name[2])) for file, name in names if name
    ]
    if not templates:
        raise ElapseError(f"{path} holds no photos with names like {example}.")
    return templates


def _by_person(templates: list[Template]) -> list[list[Template]]:
    """Those with two photos or more, youngest photo first."""
    people = defaultdict(list)
    for template in templates:
        people[template.person].append(template)
    return [sorted(own, key=lambda t: t.age) for own in people.values() if len(own) > 1]
