from dataclasses import replace

import numpy as np
import pytest

from elapse.engine.cases import browsing
from elapse.engine.cases.importing.enrolment import enrol
from elapse.engine.cases.importing.entries import Entry
from elapse.engine.cases.organising.correcting import correct_photo
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.cases.verifying import verify
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.crops import key_points
from elapse.engine.photos.corrections import Correction
from elapse.engine.photos.files import PhotoFile

BOX = Correction("box", ((200, 60), (360, 240)))


def faces(path, *corrections):
    return next(analyse([PhotoFile(path, corrections=corrections)])).faces


def dismissal(face):
    return Correction("dismiss", (tuple(face.mesh[:, :2].mean(0).tolist()),))


def seeds(face, by):
    points = key_points(face.mesh).astype(float)
    points[2] += by
    return Correction("points", tuple(map(tuple, points.tolist())))


def test_a_box_finds_a_face_that_was_dismissed_and_adds_none_twice(photos):
    (face,) = faces(photos.collins)
    x, y, width, height = face.box
    box = Correction("box", ((x - 15, y - 25), (x + width + 20, y + height + 5)))
    assert not faces(photos.collins, dismissal(face))
    assert len(faces(photos.collins, box)) == 1
    (again,) = faces(photos.collins, dismissal(face), box)
    assert again.code.astype(float) @ face.code > 0.95


def test_the_fit_passes_through_the_seed_points(photos):
    correction = seeds(*faces(photos.collins), (6, -4))
    (face,) = faces(photos.collins, correction)
    assert key_points(face.mesh) == pytest.approx(np.array(correction.points), abs=0.7)


def test_a_drawn_face_is_enrolled_with_its_photo(case, photos, elapse):
    assert enrol(case, [Entry(PhotoFile(photos.coffee, corrections=(BOX,)), "Cup")]).added
    assert browsing.original(case, 1).corrections == (BOX,)
    assert elapse("search", case.folder, photos.coffee)[1][0]["candidates"][0]["person"] == "Cup"


def test_the_case_follows_each_correction_and_its_undoing(case, photos):
    enrol(case, [Entry(PhotoFile(photos.group))])
    hopper, collins = faces(photos.group)
    before = Gallery(case)
    empty_corner = Correction("box", ((10, 10), (110, 130)))
    made = [dismissal(collins), seeds(hopper, (12, 0)), empty_corner]
    for count, expected in ((1, [1]), (2, [1]), (3, [1, 3]), (0, [1, 2])):
        correct_photo(case, 1, made[:count])
        gallery = Gallery(case)
        assert gallery.faces.tolist() == expected
        assert np.array_equal(gallery.features.codes[0], before.features.codes[0]) == (count < 2)
    assert not before.is_current()
    assert not verify(case).problems


def test_seed_points_outlive_a_model_update(case, photos):
    file = PhotoFile(photos.collins)
    enrol(case, [Entry(replace(file, corrections=(seeds(*faces(photos.collins), (14, 10)),)))])
    seeded = Gallery(case).features.codes[0].astype(float)
    with case.writing() as database:
        database.execute("UPDATE encodings SET models = 'older', code = zeroblob(512)")
    assert Gallery(case).features.codes[0] @ seeded > 0.999 > faces(photos.collins)[0].code @ seeded
