"""The mark on aged and turned pictures: a margin that people see, and a tag that programs read."""

import hashlib
import zlib
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from elapse.engine.saving import save_atomically

NOTICE = "SYNTHETIC, NOT A PHOTOGRAPH"
_TAG = "Elapse synthetic"
_AMBER, _BLACK = (255, 190, 40), (20, 20, 20)
_STRIPES = 24
_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
    'Iptc4xmpExt:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/'
    'compositeWithTrainedAlgorithmicMedia"/></rdf:RDF></x:xmpmeta>'
)


def marked(pixels: np.ndarray, caption: str) -> Image.Image:
    """The picture, untouched, above a margin that says what it is."""
    height, width = pixels.shape[:2]
    line, stripe = _margin(pixels)
    image = Image.new("RGB", (width, marked_height(pixels)), _AMBER)
    image.paste(Image.fromarray(pixels))
    draw = ImageDraw.Draw(image)
    for text, size, middle in ((NOTICE, line, 0.9), (caption, 0.85 * line, 2.15)):
        draw.text(
            (width / 2, height + middle * line), text, _BLACK, ImageFont.load_default(size), "mm"
        )
    for block in range(0, _STRIPES, 2):
        left, right = (round(edge * width / _STRIPES) for edge in (block, block + 1))
        draw.rectangle((left, image.height - stripe, max(left, right - 1), image.height), _BLACK)
    return image


def marked_height(pixels: np.ndarray) -> int:
    line, stripe = _margin(pixels)
    return len(pixels) + 3 * line + stripe


def _margin(pixels: np.ndarray) -> tuple[int, int]:
    """The height of a line of text, and of the stripes."""
    height, width = pixels.shape[:2]
    line = max(6, round(min(width / (19 if width < 400 else 30), max(height / 14, 6))))
    return line, max(4, line // 2)


def marked_png(pixels: np.ndarray, caption: str, source: str) -> bytes:
    """`source` is the SHA-256 of the photo that the picture was made from."""
    tags, file = PngInfo(), BytesIO()
    tags.add_text(_TAG, source)
    tags.add_text("Description", f"{NOTICE}. {caption}.")
    tags.add_itxt("XML:com.adobe.xmp", _XMP)
    marked(pixels, caption).save(
        file, "PNG", pnginfo=tags, compress_level=1, compress_type=zlib.Z_RLE
    )
    return file.getvalue()


def save_marked(pixels: np.ndarray, caption: str, source: str, path: Path) -> None:
    save_atomically(path, marked_png(pixels, caption, source))


def save_marked_animation(
    frames: Sequence[tuple[np.ndarray, str]], source: str, path: Path
) -> None:
    """A GIF that rests on its first and last frames."""
    images, file = [marked(*frame) for frame in frames], BytesIO()
    # One palette for all, or flat areas flicker.
    palette = Image.fromarray(np.vstack([*map(np.asarray, images[::8])])[::2, ::2]).quantize(255)
    first, *rest = (image.quantize(palette=palette) for image in images)
    pauses = [900, *[90] * (len(rest) - 1), 1500]
    tag = text_tag(source)
    first.save(file, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0, comment=tag)
    save_atomically(path, file.getvalue())


def text_tag(source: str) -> str:
    """The tag for a file that has only a comment to hold it."""
    return f"{NOTICE}. {_TAG}\t{source}"


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:10]


def may_write(path: Path, source: str) -> bool:
    """Only a file made from the same photo is ever overwritten."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        # Every kind of tag comes before the pixels. PNG parts its name from its value with a zero.
        return f"{_TAG}\t{source}".encode() in file.read(4096).replace(b"\0", b"\t")


def is_tagged(image: Image.Image) -> bool:
    return _TAG in image.info or _TAG in str(image.info.get("comment"))


def has_margin(pixels: np.ndarray) -> bool:
    """Whether the margin's stripes are there, as they still are after resizing or saving as JPEG."""
    columns = ((np.arange(_STRIPES) + 0.5) * pixels.shape[1] / _STRIPES).astype(int)
    expected = np.tile([_BLACK, _AMBER], (_STRIPES // 2, 1))
    return bool(np.abs(pixels[-1, columns] - expected).mean() < 32)
