"""Teaching the shape network from the mesh teacher, rendered turns and fitted real profiles."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from safetensors.numpy import load_file
from torch import Tensor
from torch.nn import functional

from elapse.engine.faces import crops
from elapse.engine.networks.device import Device
from elapse.engine.networks.finder import Finder
from elapse.engine.networks.loading import loaded
from elapse.engine.networks.shape import MESH_POINTS, ShapeNetwork
from elapse.rendering.pose import Pose
from elapse.training.data import augmentation
from elapse.training.data.clutter import Clutter
from elapse.training.data.photos import Sampler, rarity
from elapse.training.data.shards import FACE_MODEL_FILE, Shards
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import contact_sheet
from elapse.training.tasks.task import Task

SIZE = crops.SHAPE_SIZE
TURNED_SHARE = 0.36
NEGATIVE_SHARE = 0.22
# The picture, its mesh, and how far to trust that mesh: 0 where there is no upright face.
Example = tuple[Image.Image, np.ndarray, float]


class ShapeTask(Task):
    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        model = load_file(cache / FACE_MODEL_FILE)
        self.mean, self.twins = model["mean"], model.pop("twins")
        self.network = self.placed(ShapeNetwork())
        self.network.load_state_dict({k: torch.tensor(v) for k, v in model.items()}, strict=False)
        self.optimiser = Optimiser.muon({self.network: preset.rate})
        self.networks = {"shape": self.network}
        self.state = {"network": self.network, "optimiser": self.optimiser}
        self.clutter, self.turned = Clutter(cache), Shards(cache / "turned")
        self.clutter.find_decoys(loaded(Finder(), "finder", device), device, self.photos)
        meshed = self.photos.indices("train", self.photos.has_mesh)
        self.frontal_sampler = Sampler(meshed, 0.15 + self.photos.turn[meshed])
        turned = np.flatnonzero(self.turned["split"] == "train")
        self.turned_sampler = Sampler(turned, rarity(self.turned["set"][turned], 0.6))
        # Alignment, and so matching, rests on the key points.
        self.emphasis = torch.ones(MESH_POINTS, device=device.where)
        self.emphasis[np.ravel(crops.KEY_VERTICES)] = 20

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        images, meshes, trust = zip(
            *(self._example(rng) for _ in range(self.preset.batch)), strict=True
        )
        poses = [Pose.fitted(self.mean, mesh) for mesh in meshes]
        wanted = self.tensor(
            [mesh - (0, 0, pose.origin[2]) for mesh, pose in zip(meshes, poses, strict=True)]
        )
        with self.autocast():
            fit = self.network(augmentation.grainy(self.pictures(images)))
        weight = self.tensor(trust)
        is_face = (weight > 0).float()
        distance = ((fit.mesh - wanted) * wanted.new_tensor([1, 1, 0.5])).norm(dim=2)
        turn = (
            (fit.rotation - self.tensor([pose.rotation for pose in poses])).flatten(1).norm(dim=1)
        )
        losses = {
            "presence": functional.binary_cross_entropy_with_logits(fit.logit, is_face),
            "mesh": distance @ self.emphasis / self.emphasis.sum() @ weight / weight.sum(),
            "rotation": turn @ is_face / is_face.sum(),
            "form": fit.form.square().mean(),
        }
        self.optimiser.step(self.total(losses), pace)
        return losses

    def review(self) -> tuple[dict[str, float], Image.Image]:
        rng, figures, shown = np.random.default_rng(0), {}, []
        for name, shards, indices in (
            (
                "frontal_error_px",
                self.photos,
                self.photos.indices("tune", self.photos.has_mesh)[::12],
            ),
            ("profile_error_px", self.turned, np.flatnonzero(self.turned["split"] == "tune")),
        ):
            if not len(indices):
                continue
            images, meshes = zip(
                *(self._framed(rng, shards, int(i), 0.4) for i in indices), strict=True
            )
            with self.autocast():
                found = self.network(self.pictures(images)).mesh.cpu().numpy()[..., :2]
            figures[name] = np.linalg.norm(found - np.array(meshes)[..., :2], axis=2).mean()
            for image, mesh in zip(images[:24], found, strict=False):
                shown.append(image.resize((2 * SIZE, 2 * SIZE)))
                ImageDraw.Draw(shown[-1]).point((2 * mesh).ravel().tolist(), "lime")
        return figures, contact_sheet(shown, 8)

    def _example(self, rng: np.random.Generator) -> Example:
        kind, looseness = rng.random(), rng.choice([0.35, 1, 1.4], p=[0.5, 0.35, 0.15])
        if kind < 0.85 * NEGATIVE_SHARE:
            image, mesh, trust = self.clutter.decoy(rng), self.mean, 0.0
        elif kind > 1 - TURNED_SHARE:
            index = self.turned_sampler.draw(rng, 1)[0]
            (image, mesh), trust = (
                self._framed(rng, self.turned, index, looseness),
                self.turned["trust"][index],
            )
        else:
            index = self.frontal_sampler.draw(rng, 1)[0]
            (image, mesh), trust = self._framed(rng, self.photos, index, looseness), 1.0
            if kind < NEGATIVE_SHARE:
                # A face that the finder turned the wrong way must be refused, not fitted.
                image, trust = image.rotate(90 * int(rng.integers(1, 4))), 0.0
        if rng.random() < 0.7:
            image = augmentation.recoloured(rng, image, 1.3)
        return (
            (augmentation.degraded(rng, image, 4.5) if rng.random() < 0.25 else image),
            mesh,
            trust,
        )

    def _framed(
        self, rng: np.random.Generator, shards: Shards, index: int, looseness: float
    ) -> tuple[Image.Image, np.ndarray]:
        mesh = shards.mesh(index)
        frame = augmentation.jittered(
            rng, crops.mesh_frame(mesh), SIZE, *looseness * np.array([0.12, 15, 5])
        )
        if rng.random() < 0.5:
            frame, mesh = augmentation.mirrored(frame, SIZE), mesh[self.twins]
        image = augmentation.cut(shards.image(index), frame, SIZE)
        return image, crops.mapped(crops.inverted(frame), mesh)
