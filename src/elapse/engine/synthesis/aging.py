"""Aging a face in a picture, at that picture's own resolution."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.faces.warping import covered_region, cut
from elapse.engine.models import shipped_models
from elapse.engine.networks.decoder import DETAIL_SIGMA, Edit, retouched
from elapse.engine.synthesis.ages import OLDEST, SEXES, YOUNGEST

SIZE = crops.HEAD_SIZE


class Ager:
    """All that depends on the face alone is done here once, so each age costs only a decoder pass."""

    def __init__(self, pixels: np.ndarray, mesh: np.ndarray, code: np.ndarray) -> None:
        self._models = models = shipped_models()
        self._pixels, device = pixels, models.device
        # Apple's GPU lacks the sampling modes that the blend needs.
        self._blending = device.where if device.where.type == "cuda" else torch.device("cpu")
        frame = crops.aligned_frame(crops.HEAD_POINTS, crops.key_points(mesh))
        head = cut(pixels, frame, SIZE)
        self._skips = models.decoder.skip_features(device.pictures(head[None]))
        self._code = self._tensor(code)[None].to(device.where)
        self._palette = self._tensor(_palette(head))

        self._region = rows, columns = covered_region(frame, SIZE, pixels.shape)
        frame = frame - np.array([[0, 0, columns.start], [0, 0, rows.start]])
        region = pixels[self._region]
        self._picture = self._planes(region)
        self._detail = self._picture - self._planes(
            _blurred(region, DETAIL_SIGMA * crops.frame_scale(frame))
        )
        # Torch's sampling grids run from -1 to 1 across a picture.
        half = np.array(region.shape[1::-1]) / 2
        to_head = crops.composed(crops.inverted(frame), np.column_stack([np.diag(half), half]))
        self._in_head = self._grid(to_head * 2 / SIZE - np.array([[0, 0, 1], [0, 0, 1]]))
        self._in_place = self._grid(np.eye(2, 3))
        self._flow_to_grid = self._tensor(frame[:, :2] / half[:, None])

    def aged(
        self, source_age: float, age: float, sex: str | None = None, fine: bool = False
    ) -> np.ndarray:
        """The whole picture with the face at `age`. `fine` resamples more sharply and more slowly."""
        if not YOUNGEST <= age <= OLDEST:
            raise ElapseError(f"The age must be from {YOUNGEST} to {OLDEST} years.")
        conditions = self._tensor([[max(source_age, YOUNGEST)], [age], [SEXES[sex]]])
        decoded = self._models.decoder(self._skips, self._code, *conditions.to(self._code.device))
        edit = Edit(*(field.to(self._blending) for field in decoded))
        colour = torch.einsum("ij,njhw->nihw", 127.5 * self._palette, edit.colour)
        flow = torch.einsum("ij,njhw->nihw", self._flow_to_grid, edit.flow)
        mode = "bicubic" if fine else "bilinear"
        fields = functional.grid_sample(
            torch.cat([colour, edit.detail_gain, flow], 1), self._in_head, mode, align_corners=False
        )
        picture = retouched(self._picture, self._detail, fields[:, :3], fields[:, 3:4])
        moved = functional.grid_sample(
            picture, self._in_place + fields[:, 4:].permute(0, 2, 3, 1), mode, "border", False
        )
        result = self._pixels.copy()
        result[self._region] = cv2.merge(
            list(moved[0].add_(0.5).clamp_(0, 255).byte().cpu().numpy())
        )
        return result

    def _tensor(self, values: object) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(self._blending)

    def _planes(self, pixels: np.ndarray) -> Tensor:
        return self._tensor(np.ascontiguousarray(pixels.transpose(2, 0, 1)))[None]

    def _grid(self, matrix: np.ndarray) -> Tensor:
        return functional.affine_grid(self._tensor(matrix)[None], list(self._picture.shape), False)


def _palette(head: np.ndarray) -> np.ndarray:
    """A matrix that keeps a change's colour out of a grey photo."""
    face = head[64:124, 54:106].reshape(-1, 3).astype(np.float32)
    colourfulness = min(1.0, float(np.abs(face - face.mean(1, keepdims=True)).mean()) / 5)
    return colourfulness * np.eye(3) + (1 - colourfulness) * np.full((3, 3), 1 / 3)


def _blurred(pixels: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur whose cost does not grow with its width."""
    shrink = max(1, sigma / 3)
    size = [max(1, round(side / shrink)) for side in pixels.shape[1::-1]]
    small = cv2.GaussianBlur(
        cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), (0, 0), sigma / shrink
    )
    return cv2.resize(small, pixels.shape[1::-1])
