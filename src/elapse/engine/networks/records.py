"""What is known about each shipped model, readable without loading torch."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from elapse.engine.errors import ElapseError
from elapse.resources import models_folder

CODE_SIZE = 256
JOBS = {
    "finder": "finds faces and key points at any roll",
    "shape": "fits the 3D shape and pose",
    "encoder": "gives the identity code and apparent age",
    "decoder": "ages and rejuvenates",
}
# A stored face depends on these, so their hashes key it.
MATCHING_MODELS = ("finder", "shape", "encoder")


@dataclass(frozen=True)
class ModelRecord:
    name: str
    sha256: str
    continues: str
    preset: str
    data: dict[str, int]
    steps: int
    minutes: float
    hardware: str
    figures: dict[str, float]


def model_file(name: str, suffix: str = ".safetensors") -> Path:
    path = models_folder() / f"{name}{suffix}"
    if not path.is_file():
        raise ElapseError(f"The model file {path} is missing. Reinstall Elapse.")
    return path


def model_record(name: str) -> ModelRecord:
    return ModelRecord(**json.loads(model_file(name, ".json").read_bytes()))


@cache
def matching_key() -> str:
    """Names this version of the matching models. Codes with different keys are never compared."""
    hashes = "".join(model_record(name).sha256 for name in MATCHING_MODELS)
    return hashlib.sha256(hashes.encode()).hexdigest()[:16]
