"""A shard is one safetensors file: photos as they were encoded, and a column for each label."""

import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import save_file

from elapse.engine.errors import ElapseError

FACE_MODEL_FILE = "face-model.safetensors"
FACES_KEPT = 5
CFP_POINTS = 30


def write_shard(path: Path, files: Sequence[bytes], labels: Sequence[Mapping[str, object]]) -> None:
    columns = {key: np.array([row[key] for row in labels]) for key in labels[0]}
    texts = {key: json.dumps(c.tolist()) for key, c in columns.items() if c.dtype.kind == "U"}
    arrays = {key: column for key, column in columns.items() if key not in texts}
    arrays["files"] = np.frombuffer(b"".join(files), np.uint8)
    arrays["lengths"] = np.array([len(file) for file in files])
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(arrays, partial, texts)
    partial.replace(path)


class Shards:
    """All the shards of one folder as a table: `shards["age"][i]` goes with `shards.image(i)`."""

    def __init__(self, folder: Path) -> None:
        parts = []
        for path in sorted(folder.glob("*.safetensors")):
            with safe_open(path, "numpy") as shard:
                texts = {k: np.array(json.loads(v)) for k, v in shard.metadata().items()}
                parts.append(texts | {key: shard.get_tensor(key) for key in shard.keys()})  # noqa: SIM118
        if not parts:
            raise ElapseError(f"{folder} holds no shards. Run `elapse train prepare` first.")
        self._columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        self._ends = np.cumsum(self["lengths"])

    def __getitem__(self, column: str) -> np.ndarray:
        return self._columns[column]

    def __len__(self) -> int:
        return len(self._ends)

    def file(self, index: int) -> bytes:
        end = self._ends[index]
        return self["files"][end - self["lengths"][index] : end].tobytes()

    def image(self, index: int) -> Image.Image:
        return Image.open(io.BytesIO(self.file(index))).convert("RGB")
