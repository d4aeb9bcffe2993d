"""Where an add-on recogniser comes from: the model hub, or the user's own disk."""

import hashlib
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from elapse.engine.errors import ElapseError
from elapse.engine.matching.recognisers.add_ons import LARGEST_MODEL, AddOn, check_name, install
from elapse.engine.photos.files import as_text


@dataclass(frozen=True)
class Published:
    title: str
    repository: str
    file: str
    licence: str
    sha256: str
    pixels: str


HUB = {
    "sface": Published(
        "SFace",
        "opencv/face_recognition_sface",
        "face_recognition_sface_2021dec.onnx",
        "Apache-2.0",
        "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
        "bytes",
    ),
    "auraface": Published(
        "AuraFace",
        "fal/AuraFace-v1",
        "glintr100.onnx",
        "Apache-2.0",
        "a7933ea5330113b01c9b60351d8f4c33003f145d8470ac5f0e52ee2effe25c60",
        "signed",
    ),
}


def add_recogniser(source: str, name: str | None = None, pixels: str | None = None) -> AddOn:
    """`source` is a name in `HUB`, an ONNX file, or a folder that holds one."""
    if published := HUB.get(source.lower()) if not os.path.exists(source) else None:
        check_name(name := name or source.lower())
        return install(name, published.repository, _downloaded(published), published.pixels)
    path = _model_file(Path(source))
    content = path.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    known = next((found for found in HUB.values() if found.sha256 == digest), None)
    # Fed the wrong way, a network still gives codes, only useless ones.
    usual = known.pixels if known else "bytes" if "sface" in path.stem.lower() else "signed"
    name = name or re.sub(r"[^a-z0-9_]+", "-", path.stem.lower()).strip("-_")[:40]
    return install(name, as_text(path.name), content, pixels or usual)


def _model_file(path: Path) -> Path:
    if path.is_dir():
        if len(files := sorted(path.glob("*.[oO][nN][nN][xX]"))) != 1:
            held = ", ".join(file.name for file in files) or "no .onnx file"
            raise ElapseError(f"{path} holds {held}. Name the recogniser's own file.")
        path = files[0]
    if not path.is_file():
        raise ElapseError(f"{path} is not a file, a folder, or one of {', '.join(HUB)}.")
    if path.stat().st_size > LARGEST_MODEL:
        raise ElapseError(f"{path.name} is larger than the limit of {LARGEST_MODEL >> 30} GB.")
    return path


def _downloaded(published: Published) -> bytes:
    # Read when the library is imported.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    with tempfile.TemporaryDirectory() as scratch:
        try:
            path = hf_hub_download(
                published.repository,
                published.file,
                local_dir=scratch,
                cache_dir=scratch,
                token=False,
                endpoint=os.environ.get("HF_ENDPOINT"),
            )
        except Exception as error:  # The library passes on whatever its HTTP client raises.
            raise ElapseError(
                f"{published.title} could not be downloaded, and nothing was installed. Try again, "
                f"or fetch {published.file} from {published.repository} elsewhere and add the file."
            ) from error
        content = Path(path).read_bytes()
    if hashlib.sha256(content).hexdigest() != published.sha256:
        raise ElapseError(
            f"The download of {published.title} does not have the expected hash. Nothing was installed."
        )
    return content
