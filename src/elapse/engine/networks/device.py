"""Where the networks run, and in which precision."""

import os
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from elapse.engine.errors import ElapseError


@dataclass(frozen=True)
class Device:
    where: torch.device
    dtype: torch.dtype

    @property
    def label(self) -> str:
        if self.where.type == "cuda":
            return f"GPU ({torch.cuda.get_device_name(self.where)})"
        return "GPU (Apple)" if self.where.type == "mps" else "CPU"

    def pictures(self, pixels: np.ndarray) -> Tensor:
        """N x H x W x 3 bytes as a channels-last batch in [-1, 1]."""
        batch = torch.from_numpy(pixels).to(self.where).permute(0, 3, 1, 2)
        return batch.float().div_(127.5).sub_(1).to(self.dtype)


def best_device() -> Device:
    """The fastest device here, unless ELAPSE_DEVICE names `cpu`, `cpu-fp32`, `cuda` or `mps`."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
        "cpu-fp32": True,
    }
    names = [name for name, usable in available.items() if usable]
    name = os.environ.get("ELAPSE_DEVICE") or names[0]
    if name not in names:
        raise ElapseError(f"ELAPSE_DEVICE is {name}, but this machine offers {', '.join(names)}.")
    if name in ("cuda", "mps"):
        return Device(torch.device(name), torch.float16)
    return cpu_device() if name == "cpu" else Device(torch.device("cpu"), torch.float32)


def cpu_device() -> Device:
    # Without the instructions, bf16 is emulated and several times slower than fp32.
    native_bf16 = torch.cpu._is_avx512_bf16_supported()
    return Device(torch.device("cpu"), torch.bfloat16 if native_bf16 else torch.float32)


def training_device() -> Device:
    """Gradients underflow in float16, so training uses bf16 where that is native, and else fp32."""
    device = best_device()
    if device.dtype != torch.float16:
        return device
    bf16 = device.where.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return Device(device.where, torch.bfloat16 if bf16 else torch.float32)
