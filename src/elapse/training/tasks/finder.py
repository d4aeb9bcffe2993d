"""Teaching the finder on made-up scenes of photos that the detection teacher labelled."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor
from torch.nn import functional

from elapse.engine.networks.device import Device
from elapse.engine.networks.finder import STRIDE, Finder, cell_centres, cell_faces, cell_logits
from elapse.training.data import augmentation
from elapse.training.data.clutter import Clutter
from elapse.training.data.scenes import SCENE_SIZE, SceneFace, Scenes
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import contact_sheet
from elapse.training.tasks.task import Task

CELLS = SCENE_SIZE // STRIDE


class FinderTask(Task):
    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self.network = self.placed(Finder())
        self.optimiser = Optimiser.muon({self.network: preset.rate})
        self.networks = {"finder": self.network}
        self.state = {"network": self.network, "optimiser": self.optimiser}
        self.clutter = Clutter(cache)
        self.scenes = Scenes(self.photos, self.clutter, "train")
        self._centres = cell_centres(*torch.meshgrid(*[torch.arange(CELLS)] * 2, indexing="ij"))

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        images, faces = zip(
            *(self.scenes.scene(rng) for _ in range(self.preset.batch)), strict=True
        )
        with self.autocast():
            cells = self.network(augmentation.grainy(self.pictures(images)))
        losses = self._losses(cells, faces)
        self.optimiser.step(self.total(losses), pace)
        return losses

    def review(self) -> tuple[dict[str, float], Image.Image]:
        rng, scenes = np.random.default_rng(0), Scenes(self.photos, self.clutter, "tune")
        images, faces = zip(*(scenes.scene(rng) for _ in range(256)), strict=True)
        with self.autocast():
            cells = self.network(self.pictures(images))
        points = cell_faces(cells.cpu(), self._centres)[1]
        for image, found, logits in zip(images, points, cell_logits(cells).cpu(), strict=True):
            for face in found[logits > 0].tolist():
                ImageDraw.Draw(image).line([tuple(face[i]) for i in (3, 1, 2, 3, 4, 5)], "lime")
        losses = self._losses(cells, faces)
        figures = {"presence_loss": losses["presence"], "point_error": losses["points"]}
        return {name: x.item() for name, x in figures.items()}, contact_sheet(images[:70], 10)

    def _losses(self, cells: Tensor, faces: tuple[list[SceneFace], ...]) -> dict[str, Tensor]:
        present, counted, sizes, points = map(
            self.tensor, zip(*map(self._targets, faces), strict=True)
        )
        logits = cell_logits(cells)
        errors = functional.binary_cross_entropy_with_logits(logits, present, reduction="none")
        # Focal weighting: the many easy background cells would otherwise drown the rest.
        focus = (logits.sigmoid() - present).abs() * counted
        found_sizes, found_points = cell_faces(cells, self._centres.to(cells.device))
        # Every face counts alike, however many cells it covers.
        share = present / sizes.clamp(STRIDE * 4) ** 2
        share = share / share.sum().clamp(1e-9)
        offsets = (found_points - points).abs().mean((-1, -2)) / sizes
        return {
            "presence": (errors * focus).sum() / present.sum().clamp(1),
            "size": ((found_sizes / sizes).log().abs() * share).sum(),
            "points": (offsets * share).sum(),
        }

    def _targets(self, faces: list[SceneFace]) -> tuple[np.ndarray, ...]:
        present, counted = np.zeros((CELLS, CELLS)), np.ones((CELLS, CELLS))
        sizes, points = np.ones((CELLS, CELLS)), np.zeros((CELLS, CELLS, 6, 2))
        for face in faces:
            distance = np.linalg.norm(self._centres.numpy() - face.points[0], axis=2)
            reach = max(0.75 * STRIDE, 0.13 * face.size)
            counted[distance < max(1.2 * STRIDE, 0.3 * face.size)] = 0
            if face.certain:
                near = distance < reach
                present[near], sizes[near], points[near] = 1, face.size, face.points
        return present, np.maximum(counted, present), sizes, points
