import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.models import shipped_models
from elapse.rendering.head import Head
from elapse.rendering.pose import USUAL_CLOSENESS, Pose, angles, rotation, unprojected
from elapse.rendering.shot import Shot
from elapse.rendering.skull import PIVOT, PORTRAIT_SPAN

SIZE = 256
poses = st.tuples(st.floats(-120, 120), st.floats(-70, 70), st.floats(-179, 179))


@given(poses)
def test_angles_survive_a_round_trip(pose):
    assert angles(rotation(*pose)) == pytest.approx(pose, abs=1e-6)


def test_positive_yaw_is_to_the_right_and_positive_pitch_is_up():
    nose = np.array([0, 0, -1])
    assert (rotation(yaw=30) @ nose)[0] > 0
    assert (rotation(pitch=30) @ nose)[1] < 0


@given(poses, st.floats(5, 900))
def test_fitting_recovers_the_pose(pose, scale):
    shape = np.random.default_rng(0).normal(size=(20, 3))
    points = Pose(rotation(*pose), scale, np.array([40, 9, 0])).to_picture(shape)
    assert Pose.fitted(shape, points).to_head(points) == pytest.approx(shape)


@pytest.mark.parametrize("photographed_at", [0, 35, 70])
def test_background_is_never_painted_on_the_face(photographed_at):
    atlas = shipped_models().atlas
    scale, matrix = SIZE / PORTRAIT_SPAN, rotation(photographed_at)
    points = Pose(matrix, scale, SIZE / 2 - scale * matrix @ PIVOT).to_picture(atlas.mean_face)
    portrait = np.full((SIZE, SIZE, 3), (0, 0, 255), np.uint8)
    cv2.fillConvexPoly(
        portrait, cv2.convexHull(points[:, :2].round().astype(np.int32)), (200, 120, 60)
    )
    head = Head(atlas, [Shot(portrait, points, np.ones((SIZE, SIZE)))])
    inner = np.linalg.norm(atlas.mean_face[:, :2], axis=1) < 0.8
    columns, rows = head.view_points(0, 0, SIZE)[inner, :2].astype(int).T
    view = head.view(0, 0, SIZE)
    assert view[rows, columns, 2].max() < 130
    assert view[2, 2].tolist() == [0, 0, 255]


def shot_at(yaw, paint=(200, 120, 60)):
    scale, matrix, face = SIZE / PORTRAIT_SPAN, rotation(yaw), shipped_models().mean_face
    points = Pose(matrix, scale, SIZE / 2 - scale * matrix @ PIVOT).to_picture(face)
    portrait = np.zeros((SIZE, SIZE, 3), np.uint8)
    cv2.fillConvexPoly(portrait, cv2.convexHull(points[:, :2].round().astype(np.int32)), paint)
    return Shot(portrait, points, np.ones((SIZE, SIZE)))


@pytest.mark.parametrize(("closeness", "least", "most"), [(0.05, 0.05, 0.05), (0.16, 0.1, 0.16)])
def test_a_close_camera_is_recognised(closeness, least, most):
    face = shipped_models().mean_face
    camera = Pose(rotation(20, 5), 80, np.array([128, 128, 0]), closeness)
    points = camera.to_picture(unprojected(face, USUAL_CLOSENESS))
    pose = Pose.in_perspective(face, points)
    assert least - 1e-6 <= pose.closeness <= most + 1e-6
    assert angles(pose.rotation) == pytest.approx((20, 5, 0), abs=1)
    assert pose.to_picture(pose.to_head(points)) == pytest.approx(points)


def test_a_region_comes_from_the_photo_that_sees_it():
    atlas, cheek = shipped_models().atlas, 411
    first, second = shot_at(70), shot_at(-55)
    cv2.circle(second.pixels, second.mesh[cheek, :2].astype(int).tolist(), 4, (255,) * 3, -1)

    def far_cheek(shots, style):
        head = Head(atlas, shots)
        column, row = head.view_points(-55, 0, SIZE)[cheek, :2].astype(int)
        return head.view(-55, 0, SIZE, style)[row, column].astype(int)

    assert far_cheek([first], "textured")[2] < 100 < 200 < far_cheek([first, second], "textured")[2]
    assert np.abs(far_cheek([first], "filled") - far_cheek([first], "textured")).max() > 60
    both = [far_cheek([first, second], style) for style in ("filled", "textured")]
    assert np.abs(both[0] - both[1]).max() < 10


def test_shaded_and_wireframe_views_show_the_shape_alone():
    heads = [Head(shipped_models().atlas, [shot_at(0, (red, 90, 90))]) for red in (100, 250)]
    for style in ("shaded", "wireframe"):
        first, second = (head.view(30, 0, SIZE, style) for head in heads)
        assert np.array_equal(first, second)
        assert first[96:160, 96:160].std() > 15
