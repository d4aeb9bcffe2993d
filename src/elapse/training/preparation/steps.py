"""Preparation, in order. A step whose result is in the cache is not done again."""

import hashlib
import logging
from pathlib import Path

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols.labelled import labelled_photos
from elapse.training.data.shards import FACE_MODEL_FILE
from elapse.training.preparation.own_photos import shard_own_photos
from elapse.training.preparation.sources import has_teachers, photo_sets
from elapse.training.teacher import TEACHER_FILE

log = logging.getLogger(__name__)


def prepare_cache(data: Path, cache: Path) -> None:
    if has_teachers(data):
        _claim([(photos.name, photos.rows("train", "tune")) for photos in photo_sets(data)], cache)
        _prepare_with_teachers(data, cache)
    elif any(data.glob("*.zip")) or any(data.glob("*/labels.csv")):
        raise ElapseError(f"{data} holds sets, but neither teachers.zip nor a teachers folder.")
    else:
        photos = labelled_photos(data)
        _claim([(x.pick.file.source, x.pick.face, x.person, x.age, x.split) for x in photos], cache)
        shard_own_photos(photos, cache)
    log.info("The cache at %s is ready", cache)


def _prepare_with_teachers(data: Path, cache: Path) -> None:
    # These need the `train` extra, which preparing a user's own folder does not.
    from elapse.training.preparation.clutter import make_clutter
    from elapse.training.preparation.face_model import learn_face_model
    from elapse.training.preparation.profiles import label_profiles
    from elapse.training.preparation.recognition import convert_teacher
    from elapse.training.preparation.sharding import shard_sets
    from elapse.training.preparation.turning import render_turned_faces

    shard_sets(data, cache)
    if not (cache / TEACHER_FILE).exists():
        convert_teacher(data, cache)
    if not (cache / "clutter" / "clutter.safetensors").exists():
        log.info("Making clutter")
        make_clutter(cache)
    if not (cache / FACE_MODEL_FILE).exists():
        log.info("Learning the face model")
        learn_face_model(data, cache)
    if not (cache / "turned" / "rendered.safetensors").exists():
        log.info("Labelling profiles and rendering turned faces")
        label_profiles(cache)
        render_turned_faces(cache)


def _claim(labels: object, cache: Path) -> None:
    """Mixing two data folders in one cache would train on photos that the user meant to leave out."""
    digest, stamp = hashlib.sha256(repr(labels).encode()).hexdigest(), cache / "labels.sha256"
    if stamp.exists() and stamp.read_text() != digest:
        raise ElapseError(f"{cache} was prepared from other data. Name a new folder with --cache.")
    # It holds faces.
    cache.mkdir(0o700, parents=True, exist_ok=True)
    stamp.write_text(digest)
