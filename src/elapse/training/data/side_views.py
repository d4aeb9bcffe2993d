"""Identity crops of faces seen from the side. Real ones are scarce, so more are rendered and blended."""

from pathlib import Path

import numpy as np
from PIL import Image

from elapse.engine.faces import crops
from elapse.training.data import augmentation
from elapse.training.data.photos import Photos
from elapse.training.data.shards import Shards

RENDERED_SHARE = 0.3
BLENDED_SHARE = 0.55


class SideViews:
    def __init__(self, cache: Path, photos: Photos) -> None:
        self._photos, self._turned = photos, Shards(cache / "turned")
        self._real = photos.indices("train", photos.side_on)
        self._rendered = np.flatnonzero(self._turned["set"] == "rendered")

    def draw(self, rng: np.random.Generator) -> Image.Image:
        rightward = rng.random() < 0.5
        image = self._one(rng, rightward)
        if rng.random() < BLENDED_SHARE:
            return Image.blend(image, self._one(rng, rightward), rng.uniform(0.2, 0.5))
        return image

    def _one(self, rng: np.random.Generator, rightward: bool) -> Image.Image:
        if len(self._real) and rng.random() > RENDERED_SHARE:
            index = rng.choice(self._real)
            image, points = self._photos.image(index), self._photos.points[index]
        else:
            index = rng.choice(self._rendered)
            image, points = self._turned.image(index), crops.key_points(self._turned.mesh(index))
        size, frame = crops.IDENTITY_SIZE, crops.aligned_frame(crops.IDENTITY_POINTS, points)
        frame = augmentation.jittered(rng, frame, size, zoom=0.05, turn=4, shift=2)
        if (points[2, 0] > points[:2, 0].mean()) != rightward:
            frame = augmentation.mirrored(frame, size)
        return augmentation.cut(image, frame, size)
