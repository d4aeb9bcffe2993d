"""Aging a face in a picture, at that picture's own resolution."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch

from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.faces.warping import covered_region, cut, index_matrix
from elapse.engine.models import Models, shipped_models, with_models
from elapse.engine.networks.decoder import DETAIL_SIGMA
from elapse.engine.synthesis.ages import OLDEST, SEXES, YOUNGEST, Aging
from elapse.engine.synthesis.hair import Hair

_TINT = (255, 60, 170)
SIZE = crops.HEAD_SIZE
# A large scan is edited a band at a time, so that memory stays near the photo's own size.
_BAND_PIXELS = 2**19


class Ager:
    """All that depends on the face alone is done here once, so each age costs only a decoder pass."""

    def __init__(
        self,
        pixels: np.ndarray,
        mesh: np.ndarray,
        code: np.ndarray,
        inside: np.ndarray | None = None,
    ) -> None:
        """`inside` masks the real photo, if the picture goes beyond it."""
        self._pixels, self._code = pixels, code
        frame = crops.aligned_frame(crops.HEAD_POINTS, crops.key_points(mesh))
        self._head = head = cut(pixels, frame, SIZE)
        rows, columns = self._region = covered_region(frame, SIZE, pixels.shape)
        self._frame = frame - np.array([[0, 0, columns.start], [0, 0, rows.start]])
        region = pixels[self._region]
        inside = np.ones(region.shape[:2], np.uint8) if inside is None else inside[self._region]
        inside = cut(inside, self._frame, SIZE)
        head *= inside[..., None]
        mesh = crops.mapped(crops.inverted(frame), mesh)
        self._hair, self._eyes = Hair(head, mesh, inside), _eyes(mesh)
        self._encodings: dict[Models, list[torch.Tensor]] = {}
        self._palette = _palette(head)
        self._smooth = _blurred(region, DETAIL_SIGMA * crops.frame_scale(frame))

    def stand_between(self, first: "Ager", second: "Ager", share: float) -> None:
        """Take on a mix of two faces' codes and skip features."""
        models = shipped_models()
        pairs = zip(first._encoding(models), second._encoding(models), strict=True)
        self._encodings[models] = [torch.lerp(a, b, share) for a, b in pairs]

    def attention(self, aging: Aging) -> np.ndarray:
        """The aged picture, tinted by the decoder's attention mask."""
        result, mask = self.aged(aging), with_models(self._edit, aging)[3]
        region = result[self._region]
        share = 0.7 * self._spread(mask, slice(0, len(region)))
        region[:] = cv2.blendLinear(np.full_like(region, _TINT), region, share, 1 - share)
        return result

    def aged(self, aging: Aging) -> np.ndarray:
        """The whole picture with the face at another age."""
        colour, gain, flow, _ = with_models(self._edit, aging)
        colour, flow = (
            cv2.transform(colour, 127.5 * self._palette),
            cv2.transform(flow, self._frame[:, :2]),
        )

        source = self._pixels[self._region]
        retouched = np.empty_like(source)
        for band in self._bands():
            # Less detail is more of the smooth picture.
            fading = -self._spread(gain, band)
            softened = cv2.blendLinear(self._smooth[band], source[band], fading, 1 - fading)
            retouched[band] = cv2.add(softened, self._spread(colour, band), dtype=cv2.CV_8U)
        result = self._pixels.copy()
        for band in self._bands():
            places = self._spread(flow, band)
            places[..., 0] += np.arange(source.shape[1], dtype=np.float32)
            places[..., 1] += np.arange(band.start, band.stop, dtype=np.float32)[:, None]
            result[self._region][band] = cv2.remap(
                retouched, places, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
            )
        return result

    def _encoding(self, models: Models) -> list[torch.Tensor]:
        if models not in self._encodings:
            code = torch.tensor(self._code[None], dtype=torch.float32, device=models.device.where)
            skips = models.decoder.skip_features(models.device.pictures(self._head[None]))
            self._encodings[models] = [code, *skips]
        return self._encodings[models]

    def _edit(self, models: Models, aging: Aging) -> list[np.ndarray]:
        if not YOUNGEST <= aging.age <= OLDEST:
            raise ElapseError(f"The age must be from {YOUNGEST} to {OLDEST} years.")
        code, *skips = self._encoding(models)
        conditions = [[max(aging.source_age, YOUNGEST)], [aging.age], [SEXES[aging.sex]]]
        edit = models.decoder(skips, code, *code.new_tensor(conditions))
        colour, gain, flow, attention = (
            field[0].permute(1, 2, 0).contiguous().cpu().numpy() for field in edit
        )
        # Eye colour identifies people, and the decoder would give children blue eyes.
        colour = colour - self._eyes * cv2.transform(colour, np.eye(3) - 1 / 3)
        hair_colour, hair_gain = self._hair.change(aging.source_age, aging.age)
        skin = 1 - self._hair.mask[..., None]
        return [
            skin * colour + 2 * hair_colour,
            skin * gain + hair_gain[..., None],
            flow,
            attention,
        ]

    def _bands(self) -> Iterator[slice]:
        height, width = self._smooth.shape[:2]
        step = _BAND_PIXELS // width + 1
        return (slice(top, min(height, top + step)) for top in range(0, height, step))

    def _spread(self, field: np.ndarray, band: slice) -> np.ndarray:
        """A field over the head crop, as it falls on these rows of the region."""
        frame = self._frame - np.array([[0, 0, 0], [0, 0, band.start]])
        # Linear interpolation shows its grid once a crop pixel covers many of the photo's.
        method = cv2.INTER_CUBIC if crops.frame_scale(frame) > 3.5 else cv2.INTER_LINEAR
        return cv2.warpAffine(
            field,
            index_matrix(frame),
            (self._smooth.shape[1], band.stop - band.start),
            flags=method,
        )


def _eyes(mesh: np.ndarray) -> np.ndarray:
    """A soft mask over both eyes, in the head crop."""
    mask = np.zeros((SIZE, SIZE), np.float32)
    for middle in crops.key_points(mesh)[:2].round().astype(int).tolist():
        cv2.ellipse(mask, middle, (9, 6), 0, 0, 360, (1,), -1)
    return cv2.GaussianBlur(mask, (0, 0), 1.5)[..., None]


def _palette(head: np.ndarray) -> np.ndarray:
    """A matrix that keeps a change's colour out of a grey photo."""
    face = head[64:124, 54:106].reshape(-1, 3).astype(np.float32)
    colourfulness = min(1.0, float(np.abs(face - face.mean(1, keepdims=True)).mean()) / 5)
    return colourfulness * np.eye(3) + (1 - colourfulness) * np.full((3, 3), 1 / 3)


def _blurred(pixels: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur whose cost does not grow with its width."""
    shrink = max(1, sigma / 3)
    size = [max(1, round(side / shrink)) for side in pixels.shape[1::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / shrink), pixels.shape[1::-1])
