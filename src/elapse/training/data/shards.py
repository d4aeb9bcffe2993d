"""A shard is one safetensors file: photos as they were encoded, and a column for each label."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors import safe_open
from safetensors.numpy import save_file

from elapse.engine.errors import ElapseError

FACE_MODEL_FILE = "face-model.safetensors"
FACES_KEPT = 5
CFP_POINTS = 30
SHARD_PHOTOS = 2048
# These stay on disk, so that a set of millions needs little memory.
_STREAMED = ("files", "mesh")


def photo_labels(
    name: str,
    row: Mapping[str, str],
    size: Sequence[int],
    faces: np.ndarray,
    mesh: np.ndarray,
    mesh_logit: float,
) -> dict[str, object]:
    """A photo's row in a shard, from its set's own labels and the model-labelled faces and mesh."""
    profile = row["points"].split() if row.get("view") == "profile" else ["nan"] * 2 * CFP_POINTS
    return {
        "set": name,
        "split": row.get("split") or "train",
        "person": f"{name}/{row['person']}" if row.get("person") else "",
        "sex": row.get("sex", ""),
        "group": row.get("group") or name,
        "age": np.float32(row.get("age") or "nan"),
        "pan_tilt": np.array([row.get("pan") or "nan", row.get("tilt") or "nan"], np.float32),
        "profile_points": np.array(profile, np.float32).reshape(CFP_POINTS, 2),
        "size": np.array(size, np.float32),
        "faces": faces,
        "mesh": mesh.astype(np.float16),
        "mesh_logit": np.float32(mesh_logit),
    }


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
        self._shards = [safe_open(path, "numpy") for path in sorted(folder.glob("*.safetensors"))]
        if not self._shards:
            raise ElapseError(f"{folder} holds no shards. Run `elapse train prepare` first.")
        self._columns = {
            key: np.concatenate([json.loads(shard.metadata()[key]) for shard in self._shards])
            for key in self._shards[0].metadata()
        } | {
            key: np.concatenate([shard.get_tensor(key) for shard in self._shards])
            for key in set(self._shards[0].keys()) - set(_STREAMED)
        }
        counts = [shard.get_slice("lengths").get_shape()[0] for shard in self._shards]
        self._firsts = np.cumsum([0, *counts])
        self._offsets = np.cumsum(np.r_[0, self["lengths"]])

    def __getitem__(self, column: str) -> np.ndarray:
        return self._columns[column]

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def file(self, index: int) -> bytes:
        shard, first = self._holding(index)
        start, end = (self._offsets[index : index + 2] - self._offsets[first]).tolist()
        return shard.get_slice("files")[start:end].tobytes()

    def image(self, index: int) -> Image.Image:
        return Image.open(io.BytesIO(self.file(index))).convert("RGB")

    def mesh(self, index: int) -> np.ndarray:
        shard, first = self._holding(index)
        return shard.get_slice("mesh")[int(index - first)].astype(float)

    def meshes_by_shard(self) -> Iterator[np.ndarray]:
        return (shard.get_tensor("mesh") for shard in self._shards)

    def _holding(self, index: int) -> tuple[Any, int]:
        place = np.searchsorted(self._firsts, index, "right") - 1
        return self._shards[place], self._firsts[place]
