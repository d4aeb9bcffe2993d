"""Distilling the AIM encoder from the recognition teacher, and teaching it apparent age."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor, nn
from torch.nn import functional

from elapse.engine.networks.device import Device
from elapse.engine.networks.encoder import (
    AGE_CLASSES,
    STAGE_WIDTHS,
    Encoder,
    expected_age,
)
from elapse.engine.networks.records import CODE_SIZE
from elapse.training.data import augmentation
from elapse.training.data.photos import Sampler, rarity
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import contact_sheet
from elapse.training.tasks.task import Task
from elapse.training.teacher import TEACHER_WIDTHS, RecognitionTeacher

BLENDED_SHARE = 0.3
WARPED_SHARE = 0.4
SURVEY_PHOTOS = 2048


class _Bridge(nn.Module):
    """What relates the student to the teacher. It serves training only."""

    projection: Tensor
    spreads: Tensor

    def __init__(self) -> None:
        super().__init__()
        widths = zip(STAGE_WIDTHS, TEACHER_WIDTHS, strict=True)
        self.adapters = nn.ModuleList(nn.Conv2d(ours, theirs, 1) for ours, theirs in widths)
        self.register_buffer("projection", torch.zeros(512, CODE_SIZE))
        self.register_buffer("spreads", torch.ones(len(TEACHER_WIDTHS)))


class EncoderTask(Task):
    network: Encoder

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self.network, self.bridge = self.placed(Encoder()), self.placed(_Bridge())
        self.teacher = RecognitionTeacher(cache, device.where, device.dtype)
        self.optimiser = Optimiser(nn.ModuleList([self.network, self.bridge]), preset.rate)
        self.state = {"network": self.network, "bridge": self.bridge, "optimiser": self.optimiser}
        indices = self.photos.indices("train")
        ages = self.photos["age"][indices]
        # Cases are often about children, and the sets hold few of school age.
        young = np.where((ages > 2) & (ages < 20), 1.8, 1)
        self.sampler = Sampler(indices, young * rarity(self.photos["set"][indices], 0.2))

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        if not self.bridge.projection.any():
            self._survey_teacher()
        clean, worn, ages = self._batch(rng, self.preset.batch)
        embeddings, wanted_maps = self._teach(clean)
        with self.autocast():
            maps = self.network.feature_maps(worn)
            codes, age_logits = self.network.heads(maps[-1])
            errors = [
                functional.mse_loss(adapter(ours), theirs / spread)
                for adapter, ours, theirs, spread in zip(
                    self.bridge.adapters, maps, wanted_maps, self.bridge.spreads, strict=True
                )
            ]
        losses = {
            "identity": 1
            - torch.cosine_similarity(codes, embeddings @ self.bridge.projection).mean(),
            "features": torch.stack(errors).mean(),
            "age": _age_loss(age_logits, ages),
        }
        self.optimiser.step(self.total(losses), pace)
        return losses

    def review(self) -> tuple[dict[str, float], Image.Image]:
        people, ages = self.photos["person"], self.photos["age"]
        longitudinal = self.photos.indices("tune", (people != "") & ~np.isnan(ages))
        dated = self.photos.indices("tune", (people == "") & ~np.isnan(ages))[::4]
        figures, images = {}, []
        if len(longitudinal):
            codes, _ = self._encode(longitudinal)
            nearest = (codes @ codes.T).fill_diagonal_(-1).argmax(1).cpu().numpy()
            figures["cross_age_rank1"] = np.mean(
                people[longitudinal[nearest]] == people[longitudinal]
            )
        if len(dated):
            figures["age_error"] = np.abs(self._encode(dated)[1].cpu().numpy() - ages[dated]).mean()
        shown = self.photos.indices("tune")[::60][:60]
        for index, age in zip(shown, self._encode(shown)[1].tolist(), strict=True):
            images.append(self.photos.identity_crop(index))
            ImageDraw.Draw(images[-1]).text((2, 2), f"{age:.0f} / {ages[index]:.0f}", "yellow")
        return figures, contact_sheet(images, 10)

    def continue_from(self, weights: dict[str, Tensor]) -> None:
        """Weights ship without the bridge, so it is fitted to them again."""
        super().continue_from(weights)
        pictures, embeddings = self._survey_teacher()
        self.network.eval()
        with torch.no_grad():
            with self.autocast():
                codes = torch.cat([self.network(part)[0] for part in pictures.split(64)])
                maps = self.network.feature_maps(pictures[:64])
            left, _, right = torch.linalg.svd(embeddings.T @ codes, full_matrices=False)
            self.bridge.projection.copy_(left @ right)
            for adapter, ours, theirs, spread in zip(
                self.bridge.adapters,
                maps,
                self._teach(pictures[:64])[1],
                self.bridge.spreads,
                strict=True,
            ):
                inputs = functional.pad(ours.float().movedim(1, -1).flatten(0, 2), (0, 1), value=1)
                fit = inputs.pinverse() @ (theirs.float() / spread).movedim(1, -1).flatten(0, 2)
                adapter.load_state_dict({"weight": fit[:-1].T[..., None, None], "bias": fit[-1]})
        self.network.train()

    def _survey_teacher(self) -> tuple[Tensor, Tensor]:
        """Find the 256 directions that hold most of the teacher's embedding, and its maps' scale."""
        indices = self.sampler.draw(np.random.default_rng(0), SURVEY_PHOTOS)
        pictures = self.pictures([self.photos.identity_crop(index) for index in indices])
        embeddings = torch.cat([self._teach(part)[0] for part in pictures.split(64)])
        directions = torch.linalg.svd(embeddings, full_matrices=False).Vh
        self.bridge.projection.copy_(directions[:CODE_SIZE].T)
        spreads = [layer.float().std() for layer in self._teach(pictures[:64])[1]]
        self.bridge.spreads.copy_(torch.stack(spreads))
        return pictures, embeddings

    @torch.no_grad()
    def _teach(self, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:
        # On a CPU the teacher's wide early maps only stay in cache a few pictures at a time.
        parts = pictures.split(8 if self.device.where.type == "cpu" else len(pictures))
        embeddings, maps = zip(*map(self.teacher, parts), strict=True)
        return torch.cat(embeddings), [torch.cat(layer) for layer in zip(*maps, strict=True)]

    def _encode(self, indices: np.ndarray) -> tuple[Tensor, Tensor]:
        pictures = self.pictures([self.photos.identity_crop(index) for index in indices])
        with self.autocast():
            codes, logits = zip(*map(self.network, pictures.split(32)), strict=True)
        return torch.cat(codes), expected_age(torch.cat(logits))

    def _batch(self, rng: np.random.Generator, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """What the teacher sees, the more worn copy that the student sees, and the ages."""
        indices = self.sampler.draw(rng, count)
        ages = self.photos["age"][indices]
        images = [self.photos.identity_crop(index, rng) for index in indices]
        # Two near-frontal faces of like age blend into a plausible third person.
        frontal = np.flatnonzero(self.photos.turn[indices] < 0.2)
        frontal = frontal[np.argsort(np.nan_to_num(ages[frontal], nan=42))]
        for first, second in pairwise(frontal):
            if rng.random() < BLENDED_SHARE:
                images[first] = Image.blend(images[first], images[second], rng.uniform(0.3, 0.5))
                ages[first] = np.nan
        clean = [augmentation.recoloured(rng, x) if rng.random() < 0.7 else x for x in images]
        worn = [augmentation.degraded(rng, x) if rng.random() < 0.25 else x for x in clean]
        both = torch.cat([self.pictures(clean), self.pictures(worn)], 1)
        reshaped = round(count * WARPED_SHARE)
        both[:reshaped] = augmentation.warped(both[:reshaped], 0.04)
        seen = [half.contiguous(memory_format=torch.channels_last) for half in both.chunk(2, 1)]
        return seen[0], augmentation.grainy(seen[1]), self.tensor(ages)


def _age_loss(logits: Tensor, ages: Tensor) -> Tensor:
    """Cross-entropy against a bell around the labelled age, wider for the old."""
    known = ~ages.isnan()
    centre = ages.nan_to_num().clamp(max=AGE_CLASSES - 1)[:, None]
    years = torch.arange(AGE_CLASSES, device=ages.device)
    wanted = (-0.5 * ((years - centre) / (0.7 + 0.04 * centre)) ** 2).softmax(1)
    losses = functional.cross_entropy(logits, wanted, reduction="none")
    return (losses * known).sum() / known.sum().clamp(1)
