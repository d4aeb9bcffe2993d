"""Distilling the AIM encoder from the recognition teacher, and teaching it apparent age."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor, nn
from torch.nn import functional

from elapse.engine.networks.device import Device
from elapse.engine.networks.encoder import AGE_CLASSES, Encoder, at_depths
from elapse.engine.networks.records import CODE_SIZE
from elapse.training.data import augmentation
from elapse.training.data.photos import Sampler, rarity
from elapse.training.data.side_views import SideViews
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import contact_sheet
from elapse.training.tasks.measures import matching_figures
from elapse.training.tasks.task import Task
from elapse.training.teacher import RecognitionTeacher

SIDE_SHARE = 0.35
BLENDED_SHARE = 0.3
WARPED_SHARE = 0.4
SURVEY_PHOTOS = 4096
# The last blocks are wider and see few pixels. At the others' rate, many of their units die.
WIDE, WIDE_PACE = 12, 0.4


class _Bridge(nn.Module):
    """What relates the student to the teacher. It serves training only."""

    projection: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("projection", torch.zeros(512, CODE_SIZE))


class EncoderTask(Task):
    """The whole encoder follows the teacher's code, and loosely its feature maps."""

    # At the full rate the loss soon stalls, on the noise of its small batches.
    cooling_share: float = 1
    worn_share: float = 0.25
    head_pace: float = 1
    """How fast the heads learn, beside the trunk."""

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self.network, self.bridge = self.placed(Encoder()), self.placed(_Bridge())
        self.teacher = RecognitionTeacher(cache, device.where, device.dtype)
        heads = nn.ModuleList([self.network.summary, self.network.identity, self.network.age])
        rates: dict[nn.Module, float] = {
            self.network.blocks[:WIDE]: preset.rate,
            self.network.blocks[WIDE:]: WIDE_PACE * preset.rate,
            heads: self.head_pace * preset.rate,
        }
        self.optimiser = Optimiser.soap(rates)
        self.networks = {"encoder": self.network}
        self.state = {"network": self.network, "bridge": self.bridge, "optimiser": self.optimiser}
        indices = self.photos.indices("train")
        ages = self.photos["age"][indices]
        # Cases are often about children, and the sets hold few of school age.
        weights = np.where((ages > 2) & (ages < 20), 2.4, 1)
        self.sampler = Sampler(indices, weights * rarity(self.photos["set"][indices], 0.2))
        self.side_views = SideViews(cache, self.photos)

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        if not self.bridge.projection.any():
            self._survey_teacher()
        clean, worn, ages = self._batch(rng, self.preset.batch)
        embeddings, wanted_maps = self._teach(clean)
        with self.autocast():
            maps, codes, age_logits = self._follow(worn, wanted_maps)
        errors = [*map(_squared_error, maps, wanted_maps, self._importance)]
        losses = {
            "identity": 1
            - torch.cosine_similarity(codes, embeddings @ self.bridge.projection).mean(),
            "features": torch.stack(errors).mean(),
            "age": age_loss(age_logits, ages),
        }
        self.optimiser.step(self.total(losses), pace)
        return losses

    def _follow(
        self, pictures: Tensor, wanted_maps: list[Tensor]
    ) -> tuple[list[Tensor], Tensor, Tensor]:
        maps = self.network.feature_maps(pictures)
        return (
            maps,
            self.network.codes(maps[-1]),
            self.network.age(*(x.detach() for x in at_depths(maps))),
        )

    def review(self) -> tuple[dict[str, float], Image.Image]:
        self.measure_ranges(self.network)
        ages, images = self.photos["age"], []
        figures = matching_figures(self.photos, lambda which: self.encoded(self.network, which)[0])
        dated = self.photos.indices("tune", (self.photos["person"] == "") & ~np.isnan(ages))[::4]
        if len(dated):
            estimated = self.encoded(self.network, dated)[1].cpu().numpy()
            figures["age_error"] = np.abs(estimated - ages[dated]).mean()
        shown = self.photos.indices("tune")[::60][:60]
        for index, age in zip(shown, self.encoded(self.network, shown)[1].tolist(), strict=True):
            images.append(self.photos.identity_crop(index))
            ImageDraw.Draw(images[-1]).text((2, 2), f"{age:.0f} / {ages[index]:.0f}", "yellow")
        return figures, contact_sheet(images, 10)

    def continue_from(self, weights: Mapping[str, dict[str, Tensor]]) -> None:
        """Weights ship without the bridge, so it is fitted to them again."""
        super().continue_from(weights)
        pictures, embeddings = self._survey_teacher()
        with torch.no_grad(), self.autocast():
            maps = (self.network.feature_maps(part)[-1] for part in pictures.split(16))
            codes = torch.cat([*map(self.network.codes, maps)])
        left, _, right = torch.linalg.svd(embeddings.T @ codes, full_matrices=False)
        self.bridge.projection.copy_(left @ right)

    def _survey_teacher(self) -> tuple[Tensor, Tensor]:
        """Find the 256 directions that hold most of the teacher's embedding."""
        indices = self.sampler.draw(np.random.default_rng(0), SURVEY_PHOTOS)
        pictures = self.pictures([self.photos.identity_crop(index) for index in indices])
        embeddings = torch.cat([self._teach(part)[0] for part in pictures.split(64)])
        directions = torch.linalg.svd(embeddings, full_matrices=False).Vh
        self.bridge.projection.copy_(directions[:CODE_SIZE].T)
        return pictures, embeddings

    @cached_property
    def _importance(self) -> list[Tensor]:
        """How much each place in each map moves the teacher's embedding, over the map's scale."""
        rng = np.random.default_rng(0)
        pictures = self._batch(rng, 96)[0].requires_grad_()
        embeddings, maps = self.teacher(pictures)
        pushes = self.tensor(rng.normal(size=embeddings.shape))
        scales = []
        for layer, slope in zip(maps, torch.autograd.grad(embeddings, maps, pushes), strict=True):
            pull = slope.float().square().mean(0, keepdim=True)
            pull = pull.mean(1, keepdim=True) * pull.mean((2, 3), keepdim=True)
            scale = (pull / (pull * layer.detach().float().var(0)).mean()).sqrt()
            scales.append(scale.to(layer.dtype, memory_format=torch.channels_last))
        return scales

    @torch.no_grad()
    def _teach(self, pictures: Tensor) -> tuple[Tensor, list[Tensor]]:
        # On a CPU the teacher's wide early maps only stay in cache a few pictures at a time.
        parts = pictures.split(8 if self.device.where.type == "cpu" else len(pictures))
        embeddings, maps = zip(*map(self.teacher, parts), strict=True)
        return torch.cat(embeddings), [torch.cat(layer) for layer in zip(*maps, strict=True)]

    def _batch(self, rng: np.random.Generator, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """What the teacher sees, the more worn copy that the student sees, and the ages."""
        side_views = [self.side_views.draw(rng) for _ in range(round(count * SIDE_SHARE))]
        indices = self.sampler.draw(rng, count - len(side_views))
        ages = self.photos["age"][indices]
        images = [self.photos.identity_crop(index, rng) for index in indices]
        # Two near-frontal faces of like age blend into a plausible third person.
        frontal = np.flatnonzero(self.photos.turn[indices] < 0.2)
        frontal = frontal[np.argsort(np.nan_to_num(ages[frontal], nan=42))]
        for first, second in pairwise(frontal):
            if rng.random() < BLENDED_SHARE:
                images[first] = Image.blend(images[first], images[second], rng.uniform(0.3, 0.5))
                ages[first] = np.nan
        images, ages = images + side_views, np.r_[ages, np.full(len(side_views), np.nan)]
        clean = [augmentation.recoloured(rng, x) if rng.random() < 0.7 else x for x in images]
        worn = [
            augmentation.degraded(rng, x) if rng.random() < self.worn_share else x for x in clean
        ]
        both = torch.cat([self.pictures(clean), self.pictures(worn)], 1)
        reshaped = torch.as_tensor(rng.permutation(count)[: round(count * WARPED_SHARE)])
        both[reshaped] = augmentation.warped(both[reshaped], 0.04)
        seen = [half.contiguous(memory_format=torch.channels_last) for half in both.chunk(2, 1)]
        return (
            seen[0],
            augmentation.grainy(seen[1]) if self.worn_share else seen[1],
            self.tensor(ages),
        )


class BlocksTask(EncoderTask):
    """Each block learns alone, from the teacher's map before it to the teacher's map after it.

    Every pixel is then an example, and no block waits for those below it to settle.
    """

    cooling_share, worn_share, head_pace = 0.6, 0, 0.5

    def _follow(
        self, pictures: Tensor, wanted_maps: list[Tensor]
    ) -> tuple[list[Tensor], Tensor, Tensor]:
        inputs = [pictures, *wanted_maps[:-1]]
        maps = [block(x) for block, x in zip(self.network.blocks, inputs, strict=True)]
        return maps, *self.network.heads(at_depths(wanted_maps))


def _squared_error(ours: Tensor, theirs: Tensor, importance: Tensor) -> Tensor:
    # In the order that the values lie in memory, which makes the backward pass far quicker.
    error = ((ours - theirs) * importance).permute(0, 2, 3, 1).flatten()
    return (error * error).mean().float()


def age_loss(logits: Tensor, ages: Tensor) -> Tensor:
    """Cross-entropy against a bell around the labelled age, wider for the old."""
    known = ~ages.isnan()
    centre = ages.nan_to_num().clamp(max=AGE_CLASSES - 1)[:, None]
    years = torch.arange(AGE_CLASSES, device=ages.device)
    wanted = (-0.5 * ((years - centre) / (0.7 + 0.04 * centre)) ** 2).softmax(1)
    losses = functional.cross_entropy(logits, wanted, reduction="none")
    return (losses * known).sum() / known.sum().clamp(1)
