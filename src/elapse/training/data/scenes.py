"""Made-up scenes for the finder: turned and scaled photos pasted over clutter."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from elapse.engine.faces import crops
from elapse.engine.networks.finder import LARGEST_FACE, SMALLEST_FACE
from elapse.training.data import augmentation
from elapse.training.data.clutter import Clutter
from elapse.training.data.photos import CONFIDENT_SCORE, Photos, Sampler, rarity

SCENE_SIZE = 128


@dataclass
class SceneFace:
    points: np.ndarray
    """The centre, then the five key points."""
    size: float
    certain: bool
    """Cells near an uncertain face teach nothing."""


class Scenes:
    def __init__(self, photos: Photos, clutter: Clutter, split: str) -> None:
        self._photos, self._clutter = photos, clutter
        indices = photos.indices(split)
        self._sampler = Sampler(
            indices, rarity(photos["set"][indices], 0.5) * (1 + 2 * photos.side_on[indices])
        )

    def scene(self, rng: np.random.Generator) -> tuple[Image.Image, list[SceneFace]]:
        plain = rng.random() < 0.12
        canvas = (
            Image.new("RGB", (SCENE_SIZE,) * 2) if plain else self._clutter.crop(rng, SCENE_SIZE)
        )
        faces: list[SceneFace] = []
        largest = np.exp(rng.uniform(np.log(22), np.log(LARGEST_FACE)))
        count = rng.integers(0, 5) if largest < 60 else 1 + (rng.random() < 0.3)
        count = 0 if not plain and rng.random() < 0.2 else int(count)
        for order, index in enumerate(self._sampler.draw(rng, count)):
            size = np.exp(rng.uniform(np.log(SMALLEST_FACE), np.log(min(largest, 48))))
            self._paste(rng, canvas, faces, index, size if order else largest)
        if rng.random() < 0.7:
            canvas = augmentation.recoloured(rng, canvas, 1.3)
        return (augmentation.degraded(rng, canvas, 2.5) if rng.random() < 0.2 else canvas), faces

    def _paste(
        self,
        rng: np.random.Generator,
        canvas: Image.Image,
        faces: list[SceneFace],
        index: int,
        size: float,
    ) -> None:
        labels = self._photos["faces"][index]
        margin = min(0.35 * size, SCENE_SIZE / 2 - 8)
        target = complex(*rng.uniform(margin, SCENE_SIZE - margin, 2))
        roll = rng.normal(0, 0.2) if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
        frame = crops.similarity(
            labels[0, 2] / size * np.exp(1j * roll), target, complex(*labels[0, :2])
        )
        flipped = rng.random() < 0.5
        frame = augmentation.mirrored(frame, SCENE_SIZE) if flipped else frame
        image = self._photos.image(index)
        if rng.random() < 0.25:
            _occlude(rng, image, self._photos.points[index], float(labels[0, 2]))
        outline = Image.new("L", image.size, 255)
        if rng.random() < 0.4:
            # A head cut out of its photo, so that calm surroundings are no sign of a face.
            outline, reach = Image.new("L", image.size), labels[0, 2] * rng.uniform(0.45, 0.75, 2)
            ImageDraw.Draw(outline).ellipse(
                [*(labels[0, :2] - reach), *(labels[0, :2] + reach)], 255
            )
            labels = labels[:1]
        mask = augmentation.cut(outline, frame, SCENE_SIZE)
        canvas.paste(augmentation.cut(image, frame, SCENE_SIZE), mask=mask)
        covered = np.asarray(mask) > 128
        for face in list(faces):
            columns, rows = face.points.clip(0, SCENE_SIZE - 1).astype(int).T
            hidden = covered[rows, columns].sum()
            face.certain &= hidden < 2
            if hidden == len(face.points):
                faces[:] = [other for other in faces if other is not face]
        for rank, label in enumerate(labels[labels[:, 3] > 0]):
            key_points = label[4:].reshape(5, 2) if rank else self._photos.points[index]
            key_points = key_points[augmentation.MIRRORED_POINTS] if flipped else key_points
            points = crops.mapped(crops.inverted(frame), np.vstack([label[:2], key_points]))
            seen_size = label[2] / crops.frame_scale(frame)
            inside = np.all((points > 0) & (points < SCENE_SIZE), axis=1).sum() >= 4
            certain = inside and label[3] > CONFIDENT_SCORE and seen_size >= 0.9 * SMALLEST_FACE
            faces.append(SceneFace(points, seen_size, bool(certain)))


def _occlude(rng: np.random.Generator, image: Image.Image, points: np.ndarray, size: float) -> None:
    """Sunglasses, a heavy moustache, or something in front of the face: all rare in the sets."""
    draw, kind = ImageDraw.Draw(image), rng.random()
    colour = tuple((rng.integers(0, 60) + rng.integers(0, 25, 3)).tolist())
    blobs = []
    if kind < 0.65:
        lens = size * rng.uniform((0.11, 0.07), (0.17, 0.13))
        blobs += [(eye, lens) for eye in points[:2]]
        draw.line(points[:2].ravel().tolist(), colour, round(size / 35))
    if 0.45 < kind < 0.8:
        blobs.append(
            ((points[2] + points[3:].sum(0)) / 3, size * rng.uniform((0.13, 0.03), (0.22, 0.07)))
        )
    if kind >= 0.8:
        colour = tuple(rng.integers(0, 256, 3).tolist())
        blobs.append((points[2] + rng.normal(0, 0.3 * size, 2), size * rng.uniform(0.1, 0.28, 2)))
    for centre, reach in blobs:
        draw.ellipse([*(centre - reach), *(centre + reach)], colour)
