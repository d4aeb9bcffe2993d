"""Photo to faces: reading, finding, fitting and describing, in batches across photos."""

import hashlib
import itertools
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.faces.copies import Copies
from elapse.engine.faces.correcting import corrected, reseeded
from elapse.engine.faces.describing import describe_faces
from elapse.engine.faces.face import NO_FACE, Analysis, Face
from elapse.engine.faces.finding import SURE_LOGIT, Sighting, find_faces, may_hide_smaller
from elapse.engine.faces.fitting import by_prominence, fit_at, fit_faces
from elapse.engine.models import BATCH, Models, with_models
from elapse.engine.networks.parallel import side_by_side
from elapse.engine.photos.corrections import Correction
from elapse.engine.photos.decoding import Decoded, read_photo
from elapse.engine.photos.files import PhotoFile

_FILE_BYTES = 8 * 2**20
_PIXEL_BYTES = 32 * 2**20
T = TypeVar("T")
R = TypeVar("R")
_Read = tuple[Analysis, Copies | None]
Corrections = Mapping[str, Sequence[Correction]]
"""By the photo's SHA-256."""


def analyse(
    files: Iterable[PhotoFile], known: Container[str] = (), corrections: Corrections | None = None
) -> Iterator[Analysis]:
    """One analysis for each file, in order. A file that fails gets an error, and the rest go on.

    A file whose SHA-256 is `known` is only hashed.
    """
    return _analysed(((file, None) for file in files), lambda a, *_: a, known, corrections or {})


def analyse_and(
    jobs: Iterable[tuple[PhotoFile, T]], then: Callable[[Analysis, Decoded | None, T], R]
) -> Iterator[R]:
    """`then` follows each analysis on its thread, with the picture that the faces were fitted in."""
    return _analysed(jobs, then, (), {})


def analyse_at(file: PhotoFile, frames: Sequence[np.ndarray]) -> tuple[Decoded, list[Face]]:
    """The faces at known places in a photo, as today's models see them."""
    photo = Copies(file.read()).sharp_for(frames)

    def work(models: Models) -> list[Face]:
        fits = fit_at(models, [(photo.pixels, frame / photo.shrink) for frame in frames])
        meshes = reseeded(models, photo, [fit.mesh for fit in fits], file.corrections)
        return describe_faces(models, [(photo, mesh) for mesh in meshes])

    return photo, with_models(work)


def _analysed(
    jobs: Iterable[tuple[PhotoFile, T]],
    then: Callable[[Analysis, Decoded | None, T], R],
    known: Container[str],
    corrections: Corrections,
) -> Iterator[R]:
    def work(group: list[tuple[PhotoFile, T]]) -> list[R]:
        reads = (_read(file, known, corrections) for file, _ in group)
        batches = _grouped(reads, lambda read: read[1].bytes if read[1] else 0, _PIXEL_BYTES)
        results = itertools.chain.from_iterable(with_models(_analyse_batch, b) for b in batches)
        return [then(*result, extra) for result, (_, extra) in zip(results, group, strict=True)]

    for results in side_by_side(work, _grouped(jobs, lambda job: job[0].size(), _FILE_BYTES)):
        yield from results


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


def _read(file: PhotoFile, known: Container[str], corrections: Corrections) -> _Read:
    try:
        content = read_photo(file)
        digest = hashlib.sha256(content).hexdigest()
        if digest in known:
            return Analysis(
                file, error="The photo left the case while it was being added.", sha256=digest
            ), None
        copies = Copies(content)
    except ElapseError as error:
        return Analysis(file, error=str(error)), None
    if digest in corrections:
        file = replace(file, corrections=tuple(corrections[digest]))
    photo = copies.working
    return Analysis(
        file, (), NO_FACE, content, digest, photo.size, photo.suffix, photo.synthetic
    ), copies


def _analyse_batch(models: Models, batch: list[_Read]) -> list[tuple[Analysis, Decoded | None]]:
    readable = [(analysis, copies) for analysis, copies in batch if copies]
    first_looks = find_faces(models, [copies.working.pixels for _, copies in readable])
    looks = [
        _closer_look(models, copies, seen, bool(analysis.file.corrections))
        for (analysis, copies), seen in zip(readable, first_looks, strict=True)
    ]
    photos = [photo for photo, _ in looks]
    fitted = fit_faces(models, [photo.pixels for photo in photos], [seen for _, seen in looks])
    meshes = [
        by_prominence(
            corrected(models, photo, found, analysis.file.corrections), photo.pixels.shape
        )
        for (analysis, _), photo, found in zip(readable, photos, fitted, strict=True)
    ]
    places = [(photo, mesh) for photo, found in zip(photos, meshes, strict=True) for mesh in found]
    faces, parts = iter(describe_faces(models, places)), zip(photos, map(len, meshes), strict=True)
    results = []
    for analysis, copies in batch:
        photo, count = next(parts) if copies else (None, 0)
        found = tuple(itertools.islice(faces, count))
        results.append((replace(analysis, faces=found, error=None) if found else analysis, photo))
    return results


def _closer_look(
    models: Models, copies: Copies, seen: list[Sighting], has_corrections: bool
) -> tuple[Decoded, list[Sighting]]:
    """Search ever larger copies while smaller faces are likely, then give one that is sharp for them."""
    photo = copies.working
    while may_hide_smaller(seen) and (larger := copies.larger_than(photo)):
        photo, (seen,) = larger, find_faces(models, [larger.pixels])
    frames = [sighting.frame * photo.shrink for sighting in seen if sighting.logit > SURE_LOGIT]
    # A frame of one photo pixel for each crop pixel asks for all the detail that there is.
    sharp = copies.sharp_for(frames + [np.eye(2, 3)] * has_corrections)
    return sharp, [Sighting(s.frame * photo.shrink / sharp.shrink, s.logit) for s in seen]
