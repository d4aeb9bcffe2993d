"""One face from each of many photos, kept only as what matching needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse_and
from elapse.engine.faces.correcting import nearest
from elapse.engine.faces.face import Analysis, Face
from elapse.engine.matching.coder import Coder
from elapse.engine.matching.features import Features
from elapse.engine.networks.records import CODE_SIZE
from elapse.engine.photos.decoding import Decoded
from elapse.engine.photos.files import Pick
from elapse.engine.progress import Progress, unwatched


@dataclass(frozen=True, eq=False)
class Picked:
    features: Features
    """Zeros where there is an error."""
    turned: np.ndarray
    faces_found: np.ndarray
    synthetic: np.ndarray
    errors: dict[int, str]

    @property
    def usable(self) -> np.ndarray:
        return ~np.isin(np.arange(len(self.turned)), list(self.errors))


def picked_face(analysis: Analysis, pick: Pick) -> Face:
    if not pick.box or analysis.error:
        return analysis.face(pick.face)
    place = nearest([face.mesh for face in analysis.faces], pick.box.middle)
    if place is None:
        raise ElapseError("No face was found in the given box.")
    return analysis.faces[place]


def pick_faces(
    picks: Sequence[Pick], coder: Coder | None, progress: Progress = unwatched
) -> Picked:
    """With a coder, its codes stand in place of AIM's."""
    count = len(picks)
    codes = np.zeros((count, *(coder.shape if coder else (CODE_SIZE,))), np.float16)
    hard, turned, synthetic = np.zeros((3, count), bool)
    features = Features(codes, np.zeros(count), hard)
    picked = Picked(features, turned, np.zeros(count, int), synthetic, {})

    def keep(analysis: Analysis, photo: Decoded | None, index: int) -> None:
        picked.faces_found[index], picked.synthetic[index] = len(analysis.faces), analysis.synthetic
        try:
            face = picked_face(analysis, picks[index])
        except ElapseError as error:
            picked.errors[index] = f"{analysis.file.label}: {error}"
            return
        codes[index] = coder.codes(photo, face) if coder and photo else face.code
        picked.features.ages[index], picked.features.hard[index] = face.age, face.hard
        picked.turned[index] = face.turned

    files = (pick.boxed_file for pick in picks)
    for done, _ in enumerate(analyse_and(zip(files, range(count), strict=True), keep), 1):
        progress(done, count)
    return picked
