"""Loading a shipped network, ready for inference."""

import hashlib
from typing import TypeVar

import torch
from safetensors.torch import load
from torch import Tensor, nn

from elapse.engine.errors import ElapseError
from elapse.engine.networks.device import Device
from elapse.engine.networks.layers import Conv
from elapse.engine.networks.records import model_file, model_record

Network = TypeVar("Network", bound=nn.Module)


def shipped_weights(name: str) -> dict[str, Tensor]:
    path = model_file(name)
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != model_record(name).sha256:
        raise ElapseError(f"The model file {path} is damaged. Reinstall Elapse.")
    return load(content)


def loaded(network: Network, name: str, device: Device) -> Network:
    """The network with its weights, normalisation folded and convolutions in the device's precision."""
    network.load_state_dict(shipped_weights(name))
    network.eval().to(device.where)
    for module in list(network.modules()):
        if isinstance(module, Conv):
            module.fold()
    for module in network.modules():
        if isinstance(module, nn.Conv2d):
            module.to(device.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network.requires_grad_(False)
