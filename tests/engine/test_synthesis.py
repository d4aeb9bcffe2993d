from datetime import date
from pathlib import Path

import numpy as np
import pytest
import torch

from elapse.engine import models
from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.matching.comparing import compare
from elapse.engine.networks.device import Device
from elapse.engine.photos.decoding import decode, encoded
from elapse.engine.photos.files import PhotoFile
from elapse.engine.synthesis.ages import Aging, age_today
from elapse.engine.synthesis.subject import Subject
from tests.samples import collins, encode, hopper, together


def subject_of(content, number=1):
    (analysis,) = analyse([PhotoFile(Path("photo"), content)])
    return Subject(content, analysis.face(number), analysis.size)


def face_in(pixels):
    return subject_of(encoded(pixels, "PNG")).face


def likeness(pixels):
    """To the photo of Collins."""
    pair = PhotoFile(Path("a"), encode(collins())), PhotoFile(Path("b"), encoded(pixels, "PNG"))
    return compare([pair])[0].likeness


@pytest.fixture(scope="module")
def subject():
    return subject_of(encode(collins()))


def test_at_its_own_age_the_photo_is_unchanged(subject):
    assert np.array_equal(subject.aged_photo(Aging(40, 40)), decode(encode(collins())).pixels)


def test_faces_get_younger_and_older_and_stay_themselves(subject):
    young, old = (subject.aged_photo(Aging(subject.face.age, age)) for age in (12, 75))
    assert face_in(young).age + 8 < subject.face.age < face_in(old).age - 12
    assert min(likeness(young).score, likeness(old).score) > 0.35


def test_aging_has_no_jump_between_phases(subject):
    frames = np.array(
        [subject.aged_portrait(Aging(40, age)) for age in (54.5, 54.9, 55.1, 75)], float
    )
    before, across, far = (np.abs(step).mean() for step in np.diff(frames, axis=0))
    assert max(before, across) < far / 5


def test_only_the_chosen_face_is_aged():
    content = encode(together())
    changed = np.any(
        subject_of(content, 2).aged_photo(Aging(40, 80)) != decode(content).pixels, axis=2
    )
    assert changed[:, :300].any()
    assert not changed[:, 320:].any()


def test_a_grey_photo_stays_grey():
    aged = subject_of(encode(collins().convert("L"))).aged_photo(Aging(40, 5))
    assert np.ptp(aged, axis=2).max() <= 1


@pytest.mark.parametrize("yaw", [-45, 0, 45, 75])
def test_a_turned_face_has_that_yaw(subject, yaw):
    turned = face_in(subject.turned(yaw))
    assert turned.yaw == pytest.approx(yaw, abs=12)


@pytest.mark.parametrize("yaw", [-45, 0, 45])
def test_a_turned_face_stays_itself(subject, yaw):
    assert likeness(subject.turned(yaw)).false_match_rate < 1e-3


def test_the_aged_face_turns_and_keeps_its_age(subject):
    young, old = (face_in(subject.turned(30, aging=Aging(40, age))) for age in (10, 80))
    assert young.age + 25 < old.age
    assert (young.yaw, old.yaw) == pytest.approx((30, 30), abs=10)


def test_attention_is_on_the_face_and_absent_at_its_own_age(subject):
    plain, aging = subject.upright_portrait(), Aging(40, 80)
    assert np.array_equal(subject.attention_over_portrait(Aging(40, 40)), plain)
    tinted = np.any(subject.attention_over_portrait(aging) != subject.aged_portrait(aging), axis=2)
    assert tinted[256, 256]
    assert not tinted[:30, :30].any()


def test_a_blend_runs_from_one_face_to_the_other(subject):
    other = subject_of(encode(hopper()))
    scores = [likeness(*subject.blended(other, share, [50])).score for share in (0, 0.5, 1)]
    assert scores[0] > scores[1] > scores[2]


def test_the_age_today_comes_from_either_date():
    year = date.today().year
    assert age_today(7, f"{year - 25}-01-01", "") == 25
    assert age_today(7, "", f"{year - 18}-01-01") == 25
    for born in ("", "1900", str(year + 1)):
        with pytest.raises(ElapseError):
            age_today(7, born, "")


def test_work_moves_to_the_cpu_when_the_gpu_is_full(monkeypatch):
    class Full(models.Models):
        def __getattribute__(self, name):
            if name in ("finder", "decoder"):
                raise torch.OutOfMemoryError("CUDA out of memory.")
            return super().__getattribute__(name)

    told = []
    monkeypatch.setattr(models, "_in_use", [Full(Device(torch.device("cuda"), torch.float16))])
    monkeypatch.setattr(models, "fallback_watchers", [told.append])
    assert subject_of(encode(collins())).aged_portrait(Aging(40, 70)).any()
    assert (told, models.shipped_models().device.label) == ([models.OUT_OF_MEMORY], "CPU")


def test_hair_greys_with_age_and_the_wall_behind_it_does_not(photos):
    (analysis,) = analyse([PhotoFile(photos.collins)])
    subject, photo = Subject.of(analysis), decode(analysis.content).pixels
    aged = subject.aged_photo(Aging(40, 80))
    x, y, width, height = subject.face.box
    crown = slice(y - height // 4, y - height // 8), slice(x + width // 3, x + 2 * width // 3)
    before, after = (np.ptp(pixels[crown].mean((0, 1))) for pixels in (photo, aged))
    assert after < 0.7 * before
    assert np.array_equal(aged[:, :20], photo[:, :20])
