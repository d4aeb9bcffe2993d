import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.describing import identity_crop
from elapse.engine.models import Models
from elapse.engine.networks import records
from elapse.engine.networks.age_code import PHASE_AGES, age_code
from elapse.engine.networks.device import Device, best_device
from elapse.engine.networks.eight_bit import has_eight_bit
from elapse.engine.networks.encoder import Encoder, expected_age
from elapse.engine.networks.loading import loaded, shipped_weights
from elapse.engine.photos.decoding import decode
from elapse.engine.photos.files import photo_files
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


@pytest.mark.skipif(not has_eight_bit(torch.device("cpu")), reason="the processor is not x86")
def test_the_eight_bit_encoder_agrees_with_the_exact_one(photos):
    exact = Device(torch.device("cpu"), torch.float32)
    found = analyse(photo_files([photos.people]))
    crops = [identity_crop(decode(x.content).pixels, x.faces[0].mesh) for x in found]
    encoders = Models(exact).encoder, loaded(Encoder(), "encoder", exact)
    (ours, our_ages), (codes, ages) = (each(exact.pictures(np.stack(crops))) for each in encoders)
    assert torch.cosine_similarity(ours, codes).min() > 0.985
    assert (expected_age(our_ages) - expected_age(ages)).abs().mean() < 1.5
