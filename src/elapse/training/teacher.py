"""The recognition teacher in torch, read from the cache. It supervises and never ships."""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

TEACHER_FILE = "recognition-teacher.safetensors"
TEACHER_WIDTHS = (128, 256, 256)


class RecognitionTeacher(nn.Module):
    """Gives the embedding, and the last residual sum at each of 28, 14 and 7 px."""

    def __init__(self, cache: Path, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__()
        with safe_open(cache / TEACHER_FILE, "pt") as file:
            self._nodes = json.loads(file.metadata()["nodes"])
            self._weights = {key: file.get_tensor(key).to(device, dtype) for key in file.keys()}  # noqa: SIM118
        self._dtype = dtype

    def forward(self, crops: Tensor) -> tuple[Tensor, list[Tensor]]:
        values = {"image": crops.to(self._dtype), **self._weights}
        sums = {}
        for node in self._nodes:
            x, *rest = (values[name] for name in node["inputs"])
            if node["op"] == "Conv":
                options = node["strides"], node["pads"][:2], 1, node["group"]
                x = functional.conv2d(x, rest[0], rest[1], *options)
            elif node["op"] == "PRelu":
                x = functional.prelu(x, rest[0].flatten())
            elif node["op"] == "Add":
                x = sums[x.shape[-1]] = x + rest[0]
            elif node["op"] == "Gemm":
                x = functional.linear(x.flatten(1), *rest)
            values[node["output"]] = x
        return functional.normalize(x.float()), list(sums.values())
