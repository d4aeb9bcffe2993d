"""The whole of `elapse train`, on a few photos of each set."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from elapse.app.cli.parser import ABLATIONS
from elapse.engine.networks.device import training_device
from elapse.engine.networks.loading import shipped_weights
from elapse.engine.networks.records import matching_key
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
                (path := data / photos.name / row["photo"]).parent.mkdir(
                    parents=True, exist_ok=True
                )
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
    # A single step must be quick, and must show in the exported weights.
    for setting, value in (
        ("encoder.SURVEY_PHOTOS", 256),
        ("decoder.SURVEY_PAIRS", 32),
        ("decoder.CRITIC_LEAD", 0),
        ("decoder.DecoderTask.averaging", 1),
        ("decoder.REVIEW_AGES", (70,)),
        ("task.RANGE_PHOTOS", 16),
        ("task.Task.warm_up_steps", 1),
    ):
        monkeypatch.setattr(f"elapse.training.tasks.{setting}", value)
    yield folder
    matching_key.cache_clear()


def test_test_photos_are_never_prepared(cache):
    assert set(Photos(cache / "photos")["split"]) == {"train", "tune"}


@pytest.mark.parametrize("name", ["finder", "shape", "encoder", "decoder"])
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

    task = stages.TASKS["compact", name](cache, PRESETS["compact"][name], training_device())
    run = Run(task, cache / "runs" / f"compact-{name}")
    assert (steps := run.progress.steps) == record["steps"] - shipped["steps"]
    assert all(
        torch.equal(value.to(after[key].dtype).cpu(), after[key])
        for key, value in task.networks[name].state_dict().items()
    )
    run.train(run.progress.seconds / 60 + 0.001)
    assert run.progress.steps > steps
    assert (cache / "runs" / f"compact-{name}" / "sheet.png").exists()


def test_a_new_encoder_learns_block_by_block_first(cache, own_models, elapse, tmp_path):
    fresh = shutil.copytree(cache, tmp_path / "cache", ignore=shutil.ignore_patterns("runs"))
    assert elapse("train", "encoder", "--cache", fresh, "--minutes", 0.001, "--export")[0] == 0
    record = json.loads((own_models / "encoder.json").read_text())
    assert (record["continues"], record["steps"]) == ("", 2)
    assert (fresh / "runs" / "compact-blocks" / "checkpoint.pt").exists()


def test_aim_trains_both_networks_together(cache, own_models, elapse):
    before = {name: shipped_weights(name) for name in ("encoder", "decoder")}
    status, figures, _ = elapse("train", "aim", "--cache", cache, "--minutes", 0.03, "--export")
    assert (status, figures["auc"] > 0.7) == (0, True)
    for name, weights in before.items():
        assert any(not torch.equal(weights[key], x) for key, x in shipped_weights(name).items())


@pytest.mark.parametrize("preset", ["compact", "paper"])
def test_every_loss_is_used_and_every_ablation_is_a_switch(cache, preset):
    settings = replace(PRESETS[preset]["aim"], batch=2, without=frozenset(ABLATIONS))
    task = stages.TASKS[preset, "aim"](cache, settings, training_device())
    assert task.total({name: torch.ones(()) for name in ABLATIONS}) == 0
    task.preset = replace(settings, without=frozenset())
    losses = task.step(np.random.default_rng(0), 1)
    assert set(losses) >= {*ABLATIONS, "variation"}
    assert all(loss.isfinite() for loss in losses.values())


def test_the_papers_networks_are_never_exported(cache, elapse):
    status, _, messages = elapse("train", "aim", "--preset", "paper", "--cache", cache, "--export")
    assert (status, "for study" in messages) == (1, True)


def test_two_processes_share_a_run_and_resume_it(cache, tmp_path):
    fresh = shutil.copytree(cache, tmp_path / "cache", ignore=shutil.ignore_patterns("runs"))
    progress = [{"steps": 0, "seconds": 0}]
    for _ in range(2):
        minutes = progress[-1]["seconds"] / 60 + 0.001
        output = torchrun(
            "-m", "elapse", "train", "finder", "--cache", fresh, "--minutes", minutes, "--json"
        )
        assert "point_error" in json.loads(output)
        progress.append(torch.load(fresh / "runs/compact-finder/checkpoint.pt")["progress"])
    assert 0 < progress[1]["steps"] < progress[2]["steps"]


def test_processes_learn_from_each_others_batches(tmp_path):
    torchrun(Path(__file__).with_name("team_worker.py"), tmp_path)
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1))
    assert torch.equal(first["weight"], second["weight"])
    # The processes' inputs were all 1 and all 3.
    assert torch.allclose(first["gradient"], torch.tensor(2.0))


def torchrun(*arguments):
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        launch.append(f"--master-port={free.getsockname()[1]}")
    command = [sys.executable, *launch, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"ELAPSE_DEVICE": "cpu"}
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_calibration_is_one_command(cache, own_models, elapse):
    before = (own_models / "calibration.safetensors").read_bytes()
    status, figures, _ = elapse("train", "calibrate", "--cache", cache)
    assert (status, figures["impostor_pairs"] > 2000) == (0, True)
    assert (own_models / "calibration.safetensors").read_bytes() != before


def test_other_data_needs_another_cache(cache, shared_data, elapse):
    status, _, messages = elapse("train", "prepare", "--data", shared_data, "--cache", cache)
    assert (status, "other data" in messages) == (1, True)
