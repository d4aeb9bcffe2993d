"""Contact sheets for watching a run."""

from collections.abc import Sequence

from PIL import Image
from torch import Tensor


def as_images(pictures: Tensor) -> list[Image.Image]:
    pixels = ((pictures.detach().float() + 1) * 127.5).clamp(0, 255).byte().permute(0, 2, 3, 1)
    return [Image.fromarray(picture) for picture in pixels.cpu().numpy()]


def contact_sheet(images: Sequence[Image.Image], columns: int) -> Image.Image:
    width, height = images[0].size
    sheet = Image.new("RGB", (columns * width, -(-len(images) // columns) * height))
    for index, image in enumerate(images):
        sheet.paste(image, (index % columns * width, index // columns * height))
    return sheet
