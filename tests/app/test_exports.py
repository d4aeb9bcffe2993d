"""The kinds of output of `elapse age` and `elapse pose`."""

from datetime import date
from pathlib import Path

import pytest

from elapse.engine.photos.decoding import decode


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("age --to 70 --as poster", "1_poster70.png"),
        ("age --as strip", "1_strip.png"),
        ("age --to 60 --as animation", "1_ages.gif"),
        (f"age --today --from 30 --taken {date.today().year - 20}-{date.today():%m}-01", "1_age"),
        ("pose --as grid --style shaded", "1_grid_shaded.png"),
        ("pose --yaw -30 --pitch 10 --age 70", "1_yaw-30_pitch10_age70.png"),
    ],
)
def test_each_kind_is_written_and_marked(elapse, photos, tmp_path, arguments, name):
    command, *options = arguments.split()
    status, (result,), _ = elapse(command, photos.collins, *options, "-o", tmp_path)
    (path,) = map(Path, result["files"])
    assert (status, path.name[: len(name)]) == (0, name)
    assert decode(path.read_bytes()).synthetic


def test_two_faces_are_blended(elapse, photos, tmp_path):
    elapse("age", photos.collins, "--blend", photos.hopper, "-o", tmp_path)
    assert decode((tmp_path / "1_blend.png").read_bytes()).synthetic


def test_a_mesh_from_several_photos_opens_with_its_texture(elapse, photos, tmp_path):
    import open3d

    folder = photos.people / "Collins"
    _, (result,), _ = elapse("pose", folder, "--together", "--as", "mesh", "-o", tmp_path)
    mesh = open3d.io.read_triangle_mesh(result["files"][0], True)
    assert len(mesh.triangles) > 900
    assert mesh.has_triangle_uvs()
    assert not mesh.textures[-1].is_empty()


def test_today_needs_a_date(elapse, photos, tmp_path):
    status, _, message = elapse("age", photos.collins, "--today", "-o", tmp_path)
    assert (status, "--born or --taken" in message) == (2, True)
