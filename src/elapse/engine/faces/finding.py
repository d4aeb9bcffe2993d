"""Running the finder over each picture at every scale that it needs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from elapse.engine.faces import crops
from elapse.engine.models import Models
from elapse.engine.networks.finder import GRAIN, confident_cells

# The finder is trusted from about 15 to 130 px, so scales may lie five times apart.
FINEST_SCALE = 0.62
SCALE_STEP = 5
COARSEST_SIDE = 128
# Lenient, because the shape network has the last word.
LEAST_LOGIT = -1.0
LIKELY_LOGIT, SURE_LOGIT = 2.0, 3.5
TINY, LARGEST_LOOK = 40, 4096
# A very soft or tiny face looks sharper from further away.
SECOND_LOOK_SIDE = 64
# Where every face is wider than this, in the searched picture, smaller ones are not looked for.
CLOSE_UP = 96
_BATCH_PIXELS = 32 * 128 * 128
# A padded picture, and the original's pixels for each of its own along x and y.
_Level = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Sighting:
    frame: np.ndarray
    """Where the shape network should look."""
    logit: float


def find_faces(models: Models, pictures: Sequence[np.ndarray]) -> list[list[Sighting]]:
    cells = _cells(models, [_levels(picture, _sides(max(picture.shape))) for picture in pictures])
    doubtful = [index for index, found in enumerate(cells) if not np.any(found[:, 0] > SURE_LOGIT)]
    second_looks = _cells(
        models, [_levels(pictures[index], [SECOND_LOOK_SIDE]) for index in doubtful]
    )
    for index, found in zip(doubtful, second_looks, strict=True):
        cells[index] = np.concatenate([cells[index], found])
    return [_merged(_with_neighbours(models, *pair)) for pair in zip(pictures, cells, strict=True)]


def may_hide_smaller(sightings: Sequence[Sighting]) -> bool:
    """Whether a larger copy is worth searching: this one shows a small face, or none."""
    scales = [crops.frame_scale(s.frame) for s in sightings if s.logit > SURE_LOGIT]
    return min(scales, default=0) * crops.SHAPE_SIZE / crops.SHAPE_MARGIN < CLOSE_UP


def _with_neighbours(models: Models, picture: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Tiny faces come in crowds, so the place around them is searched again at full size."""
    centres = cells[(cells[:, 0] > LIKELY_LOGIT) & (cells[:, 1] < TINY), 2:4]
    if not len(centres) or max(picture.shape) <= COARSEST_SIDE:
        return cells
    left, top = corner = (centres.min(0) - 6 * TINY).clip(0).astype(int)
    right, bottom = (centres.max(0) + 6 * TINY).astype(int)
    region = picture[top:bottom, left:right]
    (found,) = _cells(models, [_levels(region, [min(max(region.shape), LARGEST_LOOK)])])
    found[:, 2:] += np.tile(corner, 6)
    return np.concatenate([cells, found])


def _sides(longer_side: int) -> list[int]:
    sides = [max(COARSEST_SIDE, GRAIN * round(longer_side * FINEST_SCALE / GRAIN))]
    while sides[-1] > COARSEST_SIDE:
        sides.append(max(96, GRAIN * -(-sides[-1] // SCALE_STEP // GRAIN)))
    return sides


def _levels(picture: np.ndarray, sides: Sequence[int]) -> list[_Level]:
    extent, levels = np.array(picture.shape[1::-1]), []
    for side in sides:
        size = np.maximum(1, np.round(extent * side / extent.max())).astype(int)
        while min(picture.shape[1::-1] / size) >= 2:
            # Halving is far quicker than one area resize by an odd factor.
            picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
        picture = cv2.resize(picture, size.tolist())
        right, bottom = (-size % GRAIN).tolist()
        levels.append(
            (cv2.copyMakeBorder(picture, 0, bottom, 0, right, cv2.BORDER_CONSTANT), extent / size)
        )
    return levels


def _cells(models: Models, pyramids: Sequence[list[_Level]]) -> list[np.ndarray]:
    """Each picture's confident cells, in its own pixels. Levels of one shape share a batch."""
    by_shape = defaultdict(list)
    for index, pyramid in enumerate(pyramids):
        for level, stretch in pyramid:
            by_shape[level.shape].append((index, level, stretch))
    rows: list[list[np.ndarray]] = [[] for _ in pyramids]
    for shape, levels in by_shape.items():
        step = max(1, _BATCH_PIXELS // (shape[0] * shape[1]))
        for start in range(0, len(levels), step):
            indices, batch, stretches = zip(*levels[start : start + step], strict=True)
            owners, found = confident_cells(
                models.finder(models.device.pictures(np.stack(batch))), LEAST_LOGIT
            )
            for place, (index, stretch) in enumerate(zip(indices, stretches, strict=True)):
                rows[index].append(
                    found[owners == place] * [1, stretch.max(), *stretch.tolist() * 6]
                )
    return [np.concatenate(found) for found in rows]


def _merged(cells: np.ndarray) -> list[Sighting]:
    """One sighting for each cluster of cells, averaged by confidence."""
    cells, sightings = cells[np.argsort(-cells[:, 0], kind="stable")], []
    while len(cells):
        apart = np.linalg.norm(cells[:, 2:4] - cells[0, 2:4], axis=1)
        same = (apart < 0.35 * cells[0, 1]) & (np.abs(np.log(cells[:, 1] / cells[0, 1])) < 0.7)
        face = np.average(cells[same], 0, np.exp(cells[same, 0]))
        sightings.append(
            Sighting(crops.upright_frame(face[2:4], face[1], face[4:].reshape(5, 2)), cells[0, 0])
        )
        cells = cells[~same]
    return sightings
