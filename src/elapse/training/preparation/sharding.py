"""Writing labelled sets as shards that need only NumPy and Pillow to read."""

import io
import logging
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from elapse.training.data.shards import SHARD_PHOTOS, photo_labels, write_shard
from elapse.training.preparation.labelling import Teachers
from elapse.training.preparation.sources import photo_sets

log = logging.getLogger(__name__)


def shard_sets(data: Path, cache: Path) -> None:
    """Label every training and tuning photo. Test photos are never read. Done shards stay."""
    jobs = [
        (data, photos.name, start, cache / "photos" / f"{photos.name}-{start:07d}.safetensors")
        for photos in photo_sets(data)
        for start in range(0, len(photos.rows("train", "tune")), SHARD_PHOTOS)
    ]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        pending = [pool.submit(_write, *job) for job in jobs if not job[-1].exists()]
        for done, future in enumerate(pending, 1):
            future.result()
            log.info("Labelled shard %d of %d", done, len(pending))


def _write(data: Path, name: str, start: int, path: Path) -> None:
    cv2.setNumThreads(1)
    photos = next(found for found in photo_sets(data) if found.name == name)
    rows = photos.rows("train", "tune")[start : start + SHARD_PHOTOS]
    teachers = Teachers(data)
    files = [photos.read(row) for row in rows]
    write_shard(
        path, files, [_labels(name, *pair, teachers) for pair in zip(rows, files, strict=True)]
    )


def _labels(name: str, row: dict[str, str], file: bytes, teachers: Teachers) -> dict[str, object]:
    pixels = np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))
    faces = teachers.faces(pixels)
    mesh, logit = teachers.mesh(pixels, faces[0]) if faces[0, 3] else (np.zeros((468, 3)), -99.0)
    return photo_labels(name, row, pixels.shape[1::-1], faces, mesh, logit)
