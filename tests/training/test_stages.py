"""The whole of `elapse train`, on a few photos of each set."""

import csv
import json
import shutil

import pytest
import torch

from elapse.engine.networks.device import training_device
from elapse.engine.networks.loading import shipped_weights
from elapse.resources import models_folder
from elapse.training import stages
from elapse.training.data.photos import Photos
from elapse.training.loop import Run
from elapse.training.preparation.sources import photo_sets
from elapse.training.presets import PRESETS


@pytest.fixture(scope="module")
def cache(shared_data, tmp_path_factory):
    data, cache = tmp_path_factory.mktemp("sets"), tmp_path_factory.mktemp("cache")
    shutil.copy(shared_data / "teachers.zip", data)
    for photos in photo_sets(shared_data):
        if photos.name in ("all-age-faces", "cfp", "fg-net"):
            rows = photos.rows("train")[:40] + photos.rows("tune")[:40] + photos.rows("test")[:3]
            for row in rows:
                (path := data / photos.name / row["path"]).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(photos.read(row))
            with (data / photos.name / "labels.csv").open("w", newline="") as file:
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    with pytest.MonkeyPatch.context() as patch:
        for setting, value in (
            ("clutter.COLLAGES", 4),
            ("clutter.SCRAPS", 40),
            ("turning.PEOPLE", 4),
        ):
            patch.setattr(f"elapse.training.preparation.{setting}", value)
        stages.prepare(data, cache)
    return cache


@pytest.fixture
def own_models(tmp_path, monkeypatch):
    folder = shutil.copytree(models_folder(), tmp_path / "models")
    monkeypatch.setenv("ELAPSE_MODELS", str(folder))
    monkeypatch.setattr("elapse.training.tasks.encoder.SURVEY_PHOTOS", 256)
    return folder


def test_test_photos_are_never_prepared(cache):
    assert set(Photos(cache / "photos")["split"]) == {"train", "tune"}


@pytest.mark.parametrize("name", stages.TASKS)
def test_a_run_continues_from_the_shipped_weights_resumes_and_exports(
    cache, own_models, elapse, name
):
    shipped = json.loads((own_models / f"{name}.json").read_text())
    before = shipped_weights(name)
    status, figures, _ = elapse(
        "train", name, "--cache", cache, "--minutes", 0.001, "--from-shipped", "--export"
    )
    record, after = json.loads((own_models / f"{name}.json").read_text()), shipped_weights(name)
    assert (status, record["continues"], record["figures"]) == (0, shipped["sha256"], figures)
    assert any(not torch.equal(before[key], after[key]) for key in before)

    task = stages.TASKS[name](cache, PRESETS["compact"][name], training_device())
    run = Run(task, cache / "runs" / f"compact-{name}")
    assert run.progress.steps == record["steps"]
    assert all(
        torch.equal(value.to(after[key].dtype).cpu(), after[key])
        for key, value in task.network.state_dict().items()
    )
    run.train(run.progress.seconds / 60 + 0.001)
    assert run.progress.steps > record["steps"]
    assert (cache / "runs" / f"compact-{name}" / "sheet.png").exists()


def test_calibration_is_one_command(cache, own_models, elapse):
    before = (own_models / "calibration.safetensors").read_bytes()
    status, figures, _ = elapse("train", "calibrate", "--cache", cache)
    assert (status, figures["impostor_pairs"] > 2000) == (0, True)
    assert (own_models / "calibration.safetensors").read_bytes() != before


def test_other_data_needs_another_cache(cache, shared_data, elapse):
    status, _, messages = elapse("train", "prepare", "--data", shared_data, "--cache", cache)
    assert (status, "other data" in messages) == (1, True)
