"""Several pictures as one: a strip of ages, a poster, an animation, and the papers' two grids."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from elapse.engine.progress import Progress, unwatched
from elapse.engine.synthesis.ages import GRID_PITCHES, GRID_YAWS, OLDEST, YOUNGEST, Aging
from elapse.engine.synthesis.subject import Subject

POSTER_SIDE = 1024
ANIMATION_FRAMES = 40
MANIFOLD_AGES, MANIFOLD_STEPS = (5, 12, 20, 35, 50, 70), 5
_PAPER, _INK = (255, 255, 255), (20, 20, 20)


def tiled(tiles: Sequence[tuple[np.ndarray, str]], columns: int, side: int) -> np.ndarray:
    """Square pictures on white, each above its label."""
    gap, line = max(4, side // 40), max(16, side // 9)
    width, height = side + gap, side + (line if any(text for _, text in tiles) else gap)
    rows = -(-len(tiles) // columns)
    sheet = Image.new("RGB", (columns * width + gap, rows * height + gap), _PAPER)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(0.56 * line)
    for place, (pixels, text) in enumerate(tiles):
        left, top = gap + place % columns * width, gap + place // columns * height
        sheet.paste(Image.fromarray(pixels).resize((side, side)), (left, top))
        draw.text((left + side / 2, top + side + line / 2), text, _INK, font, "mm")
    return np.asarray(sheet)


def strip(subject: Subject, aging: Aging, ages: Sequence[float], columns: int = 0) -> np.ndarray:
    """The photo takes its place among the ages."""
    tiles = {age: (subject.aged_portrait(replace(aging, age=age)), f"Age {age:g}") for age in ages}
    tiles[aging.source_age] = subject.upright_portrait(), f"Photo, age {aging.source_age:.0f}"
    return tiled([tiles[age] for age in sorted(tiles)], columns or len(tiles), 384)


def poster(subject: Subject, aging: Aging) -> np.ndarray:
    tiles = [
        (subject.upright_portrait(POSTER_SIDE), f"Photo at age {aging.source_age:.0f}"),
        (subject.aged_portrait(aging, POSTER_SIDE), f"Computer impression at age {aging.age:.0f}"),
    ]
    return tiled(tiles, 2, POSTER_SIDE)


def animation(
    subject: Subject, aging: Aging, ages: Sequence[float], progress: Progress = unwatched
) -> list[tuple[np.ndarray, str]]:
    """Frames and their captions, from the least to the greatest of the photo's age and `ages`."""
    ends = np.clip([min(aging.source_age, *ages), max(aging.source_age, *ages)], YOUNGEST, OLDEST)
    frames = []
    # Faces change fastest in childhood, so the steps are shorter there.
    for done, root in enumerate(np.linspace(ends[0] ** 0.5, ends[1] ** 0.5, ANIMATION_FRAMES)):
        progress(done, ANIMATION_FRAMES)
        step = replace(aging, age=round(root**2, 3))
        frames.append((subject.aged_portrait(step), step.caption))
    return frames


def pose_grid(subject: Subject, style: str = "textured", aging: Aging | None = None) -> np.ndarray:
    """The multi-pose paper's Figure 3."""
    tiles = [
        (subject.turned(yaw, pitch, 256, style, aging), f"yaw {yaw}°, pitch {pitch}°")
        for pitch in GRID_PITCHES
        for yaw in GRID_YAWS
    ]
    return tiled(tiles, len(GRID_YAWS), 256)


def manifold(first: Subject, second: Subject) -> np.ndarray:
    """AIM's Figure 6: from one face to the other down the rows, and through the years across them."""
    tiles = [
        (picture, f"{1 - share:.0%} first face, age {age}")
        for share in np.linspace(0, 1, MANIFOLD_STEPS).tolist()
        for age, picture in zip(
            MANIFOLD_AGES, first.blended(second, share, MANIFOLD_AGES), strict=True
        )
    ]
    return tiled(tiles, len(MANIFOLD_AGES), 256)
