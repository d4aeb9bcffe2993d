"""Saving aged and turned pictures, marked, under names that cannot clash."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elapse.engine.faces.face import Analysis
from elapse.engine.networks.parallel import side_by_side
from elapse.engine.photos import synthetic
from elapse.engine.saving import save_atomically
from elapse.engine.synthesis import sheets
from elapse.engine.synthesis.ages import POSE_EXPORT_SIZE, Aging, pose_caption
from elapse.engine.synthesis.subject import Subject
from elapse.rendering.wavefront import material


@dataclass(frozen=True)
class Export:
    ending: str
    """What follows the photo's stem in the file's name."""
    save: Callable[[str, Path], None]
    """Takes the SHA-256 of the photo, and the path."""


def picture(name: str, pixels: Callable[[], np.ndarray], caption: str) -> Export:
    return Export(
        f"{name}.png", lambda source, path: synthetic.save_marked(pixels(), caption, source, path)
    )


def age_exports(subject: Subject, aging: Aging, ages: Sequence[float], kind: str) -> list[Export]:
    """`kind` is `picture`, `poster`, `strip` or `animation`."""
    if kind == "strip":
        caption = f"Ages changed from {aging.source_age:.0f}"
        return [picture("strip", lambda: sheets.strip(subject, aging, ages), caption)]
    if kind == "animation":
        return [
            Export(
                "ages.gif",
                lambda source, path: synthetic.save_marked_animation(
                    sheets.animation(subject, aging, ages), source, path
                ),
            )
        ]

    def one(step: Aging) -> Export:
        if kind == "poster":
            return picture(
                f"poster{step.age:g}", lambda: sheets.poster(subject, step), step.caption
            )
        return picture(f"age{step.age:g}", lambda: subject.aged_photo(step), step.caption)

    return [one(replace(aging, age=age)) for age in dict.fromkeys(ages)]


def pose_exports(
    subject: Subject,
    yaws: Sequence[float],
    kind: str,
    pitch: float = 0,
    style: str = "textured",
    aging: Aging | None = None,
) -> list[Export]:
    """`kind` is `picture`, `grid` or `mesh`."""
    variant = (f"_age{aging.age:g}" if aging else "") + f"_{style}" * (style != "textured")
    if kind == "grid":
        return [
            picture(
                f"grid{variant}", lambda: sheets.pose_grid(subject, style, aging), "Turned in 3D"
            )
        ]
    if kind == "mesh":
        return [Export(f"head{variant}.obj", lambda *target: _save_mesh(subject, aging, *target))]

    def one(yaw: float) -> Export:
        return picture(
            f"yaw{yaw + 0:g}" + f"_pitch{pitch:g}" * bool(pitch) + variant,
            lambda: subject.turned(yaw, pitch, POSE_EXPORT_SIZE, style, aging),
            pose_caption(yaw, aging),
        )

    return [*map(one, dict.fromkeys(yaws))]


def manifold_export(first: Subject, second: Subject) -> Export:
    return picture("blend", lambda: sheets.manifold(first, second), "Two faces blended and aged")


def save_all(analysis: Analysis, exports: Sequence[Export], folder: Path) -> list[Path]:
    """If another photo's output has this stem, `-2` and so on is added to it."""
    folder.mkdir(parents=True, exist_ok=True)
    stems = (
        analysis.file.stem + (f"-{count}" if count > 1 else "") for count in itertools.count(1)
    )
    choices = ([folder / f"{stem}_{export.ending}" for export in exports] for stem in stems)
    paths = next(
        paths for paths in choices if all(synthetic.may_write(p, analysis.sha256) for p in paths)
    )
    jobs = zip(exports, paths, strict=True)
    for _ in side_by_side(lambda job: job[0].save(analysis.sha256, job[1]), jobs):
        pass
    return paths


def _save_mesh(subject: Subject, aging: Aging | None, source: str, path: Path) -> None:
    """The material and texture go beside it, under a plain name: OBJ readers trip on spaces."""
    mesh, note = subject.head(aging).mesh(), synthetic.text_tag(source)
    picture = synthetic.marked_png(mesh.texture, "Texture of a 3D head", source)
    name = f"texture_{synthetic.short_hash(picture)}"
    share = len(mesh.texture) / synthetic.marked_height(mesh.texture)
    save_atomically(path.with_name(f"{name}.png"), picture)
    save_atomically(path.with_name(f"{name}.mtl"), material(note, f"{name}.png").encode())
    save_atomically(path, mesh.as_obj(note, f"{name}.mtl", share).encode())
