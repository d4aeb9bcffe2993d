"""The last stage: the scoring prior and pose branches from training photos, error rates from tuning ones."""

import io
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.face import Face
from elapse.engine.matching.calibrating import Sample, fit_calibration, fit_prior
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Prior
from elapse.engine.networks.records import matching_key
from elapse.engine.photos.files import PhotoFile
from elapse.training.branches import train_branches
from elapse.training.data.photos import Photos, rarity

PRIOR_PHOTOS = 5000
SET_PHOTOS = 1500
TREATED_PHOTOS = 400
Treatment = Callable[[Image.Image, float, np.random.Generator], Image.Image]
log = logging.getLogger(__name__)


def calibrate(cache: Path, folder: Path) -> dict[str, float]:
    photos = Photos(cache / "photos")
    if len(photos.indices("tune")) < 2:
        raise ElapseError("Calibration needs photos whose split is `tune`.")
    log.info("Fitting the prior")
    prior = _prior(photos)
    log.info("Scoring the tuning photos")
    calibration, figures = fit_calibration(prior, list(_tuning_samples(photos)))
    log.info("Training the pose branches")
    figures |= train_branches(photos, prior, folder)
    calibration.save(folder / "calibration.safetensors", matching_key())
    return figures


def _main_faces(
    photos: Photos, indices: np.ndarray, treatment: Treatment | None = None
) -> dict[int, Face]:
    """As the product sees them, through its own finder and shape network."""
    rng = np.random.default_rng(0)

    def content(index: int) -> bytes:
        if not treatment:
            return photos.file(index)
        file = io.BytesIO()
        treatment(photos.image(index), float(photos["faces"][index, 0, 2]), rng).save(
            file, "JPEG", quality=80
        )
        return file.getvalue()

    analyses = analyse(PhotoFile(Path(), content(index)) for index in indices)
    return {i: found.faces[0] for i, found in zip(indices, analyses, strict=True) if found.faces}


def _worn(image: Image.Image, face_size: float, rng: np.random.Generator) -> Image.Image:
    if rng.random() < 0.5:
        return image.filter(ImageFilter.GaussianBlur(face_size * rng.uniform(0.012, 0.04)))
    shrink = max(1, face_size / rng.uniform(22, 55))
    return image.resize((round(image.width / shrink), round(image.height / shrink)))


def _grey(image: Image.Image, face_size: float, rng: np.random.Generator) -> Image.Image:
    return image.convert("L")


def _prior(photos: Photos) -> Prior:
    indices = photos.indices("train")
    bands = np.log1p(np.nan_to_num(photos["age"][indices], nan=40)).round(1)
    weights = rarity(bands, 0.4) * rarity(photos["set"][indices], 0.4)
    chosen = np.random.default_rng(0).choice(
        indices, min(PRIOR_PHOTOS, len(indices)), replace=False, p=weights / weights.sum()
    )
    faces = list(_main_faces(photos, chosen).values())
    nuisances = [
        list(_main_faces(photos, chosen[:TREATED_PHOTOS], treatment).values())
        for treatment in (_worn, _grey)
    ] + [[face for face in faces if side * face.yaw > 50] for side in (-1, 1)]
    return fit_prior(Features.of(faces), [*map(Features.of, nuisances)])


def _tuning_samples(photos: Photos) -> Iterator[Sample]:
    for name in np.unique(photos["set"][photos.indices("tune")]):
        indices = photos.indices("tune", photos["set"] == name)
        for count, treatment in ((SET_PHOTOS, None), (TREATED_PHOTOS, _worn)):
            faces = _main_faces(photos, indices[:count], treatment)
            people, groups = (photos[column][list(faces)] for column in ("person", "group"))
            yield Sample(Features.of(list(faces.values())), people, groups, bool(treatment))
