"""Fine-tuning on a user's folder, with neither the research sets nor the teachers."""

import json
import shutil

import pytest
from PIL import ImageEnhance

from elapse.engine.errors import ElapseError
from elapse.engine.networks.records import matching_key
from elapse.resources import models_folder
from elapse.training.data.photos import Photos
from elapse.training.preparation.sources import PhotoSet
from tests.samples import collins, hopper


def test_a_labelled_folder_fine_tunes_calibrates_and_then_matches(
    elapse, tmp_path, monkeypatch, photos
):
    folder, cache, rows = tmp_path / "mine", tmp_path / "cache", ["photo,person,age,split"]
    folder.mkdir()
    for name, image, age in (("Collins", collins(), 42), ("Hopper", hopper(), 77)):
        for number in range(8):
            changed = ImageEnhance.Color(image.rotate(3 * number)).enhance(1 - number / 8)
            changed.save(folder / f"{name}{number}.jpg")
            rows.append(f"{name}{number}.jpg,{name},{age},{('train', 'tune')[number % 2]}")
    (folder / "labels.csv").write_text("\n".join([*rows, "Collins0.jpg,Collins,42,test"]))
    models = shutil.copytree(models_folder(), tmp_path / "models")
    monkeypatch.setenv("ELAPSE_MODELS", str(models))
    monkeypatch.setattr("elapse.engine.models._in_use", [])
    try:
        tuning = "--data", folder, "--cache", cache, "--minutes", 0.02, "--batch", 2, "--export"
        assert elapse("train", "aim", *tuning)[0] == 0
        assert len(Photos(cache / "photos")) == 16
        assert json.loads((models / "encoder.json").read_text())["data"] == {"own": 8}
        matching_key.cache_clear()
        monkeypatch.setattr("elapse.engine.models._in_use", [])
        assert "calibrat" in elapse("compare", photos.collins, photos.probe)[2]
        assert elapse("train", "calibrate", "--cache", cache)[0] == 0
        status, (result,), _ = elapse("compare", photos.collins, photos.probe)
        # Sixteen photos support no small rate.
        assert (status, result["false_match_rate"] > 0.05) == (0, True)
    finally:
        matching_key.cache_clear()


def test_a_sets_labels_may_be_saved_by_a_spreadsheet_but_not_name_other_splits(tmp_path):
    table, photos = tmp_path / "labels.csv", PhotoSet("set", tmp_path)
    table.write_text("Path;Split\na.jpg;Train\nb.jpg;TEST\nc.jpg;\n", encoding="utf-8-sig")
    assert [row["photo"] for row in photos.rows("train")] == ["a.jpg", "c.jpg"]
    table.write_text("path,split\na.jpg,val\n")
    with pytest.raises(ElapseError, match='not "val"'):
        photos.rows("train")
