"""Made-up scenes for the finder: turned and scaled photos pasted over clutter."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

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
        self._sampler = Sampler(indices, rarity(photos["set"][indices], 0.5))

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
        mask = augmentation.cut(Image.new("L", image.size, 255), frame, SCENE_SIZE)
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
