"""Calibrating an add-on recogniser on the user's labelled photos."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols.labelled import labelled_photos
from elapse.engine.matching.calibrating import Sample, fit_calibration, fit_prior
from elapse.engine.matching.picking import pick_faces
from elapse.engine.matching.recognisers.add_ons import add_on, recogniser
from elapse.engine.progress import Progress, unwatched

FEWEST_PEOPLE, FEWEST_PHOTOS, MOST_PHOTOS = 20, 100, 4000


def calibrate_add_on(
    name: str, folder: Path, progress: Progress = unwatched
) -> tuple[dict[str, float], list[str]]:
    """How many pairs the tables rest on, and a message for each photo that could not be used."""
    record, coder = add_on(name), recogniser(name).coder
    photos = [photo for photo in labelled_photos(folder) if photo.person or photo.pick.file.problem]
    photos = sorted(photos, key=lambda photo: photo.person)[:MOST_PHOTOS]
    _check_enough(np.array([photo.person for photo in photos]))
    picked = pick_faces([photo.pick for photo in photos], coder, progress)
    people = np.array([photo.person for photo in photos])[picked.usable]
    _check_enough(people)
    faces = picked.features[picked.usable]
    faces = replace(faces, codes=faces.codes.astype(np.float32))
    # A prior flatters the faces that it was fitted to, so the rates are measured on other people.
    fitted = np.unique(people, return_inverse=True)[1] % 3 == 0
    sample = Sample(faces[~fitted], people[~fitted], np.zeros((~fitted).sum()))
    calibration, figures = fit_calibration(fit_prior(faces[fitted]), [sample])
    calibration.save(record.calibration_file, record.key)
    return figures, list(picked.errors.values())


def _check_enough(people: np.ndarray) -> None:
    if len(people) < FEWEST_PHOTOS or not FEWEST_PEOPLE <= len(set(people)) < len(people):
        raise ElapseError(
            f"Calibrating needs at least {FEWEST_PHOTOS} labelled faces of {FEWEST_PEOPLE} people, "
            "some of them with two photos."
        )
