"""Busy pictures with no face in them. The photo sets hold little else but faces, so these are made up.

Each is a dead-leaves collage, which has the statistics of natural scenes: overlapping shapes of
every size, filled with the photos' own surroundings, then folded like cloth.
"""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from elapse.engine.faces import crops
from elapse.engine.faces.warping import cut
from elapse.training.data.photos import Photos
from elapse.training.data.shards import write_shard

COLLAGES = 500
SIZE = 384
SCRAPS = 4000
_SCRAP = 64


def make_clutter(cache: Path) -> None:
    photos, rng = Photos(cache / "photos"), np.random.default_rng(0)
    indices = photos.indices("train")
    weights = (photos.room[indices] > 1.55) + 1e-6
    scraps = [
        _scrap(rng, photos, index)
        for index in rng.choice(indices, SCRAPS, p=weights / weights.sum())
    ]
    files = []
    for _ in range(COLLAGES):
        file = io.BytesIO()
        _collage(rng, scraps).save(file, "JPEG", quality=90)
        files.append(file.getvalue())
    write_shard(cache / "clutter" / "clutter.safetensors", files, [{"set": "clutter"}] * COLLAGES)


def _scrap(rng: np.random.Generator, photos: Photos, index: int) -> np.ndarray:
    """The busiest of a few squares that hold no face, or too little of one to be a face."""
    pixels, faces, extent = (
        np.asarray(photos.image(index)),
        photos["faces"][index],
        photos["size"][index],
    )
    faces = faces[faces[:, 3] > 0]
    squares = [(faces[0, :2] + rng.normal(0, 0.3 * faces[0, 2], 2), 0.28 * faces[:, 2].min())] * (
        rng.random() < 0.15
    )
    for _ in range(0 if squares else 16):
        side = rng.uniform(0.2, 0.4) * extent.min()
        centre = rng.uniform(side / 2, extent - side / 2)
        if np.all(np.abs(faces[:, :2] - centre).max(1) > 0.3 * faces[:, 2] + side / 2):
            squares.append((centre, side))
    frames = (
        crops.similarity(side / _SCRAP + 0j, _SCRAP / 2 * (1 + 1j), complex(*centre))
        for centre, side in squares
    )
    cuts = [cut(pixels, frame, _SCRAP, extend=True) for frame in frames] or [
        np.full((_SCRAP, _SCRAP, 3), pixels[0, 0])
    ]
    return max(
        cuts, key=lambda scrap: float(np.abs(np.diff(scrap.astype(np.int16), axis=0)).mean())
    )


def _collage(rng: np.random.Generator, scraps: list[np.ndarray]) -> Image.Image:
    image = Image.fromarray(scraps[rng.integers(len(scraps))]).resize((SIZE, SIZE))
    # A few scraps at a time, since real scenes repeat their colours.
    palette = [
        _tinted(rng, scraps[index]) for index in rng.integers(len(scraps), size=rng.integers(6, 60))
    ]
    sides = 8 / rng.uniform(0.002, 1, rng.integers(100, 500)) ** rng.uniform(0.5, 0.9)
    for side in np.sort(sides.clip(0, 220).astype(int))[::-1]:
        shape = (int(side), int(side * rng.uniform(0.3, 1)) + 2)
        leaf = palette[rng.integers(len(palette))].resize(shape).convert("RGBA")
        leaf.putalpha(_outline(rng, shape))
        leaf = leaf.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, expand=True)
        image.paste(leaf, tuple(rng.integers(-side // 2, SIZE, 2).tolist()), leaf)
    _letter(rng, image)
    return Image.fromarray(_folded(rng, np.asarray(image)))


def _tinted(rng: np.random.Generator, scrap: np.ndarray) -> Image.Image:
    mean = scrap.mean((0, 1))
    colour = (
        rng.uniform(0, 255, 3)
        if rng.random() < 0.3
        else np.full(3, rng.choice([20, 235]))
        if rng.random() < 0.2
        else mean
    )
    return Image.fromarray(
        ((scrap - mean) * rng.uniform(0.4, 1.6) + colour).clip(0, 255).astype(np.uint8)
    )


def _outline(rng: np.random.Generator, shape: tuple[int, int]) -> Image.Image:
    mask = Image.new("L", shape)
    draw, kind = ImageDraw.Draw(mask), rng.integers(5)
    if kind < 3:
        draw.ellipse(
            (0, 0, shape[0] - 1, shape[1] - 1), 255 if kind else None, 255, max(1, shape[1] // 7)
        )
    elif kind == 3:
        draw.polygon((rng.random((5, 2)) * shape).ravel().tolist(), 255)
    else:
        draw.rectangle((0, 0, *shape), 255)
    return mask


def _letter(rng: np.random.Generator, image: Image.Image) -> None:
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(12)):
        colour, (x, y) = tuple(rng.integers(0, 256, 3).tolist()), rng.uniform(0, SIZE, 2)
        font = ImageFont.load_default(int(rng.integers(7, 40)))
        draw.text((x, y), "".join(map(chr, rng.integers(48, 123, 6))), colour, font, "mm")


def _folded(rng: np.random.Generator, pixels: np.ndarray) -> np.ndarray:
    def noise(cells: int, channels: int) -> np.ndarray:
        coarse = rng.standard_normal((cells, cells, channels), np.float32)
        return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC).reshape(
            SIZE, SIZE, channels
        )

    grid = np.dstack(np.meshgrid(*[np.arange(SIZE, dtype=np.float32)] * 2))
    grid += rng.random() * (12 * noise(8, 2) + 3 * noise(30, 2))
    pixels = cv2.remap(pixels, grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    creases = np.abs(noise(int(rng.integers(6, 30)), 1)).clip(0, 1) ** 0.5
    return (pixels * (1.1 - rng.random() * 0.8 * (1 - creases))).clip(0, 255).astype(np.uint8)
