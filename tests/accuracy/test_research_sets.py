"""Floors on the research sets. `benchmarks/` gives the figures themselves."""

from elapse.engine.faces.analysis import analyse
from elapse.engine.photos.files import photo_files


def test_fg_net_faces_are_found_and_matched(elapse, unpacked):
    _, result, _ = elapse("evaluate", unpacked("fg-net"))
    assert result["probes"] >= 0.98 * 1002
    assert result["rank1"] >= 0.92


def test_every_face_in_the_nasa_photos_is_found(unpacked):
    counts = [len(analysis.faces) for analysis in analyse(photo_files([unpacked("portraits")]))]
    assert counts == [3, 10] + [1] * 11
