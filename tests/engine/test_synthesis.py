from pathlib import Path

import numpy as np
import pytest

from elapse.engine.faces.analysis import analyse
from elapse.engine.matching.comparing import likeness
from elapse.engine.photos.decoding import decode, encoded
from elapse.engine.photos.files import PhotoFile
from elapse.engine.synthesis.subject import Subject
from tests.samples import collins, encode, together


def subject_of(content, number=1):
    (analysis,) = analyse([PhotoFile(Path("photo"), content)])
    return Subject(content, analysis.face(number), analysis.size)


def face_in(pixels):
    return subject_of(encoded(pixels, "PNG")).face


@pytest.fixture(scope="module")
def subject():
    return subject_of(encode(collins()))


def test_at_its_own_age_the_photo_is_unchanged(subject):
    assert np.array_equal(subject.aged_photo(40, 40), decode(encode(collins())).pixels)


def test_faces_get_younger_and_older_and_stay_themselves(subject):
    young, old = (face_in(subject.aged_photo(subject.face.age, age)) for age in (12, 75))
    assert young.age + 8 < subject.face.age < old.age - 12
    assert min(likeness(subject.face, face).score for face in (young, old)) > 0.4


def test_aging_has_no_jump_between_phases(subject):
    frames = np.array([subject.aged_portrait(40, age) for age in (54.5, 54.9, 55.1, 75)], float)
    before, across, far = (np.abs(step).mean() for step in np.diff(frames, axis=0))
    assert max(before, across) < far / 5


def test_only_the_chosen_face_is_aged():
    content = encode(together())
    changed = np.any(subject_of(content, 2).aged_photo(40, 80) != decode(content).pixels, axis=2)
    assert changed[:, :300].any()
    assert not changed[:, 320:].any()


def test_a_grey_photo_stays_grey():
    aged = subject_of(encode(collins().convert("L"))).aged_photo(40, 5)
    assert np.ptp(aged, axis=2).max() <= 1


@pytest.mark.parametrize("yaw", [-45, 0, 45, 75])
def test_a_turned_face_has_that_yaw(subject, yaw):
    turned = face_in(subject.turned(yaw))
    assert turned.yaw == pytest.approx(yaw, abs=12)


@pytest.mark.parametrize("yaw", [-45, 0, 45])
def test_a_turned_face_stays_itself(subject, yaw):
    assert likeness(subject.face, face_in(subject.turned(yaw))).false_match_rate < 1e-3
