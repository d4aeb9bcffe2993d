"""The recognisers that the user has added: one folder each, in the user's data folder."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from platformdirs import user_data_path

from elapse.engine.errors import ElapseError
from elapse.engine.faces.face import Face
from elapse.engine.matching.calibration import Calibration
from elapse.engine.matching.coder import Coder
from elapse.engine.matching.recognisers.recogniser import AIM, Recogniser, aim
from elapse.engine.networks.records import matching_key
from elapse.engine.saving import save_atomically

if TYPE_CHECKING:
    from elapse.engine.photos.decoding import Decoded

LARGEST_MODEL = 2**30
LARGEST_CODE = 4096
PIXELS = {"signed": "RGB from -1 to 1", "bytes": "RGB from 0 to 255"}


@dataclass(frozen=True)
class AddOn:
    name: str
    source: str
    sha256: str
    pixels: str
    """One of `PIXELS`."""
    size: int

    @property
    def folder(self) -> Path:
        return add_ons_folder() / self.name

    @property
    def key(self) -> str:
        """Its crops come from our finder and shape network, and its ages from our encoder."""
        return hashlib.sha256(f"{self.sha256}{self.pixels}{matching_key()}".encode()).hexdigest()[
            :16
        ]

    @property
    def calibration_file(self) -> Path:
        return self.folder / "calibration.safetensors"

    @property
    def calibration(self) -> Calibration | None:
        return Calibration.load(self.calibration_file, self.key)

    @property
    def state(self) -> str:
        return "calibrated" if self.calibration else "not calibrated"


def add_ons_folder() -> Path:
    usual = user_data_path("elapse", appauthor=False) / "recognisers"
    return Path(os.environ.get("ELAPSE_RECOGNISERS") or usual)


def add_ons() -> list[AddOn]:
    records = sorted(add_ons_folder().glob("[!.]*/recogniser.json"))
    return [AddOn(**json.loads(record.read_bytes())) for record in records]


def add_on(name: str) -> AddOn:
    for found in (installed := add_ons()):
        if found.name == name.lower():
            return found
    known = ", ".join([AIM, *(found.name for found in installed)])
    raise ElapseError(f"There is no add-on recogniser called {name}. The recognisers are: {known}.")


def recogniser(name: str | None) -> Recogniser:
    if not name or name.lower() == AIM:
        return aim()
    from elapse.engine.faces.describing import identity_crop
    from elapse.engine.matching.recognisers.network import OnnxNetwork

    found = add_on(name)
    content = (found.folder / "model.onnx").read_bytes()
    if hashlib.sha256(content).hexdigest() != found.sha256:
        raise ElapseError(f"The file of {found.name} is damaged. Remove it and add it again.")
    network = OnnxNetwork(content, found.pixels)

    def code(photo: "Decoded", face: Face) -> np.ndarray:
        return network.code(identity_crop(photo.pixels, face.mesh / photo.shrink))

    return Recogniser(Coder(found.name, found.key, (found.size,), code), found.calibration)


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) or name == AIM:
        raise ElapseError(
            f'"{name}" cannot name a recogniser. Use up to 40 small letters, digits and dashes.'
        )
    if (add_ons_folder() / name).exists():
        raise ElapseError(f"There is already a recogniser called {name}. Remove it first.")


def install(name: str, source: str, content: bytes, pixels: str) -> AddOn:
    """The folder appears whole or not at all, and only for a network that has run."""
    from elapse.engine.matching.recognisers.network import OnnxNetwork

    check_name(name)
    noise = np.random.default_rng(0).integers(0, 256, (112, 112, 3), np.uint8)
    code = OnnxNetwork(content, pixels).code(noise)
    if not (16 <= len(code) <= LARGEST_CODE and np.isfinite(code).all()):
        raise ElapseError(f"The network does not give one code of 16 to {LARGEST_CODE} numbers.")
    made = AddOn(name, source, hashlib.sha256(content).hexdigest(), pixels, len(code))
    add_ons_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=add_ons_folder()) as scratch:
        save_atomically(Path(scratch, name, "model.onnx"), content)
        save_atomically(Path(scratch, name, "recogniser.json"), json.dumps(asdict(made)).encode())
        Path(scratch, name).rename(made.folder)
    return made


def remove(name: str) -> None:
    shutil.rmtree(add_on(name).folder)
