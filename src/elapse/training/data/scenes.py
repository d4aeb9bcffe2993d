"""Made-up scenes for the finder: turned and scaled photos pasted over clutter."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from elapse.engine.faces import crops
from elapse.engine.networks.finder import LARGEST_FACE, SMALLEST_FACE
from elapse.training.data import augmentation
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
    def __init__(self, photos: Photos, split: str) -> None:
        self._photos = photos
        indices = photos.indices(split)
        self._sampler = Sampler(indices, rarity(photos["set"][indices], 0.5))
        # Photos with room around the face are the only source of real scenery.
        room = photos["size"][indices].max(1) / photos["faces"][indices, 0, 2]
        self._scenery = Sampler(indices, (room > 1.7) + 1e-6)

    def clutter(self, rng: np.random.Generator, size: int) -> Image.Image:
        """A picture with no face: a photo's surroundings, a close-up, or drawn shapes and text."""
        index = self._scenery.draw(rng, 1)[0]
        faces, extent = self._photos["faces"][index], self._photos["size"][index]
        faces = faces[faces[:, 3] > 0]
        for _ in range(12):
            side = rng.uniform(0.12, 0.45) * extent.min()
            centre = rng.uniform(side / 2, extent - side / 2)
            apart = np.linalg.norm(faces[:, :2] - centre, axis=1)
            if np.all((apart > 0.42 * faces[:, 2] + side / 2) | (side < 0.42 * faces[:, 2])):
                break
        else:
            side = 0.3 * faces[:, 2].min()
        turn = np.exp(2j * np.pi * rng.random())
        # Mirrored tiles of the patch give the fine, symmetric patterns that fool a finder.
        tile = size if rng.random() < 0.6 else int(size / rng.uniform(1.5, 4)) + 1
        frame = crops.similarity(turn * side / tile, tile / 2 * (1 + 1j), complex(*centre))
        patch = np.asarray(augmentation.cut(self._photos.image(index), frame, tile))
        image = Image.fromarray(np.pad(patch, ((0, size - tile),) * 2 + ((0, 0),), "symmetric"))
        if rng.random() < 0.4:
            _scribble(rng, image)
        return image

    def scene(self, rng: np.random.Generator) -> tuple[Image.Image, list[SceneFace]]:
        plain = rng.random() < 0.25
        canvas = Image.new("RGB", (SCENE_SIZE,) * 2) if plain else self.clutter(rng, SCENE_SIZE)
        faces: list[SceneFace] = []
        largest = np.exp(rng.uniform(np.log(22), np.log(LARGEST_FACE)))
        count = rng.integers(0, 5) if largest < 60 else 1 + (rng.random() < 0.3)
        for order, index in enumerate(self._sampler.draw(rng, int(count))):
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


def _scribble(rng: np.random.Generator, image: Image.Image) -> None:
    """Badges, stripes and lettering."""
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(2, 14)):
        corner = rng.uniform(-10, image.width, 2)
        box = [*corner, *(corner + rng.uniform(2, 50, 2))]
        colour = tuple(int(level) for level in rng.integers(0, 256, 3))
        kind, width = rng.integers(4), int(rng.integers(1, 7))
        if kind == 0:
            draw.ellipse(box, colour if rng.random() < 0.5 else None, colour, width)
        elif kind == 1:
            draw.rectangle(box, colour)
        elif kind == 2:
            draw.line(rng.uniform(0, image.width, 4).tolist(), colour, width)
        else:
            draw.text((box[0], box[1]), "".join(map(chr, rng.integers(48, 91, 6))), colour)
