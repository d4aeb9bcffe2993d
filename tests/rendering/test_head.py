import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.models import shipped_models
from elapse.rendering.head import Head
from elapse.rendering.pose import Pose, angles, rotation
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
    head = Head(atlas, portrait, points, np.ones((SIZE, SIZE)))
    inner = np.linalg.norm(atlas.mean_face[:, :2], axis=1) < 0.8
    columns, rows = head.view_points(0, 0, SIZE)[inner, :2].astype(int).T
    view = head.view(0, 0, SIZE)
    assert view[rows, columns, 2].max() < 130
    assert view[2, 2].tolist() == [0, 0, 255]
