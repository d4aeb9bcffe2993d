"""Photo to faces: reading, finding, fitting and describing, in batches across photos."""

import hashlib
import itertools
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.faces.describing import describe_faces
from elapse.engine.faces.face import NO_FACE, Analysis, Face
from elapse.engine.faces.finding import SURE_LOGIT, Sighting, find_faces
from elapse.engine.faces.fitting import fit_at, fit_faces
from elapse.engine.models import BATCH, Models, shipped_models
from elapse.engine.networks.parallel import side_by_side
from elapse.engine.photos.decoding import Decoded, decode, read_photo
from elapse.engine.photos.files import PhotoFile

# Faces are looked for in a copy whose longer side is one to two times this.
WORKING_SIDE = 1600
_FILE_BYTES = 8 * 2**20
_PIXEL_BYTES = 32 * 2**20
T = TypeVar("T")
_Read = tuple[Analysis, Decoded | None]


def analyse(files: Iterable[PhotoFile], known: Container[str] = ()) -> Iterator[Analysis]:
    """One analysis for each file, in order. A file that fails gets an error, and the rest go on.

    A file whose SHA-256 is `known` is only hashed.
    """
    models = shipped_models()

    def work(group: list[PhotoFile]) -> list[Analysis]:
        reads = (_read(file, known) for file in group)
        batches = _grouped(
            reads, lambda read: read[1].pixels.nbytes if read[1] else 0, _PIXEL_BYTES
        )
        return [analysis for batch in batches for analysis in _analyse_batch(models, batch)]

    for analyses in side_by_side(work, _grouped(files, PhotoFile.size, _FILE_BYTES)):
        yield from analyses


def analyse_at(content: bytes, frames: Sequence[np.ndarray]) -> list[Face]:
    """The faces at known places in a photo, as today's models see them."""
    models = shipped_models()
    photo = _sharp_enough(content, decode(content, WORKING_SIDE), frames)
    fits = fit_at(models, [(photo.pixels, frame / photo.shrink) for frame in frames])
    return describe_faces(models, [(photo, fit.mesh) for fit in fits])


def _grouped(items: Iterable[T], weigh: Callable[[T], int], most: int) -> Iterator[list[T]]:
    """Batches, cut short when they get heavy, so that memory stays bounded."""
    group, weight = [], 0
    for item in items:
        group.append(item)
        weight += weigh(item)
        if len(group) == BATCH or weight > most:
            yield group
            group, weight = [], 0
    if group:
        yield group


def _read(file: PhotoFile, known: Container[str]) -> _Read:
    try:
        content = read_photo(file)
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
