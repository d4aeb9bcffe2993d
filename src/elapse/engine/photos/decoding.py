"""Any photo's bytes as upright 8-bit sRGB."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from elapse.engine.errors import ElapseError
from elapse.engine.photos import synthetic
from elapse.engine.photos.files import PhotoFile

LARGEST_MEGAPIXELS = 300
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "BMP", "GIF", "JPEG2000", "PPM")
_HEAVY_FILE = 32 * 2**20
_QUARTER_TURNS = (5, 6, 7, 8)
_SRGB = ImageCms.createProfile("sRGB")

register_heif_opener()
# Pillow's own limit is below a large scan. Ours replaces it, and names the photo's size.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Decoded:
    pixels: np.ndarray
    shrink: int
    """Pixels of the photo for each of these, along one side."""
    size: tuple[int, int]
    """The upright photo's own width and height."""
    suffix: str
    synthetic: bool


def decode(content: bytes, at_least: int | None = None) -> Decoded:
    """With `at_least`, a large photo is halved for as long as its longer side keeps that many pixels."""
    if not content:
        raise ElapseError("The file is empty.")
    with _opened(io.BytesIO(content)) as image:
        return _decode(image, at_least)


def read_photo(file: PhotoFile) -> bytes:
    """The file's bytes. A heavy file that is no photo, or too large a one, is refused from its header."""
    if file.content is None and file.size() > _HEAVY_FILE and os.access(file.path, os.R_OK):
        with file.path.open("rb") as stream, _opened(stream):
            pass
    return file.read()


@contextmanager
def _opened(stream: IO[bytes]) -> Iterator[Image.Image]:
    try:
        image = Image.open(stream, formats=FORMATS)
        if image.width * image.height > LARGEST_MEGAPIXELS * 10**6:
            raise ElapseError(
                f"The photo is {image.width:,} by {image.height:,} pixels, "
                f"over the limit of {LARGEST_MEGAPIXELS} megapixels."
            )
        yield image
    except (ElapseError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise ElapseError(
            "The file is not a photo in a format that Elapse reads, or is damaged."
        ) from error
    except Exception as error:  # Pillow's decoders raise many types for bad data.
        raise ElapseError(f"The photo is damaged or incomplete ({str(error).strip()}).") from error


def _decode(image: Image.Image, at_least: int | None) -> Decoded:
    width, height = image.size
    suffix = {"JPEG": "jpg", "MPO": "jpg", "HEIF": "heic", "JPEG2000": "jp2"}.get(
        image.format or ""
    )
    suffix = "." + (suffix or str(image.format).lower())
    shrink = 1
    while (
        at_least
        and max(width, height) >= 2 * shrink * at_least
        and min(width, height) >= 2 * shrink
    ):
        shrink *= 2
    if suffix == ".jpg":
        image.draft(None, (width // shrink, height // shrink))
    drafted = round(width / image.width)
    # Loading turns a TIFF upright and drops its tag, and a HEIC arrives upright without one.
    image.load()
    if drafted == 1:
        width, height = image.size
    if image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
        width, height = height, width
    tagged = synthetic.is_tagged(image)
    ImageOps.exif_transpose(image, in_place=True)
    pixels = np.array(_srgb(image, shrink // drafted))
    return Decoded(pixels, shrink, (width, height), suffix, tagged or synthetic.has_margin(pixels))


def _srgb(image: Image.Image, shrink: int) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(np.asarray(image))
    elif image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if shrink > 1:
        image = image.reduce(shrink)
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not ImageCms.getProfileDescription(source).startswith("sRGB"):
                image = ImageCms.profileToProfile(image, source, _SRGB, outputMode="RGB") or image
        except (OSError, ImageCms.PyCMSError):
            pass  # Viewers too ignore a profile that is broken or does not fit the pixels.
    return image if image.mode == "RGB" else image.convert("RGB")


def _eight_bit(levels: np.ndarray) -> Image.Image:
    """Deep grey, whose writer may have used only 8, 10, 12 or 14 of the bits, or floats up to 1."""
    peak = float(np.nanmax(levels))
    white = next((top for top in (1, 255, 1023, 4095, 16383, 65535) if peak <= top), peak)
    scaled = np.multiply(levels, 255 / white, dtype=np.float32)
    return Image.fromarray(
        np.nan_to_num(scaled, copy=False).clip(0, out=scaled).round(out=scaled).astype(np.uint8)
    )


def encoded(pixels: np.ndarray, kind: str = "JPEG") -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=88, compress_level=1)
    return file.getvalue()
