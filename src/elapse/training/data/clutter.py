"""Crops of the prepared pictures that hold no face."""

from itertools import chain
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from elapse.engine.faces import crops
from elapse.engine.networks.device import Device
from elapse.engine.networks.finder import GRAIN, Finder, confident_cells
from elapse.training.data import augmentation
from elapse.training.data.photos import Photos
from elapse.training.data.shards import Shards

DECOYS = 8000
SEARCHED_PHOTOS = 6000


class Clutter:
    def __init__(self, cache: Path) -> None:
        shards = Shards(cache / "clutter")
        self._images = [shards.image(index) for index in range(len(shards))]
        self._decoys: list[tuple[Image.Image, np.ndarray]] = []

    def crop(self, rng: np.random.Generator, size: int) -> Image.Image:
        image = self._images[rng.integers(len(self._images))]
        side = image.width * np.exp(rng.uniform(np.log(0.1), np.log(0.7)))
        centre = complex(*rng.uniform(0.4 * side, image.width - 0.4 * side, 2))
        turn = np.exp(2j * np.pi * rng.random())
        return augmentation.cut(
            image, crops.similarity(turn * side / size, size / 2 * (1 + 1j), centre), size
        )

    def find_decoys(self, finder: Finder, device: Device, photos: Photos) -> None:
        """Note where the finder most wants a face: in the clutter, and on real ears, hands and collars."""
        roomy = photos.indices("train", photos.room > 1.5)
        real = (
            (photos.image(i), photos["faces"][i])
            for i in roomy[:: len(roomy) // SEARCHED_PHOTOS + 1]
        )
        found = []
        for image, faces in chain(((image, np.zeros((0, 14))) for image in self._images), real):
            width, height = (-(-side // GRAIN) * GRAIN for side in image.size)
            padded = image.crop((0, 0, width, height))
            with torch.no_grad():
                _, cells = confident_cells(finder(device.pictures(np.array(padded)[None])), -4)
            for cell in cells[np.unique(cells[:, 2:4] // 16 @ (1, 1000), return_index=True)[1]]:
                near = np.linalg.norm(faces[:, :2] - cell[2:4], axis=1) < 0.6 * np.maximum(
                    faces[:, 2], cell[1]
                )
                if not np.any(near & (cell[1] > 0.4 * faces[:, 2]) & (faces[:, 3] > 0)):
                    found.append(
                        (
                            cell[0],
                            image,
                            crops.upright_frame(cell[2:4], cell[1], cell[4:].reshape(5, 2)),
                        )
                    )
        self._decoys = [place[1:] for place in sorted(found, key=lambda place: -place[0])[:DECOYS]]

    def decoy(self, rng: np.random.Generator) -> Image.Image:
        """A crop for the shape network, framed as the finder would hand it over."""
        if not self._decoys or rng.random() < 0.25:
            return self.crop(rng, crops.SHAPE_SIZE)
        image, frame = self._decoys[rng.integers(len(self._decoys))]
        frame = augmentation.jittered(rng, frame, crops.SHAPE_SIZE, zoom=0.1, turn=10, shift=3)
        frame = augmentation.mirrored(frame, crops.SHAPE_SIZE) if rng.random() < 0.5 else frame
        image = augmentation.cut(image, frame, crops.SHAPE_SIZE)
        if rng.random() < 0.3:
            # Faces are often cut off by a photo's edge, which must not become the sign of a face.
            inside = Image.new("L", image.size, 255)
            inside = inside.rotate(
                rng.normal(0, 15), translate=tuple(rng.normal(0, 14, 2).tolist())
            )
            image = Image.composite(image, Image.new("RGB", image.size), inside)
        return image
