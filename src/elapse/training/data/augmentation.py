"""Jittered crops, and the wear that case photos have: fading, casts, blur, grain and JPEG."""

import io

import numpy as np
import torch
from PIL import Image, ImageFilter
from torch import Tensor
from torch.nn import functional

from elapse.engine.faces import crops

MIRRORED_POINTS = [1, 0, 2, 4, 3]
_LUMA = np.array([0.299, 0.587, 0.114])


def cut(image: Image.Image, frame: np.ndarray, size: int) -> Image.Image:
    """The square crop, black beyond the picture: the Pillow twin of `faces.warping.cut`."""
    shrink = int(crops.frame_scale(frame) + 0.3)
    if shrink > 1:
        image, frame = image.reduce(shrink), frame / shrink
    affine = Image.Transform.AFFINE
    return image.transform((size, size), affine, frame.ravel().tolist(), Image.Resampling.BILINEAR)


def jittered(
    rng: np.random.Generator, frame: np.ndarray, size: int, zoom: float, turn: float, shift: float
) -> np.ndarray:
    """The frame disturbed by these standard deviations: log scale, degrees and crop pixels."""
    middle = size / 2 * (1 + 1j)
    change = np.exp(complex(rng.normal(0, zoom), np.radians(rng.normal(0, turn))))
    moved = middle + complex(*rng.normal(0, shift, 2))
    return crops.composed(frame, crops.similarity(change, middle, moved))


def mirrored(frame: np.ndarray, size: int) -> np.ndarray:
    return crops.composed(frame, np.array([[-1, 0, size], [0, 1, 0]]))


def recoloured(rng: np.random.Generator, image: Image.Image, strength: float = 1) -> Image.Image:
    """A random exposure and cast, and sometimes a grey or toned print."""
    monochrome = rng.random() < 0.25 * strength
    saturation = 0 if monochrome else np.exp(rng.normal(-0.05, 0.25 * strength))
    mix = saturation * np.eye(3) + (1 - saturation) * _LUMA
    warmth = rng.normal(0.03, 0.09 * strength) * np.array([1, 0, -1])
    cast = 0 if monochrome and rng.random() < 0.6 else warmth + rng.normal(0, 0.02 * strength, 3)
    contrast = np.exp(rng.normal(-0.08, 0.18) * strength)
    offset = np.full(3, 128 * (1 - contrast) + rng.normal(0, 16 * strength))
    matrix = np.column_stack([np.diag(contrast * (np.ones(3) + cast)) @ mix, offset])
    return image.convert("RGB", tuple(matrix.ravel()))


def degraded(rng: np.random.Generator, image: Image.Image, worst_shrink: float = 4) -> Image.Image:
    """The picture as a small, soft or heavily compressed copy would show it."""
    size = image.size
    if rng.random() < 0.4:
        return image.filter(ImageFilter.GaussianBlur(rng.uniform(0.1, 0.45) * worst_shrink))
    shrink = worst_shrink ** rng.random()
    small = image.resize((round(size[0] / shrink), round(size[1] / shrink)))
    file = io.BytesIO()
    small.save(file, "JPEG", quality=int(rng.integers(25, 90)))
    return Image.open(file).resize(size, Image.Resampling.BILINEAR)


def grainy(pictures: Tensor) -> Tensor:
    """Film grain, which the training sets' compression has smoothed away, on about a third."""
    count, _, height, width = pictures.shape
    amount = (torch.rand(count, 1, 1, 1, device=pictures.device) - 0.65).clamp(0) * 0.2
    grain = amount * torch.randn(count, 1, height, width, device=pictures.device)
    return pictures + grain.to(pictures.dtype)


def warped(pictures: Tensor, amount: float) -> Tensor:
    """Smoothly reshaped faces. To the teacher they are new people, which enlarges the set."""
    count, _, height, width = pictures.shape
    field = torch.randn(count, 2, 6, 6, device=pictures.device)
    mirror = field.flip(3) * field.new_tensor([-1, 1]).view(2, 1, 1)
    field = (field + 0.8 * mirror) * amount * torch.rand_like(field[:, :1, :1, :1])
    field = functional.interpolate(field, (height, width), mode="bicubic")
    return displaced(pictures.float(), field).to(pictures.dtype, memory_format=torch.channels_last)


def displaced(pictures: Tensor, field: Tensor, mode: str = "bilinear") -> Tensor:
    """Each pixel taken from `field` away, where the picture is two units wide."""
    unmoved = torch.eye(2, 3, device=pictures.device)[None]
    grid = functional.affine_grid(unmoved, [1, *pictures.shape[1:]], align_corners=False)
    return functional.grid_sample(pictures, grid + field.permute(0, 2, 3, 1), mode, "border", False)
