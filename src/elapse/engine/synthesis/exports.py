"""Saving aged and turned pictures, marked, under names that cannot clash."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from elapse.engine.faces.face import Analysis
from elapse.engine.photos.synthetic import may_write, save_marked
from elapse.engine.synthesis.ages import POSE_EXPORT_SIZE, age_caption, pose_caption
from elapse.engine.synthesis.subject import Subject


def export_ages(
    analysis: Analysis,
    face: int,
    ages: Sequence[float],
    folder: Path,
    source_age: float | None = None,
    sex: str | None = None,
) -> list[Path]:
    subject = Subject(analysis.content, analysis.face(face), analysis.size)
    source_age = subject.face.age if source_age is None else source_age
    paths = _paths(analysis, folder, [f"age{age:g}" for age in ages])
    for age, path in zip(ages, paths, strict=True):
        save_marked(
            subject.aged_photo(source_age, age, sex),
            age_caption(source_age, age),
            analysis.sha256,
            path,
        )
    return paths


def export_poses(analysis: Analysis, face: int, yaws: Sequence[float], folder: Path) -> list[Path]:
    subject = Subject(analysis.content, analysis.face(face), analysis.size)
    paths = _paths(analysis, folder, [f"yaw{yaw + 0:g}" for yaw in yaws])
    for yaw, path in zip(yaws, paths, strict=True):
        save_marked(
            subject.turned(yaw, size=POSE_EXPORT_SIZE), pose_caption(yaw), analysis.sha256, path
        )
    return paths


def _paths(analysis: Analysis, folder: Path, endings: Sequence[str]) -> list[Path]:
    """If another photo's output has this stem, `-2` and so on is added to it."""
    folder.mkdir(parents=True, exist_ok=True)
    stems = (
        analysis.file.stem + (f"-{count}" if count > 1 else "") for count in itertools.count(1)
    )
    choices = ([folder / f"{stem}_{ending}.png" for ending in endings] for stem in stems)
    return next(
        paths for paths in choices if all(may_write(path, analysis.sha256) for path in paths)
    )
