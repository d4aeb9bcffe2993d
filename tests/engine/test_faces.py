from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter
from skimage import data

from elapse.engine.faces import crops, warping
from elapse.engine.faces.analysis import analyse
from elapse.engine.photos.files import PhotoFile
from elapse.training.data import augmentation
from tests.samples import collins, encode, hopper, together


def faces_in(image):
    (analysis,) = analyse([PhotoFile(Path("photo.jpg"), encode(image))])
    return analysis.faces


@given(st.floats(0.1, 20), st.floats(-3.1, 3.1), st.complex_numbers(max_magnitude=2000))
def test_alignment_recovers_any_similarity(scale, turn, place):
    frame = crops.similarity(scale * np.exp(1j * turn), 0j, place)
    points = crops.mapped(frame, crops.IDENTITY_POINTS)
    assert crops.aligned_frame(crops.IDENTITY_POINTS, points) == pytest.approx(frame, abs=1e-6)
    assert crops.mapped(crops.inverted(frame), points) == pytest.approx(crops.IDENTITY_POINTS)


@pytest.mark.parametrize("scale", [0.6, 1, 2.2])
def test_training_and_the_product_cut_the_same_crop(scale):
    frame = crops.similarity(scale * np.exp(0.3j), 56 + 56j, 260 + 230j)
    ours = warping.cut(np.asarray(hopper()), frame, 112)
    assert np.abs(ours - np.asarray(augmentation.cut(hopper(), frame, 112), float)).mean() < 2


@pytest.mark.parametrize("roll", [0, 40, 90, 180, 270])
def test_a_face_is_found_at_any_roll(roll):
    (upright,), (face,) = faces_in(collins()), faces_in(collins().rotate(-roll, expand=True))
    assert abs((face.roll - upright.roll - roll + 180) % 360 - 180) < 6
    assert upright.code @ face.code > 0.75


def test_a_face_that_fills_the_frame_is_found():
    x, y, width, height = faces_in(hopper())[0].box
    (face,) = faces_in(hopper().crop((x, y, x + width, y + height)).resize((2000, 2300)))
    assert face.box[2] > 1700


def test_a_small_face_in_a_large_photo_keeps_its_place_and_its_detail():
    large = Image.new("RGB", (4000, 3000), "grey")
    large.paste(collins(), (3000, 2000))
    (face,), (alone,) = faces_in(large), faces_in(collins())
    assert face.box == pytest.approx(np.add(alone.box, (3000, 2000, 0, 0)), abs=4)
    assert face.code @ alone.code > 0.95


def test_the_main_face_comes_first():
    main, other = faces_in(together())
    assert main.box[0] > 300 > other.box[0]


@pytest.mark.parametrize("name", ["coffee", "brick", "text", "rocket", "gravel"])
def test_things_are_not_faces(name):
    assert faces_in(Image.fromarray(getattr(data, name)())) == ()


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (5000, 2)])
def test_slivers_have_no_face(size):
    assert faces_in(Image.new("RGB", size)) == ()


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda image: image.resize((110, 110)), "Small face"),
        (lambda image: image.filter(ImageFilter.GaussianBlur(3)), "Blurred"),
        (lambda image: ImageEnhance.Brightness(image).enhance(0.22), "Underexposed"),
    ],
)
def test_poor_faces_get_warnings(spoil, warning):
    assert faces_in(collins())[0].warnings == ()
    assert any(found.startswith(warning) for found in faces_in(spoil(collins()))[0].warnings)
