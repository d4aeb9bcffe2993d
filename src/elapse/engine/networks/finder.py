"""The finder: a face's centre, size and five key points, at any roll."""

import numpy as np
import torch
from torch import Tensor, nn

from elapse.engine.networks.layers import Conv, doubled, stage

STRIDE = 8
# The sides of an input are multiples of this.
GRAIN = 32
SMALLEST_FACE, LARGEST_FACE = 14, 140
_TYPICAL_FACE = 48


class Finder(nn.Module):
    """Takes pictures in [-1, 1]; every 8 px cell gives a logit and a face (see `cell_faces`)."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(Conv(3, 16, 2), Conv(16, 32, 2), stage(32, 64, 1))
        self.middle = stage(64, 96, 1)
        self.coarse = stage(96, 128, 1)
        self.from_coarse = Conv(128, 96, kernel=1)
        self.from_middle = Conv(96, 64)
        self.refine = Conv(64, 64)
        self.head = nn.Conv2d(64, 14, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(pictures)
        middle = self.middle(fine)
        middle = middle + doubled(self.from_coarse(self.coarse(middle)))
        cells: Tensor = self.head(self.refine(fine + doubled(self.from_middle(middle))))
        return cells.float().permute(0, 2, 3, 1)


def cell_centres(rows: Tensor, columns: Tensor) -> Tensor:
    return (torch.stack([columns, rows], -1) + 0.5) * STRIDE


def cell_logits(cells: Tensor) -> Tensor:
    # Most cells hold no face, and starting there steadies the first steps of training.
    return cells[..., 0] - 4


def cell_faces(cells: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
    """The size of each cell's face, and six points: its centre, then the five key points."""
    size = _TYPICAL_FACE * cells[..., 1].clamp(-3, 3).exp()
    offsets = cells[..., 2:].unflatten(-1, (6, 2)) / 4
    return size, centres[..., None, :] + offsets * size.detach()[..., None, None]


def confident_cells(cells: Tensor, least_logit: float) -> tuple[np.ndarray, np.ndarray]:
    """Which picture each such cell is in, and a row of its logit, size, centre and key points."""
    owners, rows, columns = (cell_logits(cells) > least_logit).nonzero(as_tuple=True)
    cells = cells[owners, rows, columns]
    sizes, points = cell_faces(cells, cell_centres(rows, columns))
    found = torch.column_stack([cell_logits(cells), sizes, points.flatten(1)])
    return owners.cpu().numpy(), found.cpu().numpy()
