"""Unpaired examples for the decoder: a source, and a real face of the same kind at another age."""

from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image

from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.networks.age_code import age_code, age_phase
from elapse.engine.networks.decoder import WHOLE_HEAD, Window
from elapse.training.data import augmentation
from elapse.training.data.photos import Photos, Sampler, rarity

# What a tightly cropped photo covers of the head crop.
FACE_WINDOW: Window = (slice(48, 144), slice(32, 128))
_SHAPES = 6000
_GROWTH_VERTICES = slice(None, None, 4)


@dataclass
class HeadCrop:
    image: Image.Image
    valid: Image.Image
    """White where the crop lies inside the photo."""


class AgingPairs:
    def __init__(self, photos: Photos, ages: np.ndarray) -> None:
        self._photos, self.ages = photos, ages.clip(1, 90)
        self.sexes = (photos["sex"] == "m").astype(np.float32) - (photos["sex"] == "f")
        names = np.char.add(np.char.add(photos["set"], photos["group"]), photos["sex"])
        self.strata = np.unique(names, return_inverse=True)[1]
        self.roomy = photos.room > 1.4
        usable = photos.has_mesh & (photos["faces"][:, 0, 2] > 70)
        dated = ~np.isnan(photos["age"])
        dated |= not photos.indices("train", usable & dated).size
        if not photos.indices("train", usable & dated).size:
            raise ElapseError(
                "The decoder needs near-frontal faces, 70 px wide or more, to train on."
            )
        # Model-labelled ages are worth having only for the hair, which tight photos lack.
        whole = (
            usable
            & self.roomy
            & (dated | (photos["person"] != "") & np.isnan(photos["pan_tilt"][:, 0]))
        )
        self._samplers = {
            False: self._by_stratum(photos.indices("train", usable & dated)),
            True: self._by_stratum(
                photos.indices("train", whole if photos.indices("train", whole).size else usable)
            ),
        }
        self._shape_by_phase = self._mean_shapes(photos.spread(_SHAPES, usable & dated))

    def draw(
        self, rng: np.random.Generator, count: int, window: Window
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sources and real targets. Each pair shares set, group and sex, so only age tells them apart."""
        samplers, shares = self._samplers[window == WHOLE_HEAD]
        pairs = [samplers[which].draw(rng, 2) for which in rng.choice(len(shares), count, p=shares)]
        return tuple(np.transpose(pairs))

    def crop(self, index: int, window: Window, rng: np.random.Generator | None = None) -> HeadCrop:
        frame = self._frame(index)
        if rng:
            frame = augmentation.jittered(rng, frame, crops.HEAD_SIZE, zoom=0.025, turn=2, shift=1)
            frame = augmentation.mirrored(frame, crops.HEAD_SIZE) if rng.random() < 0.5 else frame
        rows, columns = window
        frame = crops.composed(frame, np.array([[1, 0, columns.start], [0, 1, rows.start]]))
        size, photo = rows.stop - rows.start, self._photos.image(index)
        image = augmentation.cut(photo, frame, size)
        if rng and rng.random() < 0.6:
            image = augmentation.recoloured(rng, image, 0.7)
        valid = augmentation.cut(Image.new("L", photo.size, 255), frame, size)
        return HeadCrop(image, valid)

    def average_mesh(self, ages: np.ndarray) -> np.ndarray:
        """The average face's points at these ages, in the head crop."""
        return (_phase_shares(ages) @ self._shape_by_phase).reshape(len(ages), -1, 2)

    def _frame(self, index: int) -> np.ndarray:
        return crops.aligned_frame(crops.HEAD_POINTS, self._photos.points[index])

    def _mesh(self, index: int) -> np.ndarray:
        mesh = self._photos.mesh(index)[_GROWTH_VERTICES, :2]
        return crops.mapped(crops.inverted(self._frame(index)), mesh)

    def _by_stratum(self, indices: np.ndarray) -> tuple[list[Sampler], np.ndarray]:
        bands = (2 * age_phase(torch.tensor(self.ages))).round().numpy()
        groups = [
            indices[self.strata[indices] == stratum] for stratum in np.unique(self.strata[indices])
        ]
        samplers = [Sampler(group, rarity(bands[group], 0.8).clip(0, 8)) for group in groups]
        sizes = np.array([len(group) for group in groups]) ** 0.8
        return samplers, sizes / sizes.sum()

    def _mean_shapes(self, indices: np.ndarray) -> np.ndarray:
        meshes = np.array([self._mesh(index).ravel() for index in indices])
        return np.linalg.lstsq(_phase_shares(self.ages[indices]), meshes, rcond=None)[0]


def _phase_shares(ages: np.ndarray) -> np.ndarray:
    return (age_code(torch.tensor(ages)).numpy() + 1) / 2
