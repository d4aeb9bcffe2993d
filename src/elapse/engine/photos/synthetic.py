"""The mark on aged and turned pictures: a margin that people see, and a tag that programs read."""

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
    line = max(6, round(width / (19 if width < 400 else 30)))
    stripe = max(4, line // 2)
    image = Image.new("RGB", (width, height + 3 * line + stripe), _AMBER)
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


def save_marked(pixels: np.ndarray, caption: str, source: str, path: Path) -> None:
    """`source` is the SHA-256 of the photo that the picture was made from."""
    tags, file = PngInfo(), BytesIO()
    tags.add_text(_TAG, source)
    tags.add_text("Description", f"{NOTICE}. {caption}.")
    tags.add_itxt("XML:com.adobe.xmp", _XMP)
    marked(pixels, caption).save(file, "PNG", pnginfo=tags, compress_level=1)
    save_atomically(path, file.getvalue())


def may_write(path: Path, source: str) -> bool:
    """Only a picture made from the same photo is ever overwritten."""
    if not path.exists():
        return True
    try:
        with Image.open(path, formats=["PNG"]) as image:
            return image.info.get(_TAG) == source
    except OSError:
        return False


def is_tagged(image: Image.Image) -> bool:
    return _TAG in image.info


def has_margin(pixels: np.ndarray) -> bool:
    """Whether the margin's stripes are there, as they still are after resizing or saving as JPEG."""
    columns = ((np.arange(_STRIPES) + 0.5) * pixels.shape[1] / _STRIPES).astype(int)
    expected = np.tile([_BLACK, _AMBER], (_STRIPES // 2, 1))
    return bool(np.abs(pixels[-1, columns] - expected).mean() < 32)
