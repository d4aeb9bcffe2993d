"""The shape network: a face's dense 3D shape and pose, and whether it is a face at all."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from elapse.engine.faces.crops import SHAPE_SIZE
from elapse.engine.networks.layers import Conv, Flatten, stage

FORM_SIZE = 64
MESH_POINTS = 468
HEAD_TRIANGLES = 1474
_TYPICAL_SCALE = 0.29 * SHAPE_SIZE


class ShapeFit(NamedTuple):
    logit: Tensor
    mesh: Tensor
    """In crop pixels; depth is measured from the head's origin."""
    rotation: Tensor
    form: Tensor


class ShapeNetwork(nn.Module):
    """Takes roughly upright crops in [-1, 1]."""

    mean: Tensor
    basis: Tensor
    triangles: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            Conv(3, 24, 2),
            stage(24, 48, 1),
            stage(48, 96, 1),
            stage(96, 128, 2),
            Conv(128, 160, 2),
            Flatten(),
            nn.Linear(160 * 3 * 3, 384),
            nn.ReLU(),
        )
        self.head = nn.Linear(384, 10 + FORM_SIZE)
        nn.init.zeros_(self.head.weight)
        self.register_buffer("mean", torch.zeros(MESH_POINTS, 3))
        self.register_buffer("basis", torch.zeros(FORM_SIZE, MESH_POINTS, 3))
        self.register_buffer("triangles", torch.zeros(HEAD_TRIANGLES, 3, dtype=torch.int32))

    def forward(self, crops: Tensor) -> ShapeFit:
        features = self.trunk(crops).float()
        # Geometry needs more digits than half precision has.
        with torch.autocast(crops.device.type, enabled=False):
            logit, axes, scale, shift, form = self.head(features).split([1, 6, 1, 2, FORM_SIZE], 1)
            rotation = rotation_from_axes(axes / 4)
            shape = self.mean + (form @ self.basis.flatten(1)).view(-1, MESH_POINTS, 3)
            origin = nn.functional.pad(SHAPE_SIZE * (0.5 + shift / 16), (0, 1))
            size = _TYPICAL_SCALE * (scale / 8).exp()
            mesh = size[..., None] * shape @ rotation.mT + origin[:, None]
        return ShapeFit(4 * logit[:, 0], mesh, rotation, form)


def rotation_from_axes(axes: Tensor) -> Tensor:
    """Gram-Schmidt on two axes, each given as its change from facing the camera."""
    across, down = (axes + axes.new_tensor([1, 0, 0, 0, 1, 0])).chunk(2, 1)
    down = nn.functional.normalize(down)
    across = nn.functional.normalize(across - (across * down).sum(1, keepdim=True) * down)
    return torch.stack([across, down, torch.linalg.cross(across, down)], 2)
