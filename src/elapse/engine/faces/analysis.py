"""Photo to faces: reading, finding, fitting and describing, in batches across photos."""

import hashlib
import itertools
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.faces.describing import describe_faces
from elapse.engine.faces.face import NO_FACE, Analysis, Face
from elapse.engine.faces.finding import SURE_LOGIT, Sighting, find_faces
from elapse.engine.faces.fitting import fit_at, fit_faces
from elapse.engine.models import BATCH, Models, shipped_models
from elapse.engine.photos.decoding import Decoded, decode
from elapse.engine.photos.files import PhotoFile

# Faces are looked for in a copy whose longer side is one to two times this.
WORKING_SIDE = 1600
_BATCH_BYTES = 48 * 2**20
_READ_AHEAD = 3
_Read = tuple[Analysis, Decoded | None]


def analyse(files: Iterable[PhotoFile], known: Container[str] = ()) -> Iterator[Analysis]:
    """One analysis for each file, in order. A file that fails gets an error, and the rest go on.

    A file whose SHA-256 is `known` is only hashed.
    """
    batch: list[_Read] = []
    weight = 0
    for analysis, photo in _read_ahead(files, known):
        batch.append((analysis, photo))
        weight += len(analysis.content) + (photo.pixels.nbytes if photo else 0)
        if len(batch) == BATCH or weight > _BATCH_BYTES:
            yield from _analyse_batch(shipped_models(), batch)
            batch, weight = [], 0
    yield from _analyse_batch(shipped_models(), batch)


def analyse_at(content: bytes, frames: Sequence[np.ndarray]) -> list[Face]:
    """The faces at known places in a photo, as today's models see them."""
    models = shipped_models()
    photo = _sharp_enough(content, decode(content, WORKING_SIDE), frames)
    fits = fit_at(models, [(photo.pixels, frame / photo.shrink) for frame in frames])
    return describe_faces(models, [(photo, fit.mesh) for fit in fits])


def _read_ahead(files: Iterable[PhotoFile], known: Container[str]) -> Iterator[_Read]:
    with ThreadPoolExecutor(2, "elapse-decode") as pool:
        submitted = (pool.submit(_read, file, known) for file in files)
        waiting = deque(itertools.islice(submitted, _READ_AHEAD))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(itertools.islice(submitted, 1))


def _read(file: PhotoFile, known: Container[str]) -> _Read:
    try:
        content = file.read()
        digest = hashlib.sha256(content).hexdigest()
        if digest in known:
            return Analysis(
                file, error="The photo left the case while it was being added.", sha256=digest
            ), None
        photo = decode(content, WORKING_SIDE)
    except ElapseError as error:
        return Analysis(file, error=str(error)), None
    return Analysis(
        file, (), NO_FACE, content, digest, photo.size, photo.suffix, photo.synthetic
    ), photo


def _analyse_batch(models: Models, batch: list[_Read]) -> Iterator[Analysis]:
    readable = [(analysis, photo) for analysis, photo in batch if photo]
    photos, sightings = [], []
    for (analysis, photo), seen in zip(
        readable, find_faces(models, [p.pixels for _, p in readable]), strict=True
    ):
        sharp = _sharp_enough(
            analysis.content, photo, [s.frame * photo.shrink for s in seen if s.logit > SURE_LOGIT]
        )
        photos.append(sharp)
        sightings.append([Sighting(s.frame * photo.shrink / sharp.shrink, s.logit) for s in seen])
    meshes = fit_faces(models, [photo.pixels for photo in photos], sightings)
    faces = iter(
        describe_faces(
            models, [(p, mesh) for p, found in zip(photos, meshes, strict=True) for mesh in found]
        )
    )
    counts = map(len, meshes)
    for analysis, read in batch:
        found = tuple(itertools.islice(faces, next(counts))) if read else ()
        yield replace(analysis, faces=found, error=None) if found else analysis


def _sharp_enough(content: bytes, photo: Decoded, frames: Sequence[np.ndarray]) -> Decoded:
    """The photo decoded again, larger, if the working copy has shrunk a face below its crop's size."""
    smallest = min(map(crops.frame_scale, frames), default=np.inf)
    if photo.shrink == 1 or smallest >= photo.shrink:
        return photo
    return decode(content, min(int(max(photo.size) / smallest), 2 * WORKING_SIDE))
