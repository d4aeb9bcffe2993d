import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.errors import ElapseError
from elapse.engine.networks import records
from elapse.engine.networks.age_code import PHASE_AGES, age_code
from elapse.engine.networks.device import Device, best_device
from elapse.engine.networks.encoder import Encoder
from elapse.engine.networks.loading import loaded, shipped_weights
from elapse.resources import models_folder


@pytest.mark.parametrize("name", records.JOBS)
def test_each_shipped_model_is_recorded_trained_and_small(name):
    assert all(weight.isfinite().all() for weight in shipped_weights(name).values())
    assert records.model_record(name).steps > 1000
    assert records.model_file(name).stat().st_size < 15e6


def test_a_damaged_model_is_refused(tmp_path, monkeypatch):
    shutil.copy(models_folder() / "finder.json", tmp_path)
    (tmp_path / "finder.safetensors").write_bytes(records.model_file("finder").read_bytes()[:-1])
    monkeypatch.setenv("ELAPSE_MODELS", str(tmp_path))
    with pytest.raises(ElapseError, match="damaged"):
        shipped_weights("finder")


def test_folding_and_half_precision_keep_the_code():
    crops = torch.rand(2, 3, 112, 112, generator=torch.Generator().manual_seed(0)) * 2 - 1
    plain = Encoder().eval()
    plain.load_state_dict(shipped_weights("encoder"))
    for device in (best_device(), Device(torch.device("cpu"), torch.float32)):
        codes, _ = loaded(Encoder(), "encoder", device)(crops.to(device.where, device.dtype))
        assert torch.cosine_similarity(codes.cpu(), plain(crops)[0]).min() > 0.995


def test_the_age_code_is_one_hot_at_each_phase():
    assert torch.equal(age_code(torch.tensor(PHASE_AGES, dtype=torch.float)), 2 * torch.eye(7) - 1)


@given(st.floats(1, 85))
def test_the_age_code_never_jumps(age):
    near, far = age_code(torch.tensor([age, age + 0.05]))
    assert 0 < (near - far).abs().max() < 0.02
