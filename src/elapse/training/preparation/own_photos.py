"""Preparing a user's own labelled folder. The models in use stand in for the teachers."""

import hashlib
import logging
from pathlib import Path

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols.labelled import Labelled
from elapse.engine.faces import crops
from elapse.engine.faces.analysis import analyse_and
from elapse.engine.faces.face import Analysis
from elapse.engine.faces.warping import cut
from elapse.engine.photos.decoding import Decoded, encoded
from elapse.training.data.shards import FACES_KEPT, SHARD_PHOTOS, photo_labels, write_shard
from elapse.training.preparation.sources import known_split

HEAD_SIZE = 224
TUNING_SHARE = 0.2
_Example = tuple[bytes, dict[str, object]]
log = logging.getLogger(__name__)


def shard_own_photos(photos: list[Labelled], cache: Path) -> None:
    photos = [photo for photo in photos if known_split(photo.split) != "test"]
    for start in range(0, len(photos), SHARD_PHOTOS):
        if (path := cache / "photos" / f"own-{start:07d}.safetensors").exists():
            continue
        jobs = ((photo.pick.file, photo) for photo in photos[start : start + SHARD_PHOTOS])
        if examples := list(filter(None, analyse_and(jobs, _example))):
            write_shard(path, *zip(*examples, strict=True))
        log.info("Prepared %d of %d photos", min(len(photos), start + SHARD_PHOTOS), len(photos))
    if not any((cache / "photos").glob("*.safetensors")):
        raise ElapseError("No face was found in the folder's photos.")


def _example(analysis: Analysis, photo: Decoded | None, labelled: Labelled) -> _Example | None:
    try:
        mesh = analysis.face(labelled.pick.face).mesh
    except ElapseError as error:
        log.warning("%s: %s", analysis.file.label, error)
        return None
    assert photo
    mesh = mesh / photo.shrink
    widened = crops.similarity(
        1.45 * crops.SHAPE_SIZE / HEAD_SIZE,
        HEAD_SIZE * (0.5 + 0.55j),
        crops.SHAPE_SIZE * (0.5 + 0.5j),
    )
    frame = crops.composed(crops.mesh_frame(mesh), widened)
    mesh = crops.mapped(crops.inverted(frame), mesh)
    faces = np.zeros((FACES_KEPT, 14), np.float32)
    size = np.ptp(mesh[:, :2], axis=0).max()
    faces[0] = *mesh[:, :2].mean(0), size, 1, *crops.key_points(mesh).ravel()
    # A person's photos all fall on one side, so that the tuning figures are of strangers.
    draw = hashlib.sha256((labelled.person or analysis.sha256).encode()).digest()[0] / 256
    row = {
        "split": labelled.split or ("tune" if draw < TUNING_SHARE else "train"),
        "person": labelled.person,
        "age": str(labelled.age),
    }
    pixels = cut(photo.pixels, frame, HEAD_SIZE)
    return encoded(pixels), photo_labels("own", row, (HEAD_SIZE, HEAD_SIZE), faces, mesh, 99)
