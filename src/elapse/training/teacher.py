"""The recognition teacher in torch, read from the cache. It supervises and never ships."""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from elapse.engine.errors import ElapseError

TEACHER_FILE = "recognition-teacher.safetensors"


class RecognitionTeacher(nn.Module):
    """Gives the embedding, and the feature map between each block and the next."""

    def __init__(self, cache: Path, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__()
        if not (cache / TEACHER_FILE).exists():
            raise ElapseError("This stage needs data that was prepared with the teachers.")
        with safe_open(cache / TEACHER_FILE, "pt") as file:
            self._nodes = json.loads(file.metadata()["nodes"])
            self._weights = {key: file.get_tensor(key).to(device, dtype) for key in file.keys()}  # noqa: SIM118
        self._dtype = dtype

    def forward(self, crops: Tensor) -> tuple[Tensor, list[Tensor]]:
        values = {"image": crops.to(self._dtype), **self._weights}
        maps: dict[str, Tensor] = {}
        for node in self._nodes:
            x, *rest = (values[name] for name in node["inputs"])
            if node["op"] == "Conv":
                options = node["strides"], node["pads"][:2], 1, node["group"]
                x = functional.conv2d(x, rest[0], rest[1], *options)
            elif node["op"] == "PRelu":
                x = functional.prelu(x, rest[0].flatten())
            elif node["op"] == "Add":
                maps.setdefault(early := min(node["inputs"], key=list(values).index), values[early])
                x = maps[node["output"]] = x + rest[0]
            elif node["op"] == "Gemm":
                x = functional.linear(x.flatten(1), *rest)
            values[node["output"]] = x
        return functional.normalize(x.float()), list(maps.values())
