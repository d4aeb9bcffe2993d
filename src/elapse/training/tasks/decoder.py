"""Teaching the AIM decoder against the patch discriminator, with the shipped encoder frozen."""

import copy
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from elapse.engine.faces import crops
from elapse.engine.networks.age_code import age_phase
from elapse.engine.networks.decoder import (
    DETAIL_SIGMA,
    WHOLE_HEAD,
    Decoder,
    Edit,
    Window,
)
from elapse.engine.networks.device import Device
from elapse.engine.networks.encoder import Encoder, expected_age
from elapse.engine.networks.loading import loaded
from elapse.engine.networks.records import model_record
from elapse.training import losses
from elapse.training.critic import PatchCritic
from elapse.training.data import augmentation
from elapse.training.data.aging_pairs import FACE_WINDOW, AgingPairs
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import as_images, contact_sheet
from elapse.training.tasks.task import Task

WHOLE_HEAD_SHARE = 0.35
# Low, as two networks that chase each other need.
MOMENTUM = 0.6
LEARNER_PACE = 0.4
AVERAGING = 0.005
REVIEW_AGES = (3, 8, 15, 30, 50, 70, 85)
_FACE = (slice(56, 140), slice(46, 114))
_CHEEKS = (slice(84, 104), slice(56, 104))


class DecoderTask(Task):
    network: Decoder
    """A running average of the learner, which is steadier than any one step of it."""

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self.encoder = loaded(Encoder(), "encoder", device)
        self.codes, apparent_ages = self._encode_photos(cache)
        labelled = self.photos["age"]
        self.pairs = AgingPairs(self.photos, np.where(np.isnan(labelled), apparent_ages, labelled))
        self.learner = self.placed(Decoder())
        self.network = copy.deepcopy(self.learner).requires_grad_(False)
        self.critic = self.placed(PatchCritic(self.pairs.strata.max() + 1))
        self.optimiser, self.critic_optimiser = (
            Optimiser(module, preset.rate, MOMENTUM, 0) for module in (self.learner, self.critic)
        )
        self.state = {
            "network": self.network,
            "learner": self.learner,
            "critic": self.critic,
            "learner_optimiser": self.optimiser,
            "critic_optimiser": self.critic_optimiser,
        }

    def continue_from(self, weights: dict[str, Tensor]) -> None:
        super().continue_from(weights)
        self.learner.load_state_dict(weights)

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        whole = rng.random() < WHOLE_HEAD_SHARE
        window, count = (
            (WHOLE_HEAD, self.preset.batch // 2) if whole else (FACE_WINDOW, self.preset.batch)
        )
        sources, targets = self.pairs.draw(rng, count, window)
        (source, valid), (real, real_valid) = (
            self._crops(x, window, rng) for x in (sources, targets)
        )
        source_ages, ages = (
            self.tensor(self.pairs.ages[sources]),
            self.tensor(self.pairs.ages[targets]),
        )
        strata = torch.as_tensor(self.pairs.strata[sources], device=self.device.where)
        sexes = self.tensor(self.pairs.sexes[sources] * (rng.random(count) < 0.4))
        # Noise keeps the decoder from leaning on one version of the encoder.
        codes = self.codes[sources] + 0.03 * torch.randn_like(self.codes[sources])

        with self.autocast():
            edit = self.learner(
                self.learner.skip_features(source, window), codes, source_ages, ages, sexes, window
            )
        aged = _applied(source, edit)
        fake = _masked(aged, valid)
        self.critic.requires_grad_(False)
        fake_maps = self._feature_maps(fake, window)
        with self.autocast():
            seen = self.critic(fake, fake_maps)
            realism, phase = self.critic.realism(seen, ages, strata), self.critic.phase(seen)
        terms = {
            "adversarial": torch.stack([*map(losses.adversarial, realism)]).mean(),
            "age": losses.age_estimation(phase, age_phase(ages)),
            "consistency": losses.manifold_consistency(aged, source),
            "variation": losses.total_variation(edit.colour)
            + losses.total_variation(edit.flow) / 8,
            "attention": losses.attention(edit.attention),
            **_colour_losses(_whole(edit.colour, window, 0)),
            "growth": self._growth_loss(edit.flow, window, sources, targets),
            **self._encoder_losses(fake_maps[-1], self.codes[sources], source_ages, ages),
        }
        self.optimiser.step(self.total(terms), LEARNER_PACE * pace)
        with torch.no_grad():
            torch._foreach_lerp_(
                list(self.network.parameters()), list(self.learner.parameters()), AVERAGING
            )
        real = _masked(real, real_valid)
        views = zip(
            (real, *self._feature_maps(real, window, 2)), (fake, *fake_maps[:2]), strict=True
        )
        both = [torch.cat(pair).detach() for pair in views]
        return terms | self._teach_critic(both, source_ages, ages, strata, pace)

    def review(self) -> tuple[dict[str, float], Image.Image]:
        dated = ~np.isnan(self.photos["age"])
        roomy = self.photos.indices("tune", self.photos.has_mesh & self.pairs.roomy & dated)
        indices = (
            np.random.default_rng(1).choice(roomy, 48)
            if len(roomy)
            else self.photos.indices("tune")[:48]
        )
        source, _ = self._crops(indices, WHOLE_HEAD)
        source_ages = self.tensor(self.pairs.ages[indices])
        columns, likeness, errors = [source], [], []
        with self.autocast():
            skips = self.network.skip_features(source)
        for age in REVIEW_AGES:
            ages = torch.full_like(source_ages, age)
            with self.autocast():
                edit = self.network(skips, self.codes[indices], source_ages, ages, 0 * ages)
            columns.append(_applied(source, edit))
            codes, logits = self.encoder.heads(self._feature_maps(columns[-1], WHOLE_HEAD)[-1])
            likeness.append(torch.cosine_similarity(codes, self.codes[indices]).mean().item())
            errors.append((expected_age(logits) - age).abs().mean().item())
        figures = {
            "encoder_likeness": float(np.mean(likeness)),
            "encoder_age_error": float(np.mean(errors)),
        }
        return figures, contact_sheet(
            as_images(torch.stack(columns, 1)[:10].flatten(0, 1)), len(columns)
        )

    def _teach_critic(
        self, views: list[Tensor], source_ages: Tensor, ages: Tensor, strata: Tensor, pace: float
    ) -> dict[str, Tensor]:
        """`views` is pictures and their feature maps, each with the real faces before the aged ones."""
        self.critic.requires_grad_(True)
        with self.autocast():
            real, fake = zip(
                *(layer.chunk(2) for layer in self.critic(views[0], views[1:])), strict=True
            )
            scores = [self.critic.realism(side, ages, strata) for side in (real, fake)]
            misdated = self.critic.realism(real, source_ages, strata)[1:]
            phase = self.critic.phase(real)
        hinge = torch.stack([*map(losses.critic_hinge, *scores)]).mean()
        # A real face under a far-off age is also wrong, which sharpens the sense of age.
        far = (age_phase(ages) - age_phase(source_ages)).abs() > 1.5
        mismatch = torch.stack(
            [
                (1 + wrong - right).relu().mean((1, 2)) * far
                for wrong, right in zip(misdated, scores[0][1:], strict=True)
            ]
        ).mean()
        age = losses.age_estimation(phase, age_phase(ages))
        self.critic_optimiser.step(4 * hinge + mismatch + 0.5 * age, pace)
        return {"critic": hinge, "critic_age": age}

    def _encoder_losses(
        self, features: Tensor, source_codes: Tensor, source_ages: Tensor, ages: Tensor
    ) -> dict[str, Tensor]:
        codes, logits = self.encoder.heads(features)
        # Real faces drift too, so likeness is asked for only up to what the gap allows.
        allowed = 0.82 - 0.06 * (age_phase(ages) - age_phase(source_ages)).abs()
        return {
            "identity": (allowed - torch.cosine_similarity(codes, source_codes)).relu().mean(),
            "apparent_age": losses.age_estimation(age_phase(expected_age(logits)), age_phase(ages)),
        }

    def _growth_loss(
        self, flow: Tensor, window: Window, sources: np.ndarray, targets: np.ndarray
    ) -> Tensor:
        """The flow should carry the average face of one age onto that of the other."""
        before, after = (
            self.tensor(self.pairs.average_mesh(self.pairs.ages[x])) for x in (sources, targets)
        )
        places = (2 * after / crops.HEAD_SIZE - 1)[:, None]
        found = functional.grid_sample(_whole(flow, window, 0), places, align_corners=False)
        return functional.smooth_l1_loss(found[:, :, 0].mT, before - after)

    def _feature_maps(
        self, pictures: Tensor, window: Window, stages: int | None = None
    ) -> list[Tensor]:
        rows, columns = (
            slice(start, start + crops.IDENTITY_SIZE) for start in crops.HEAD_OFFSET[::-1]
        )
        identity = _whole(pictures, window, -1)[..., rows, columns]
        return self.encoder.feature_maps(
            identity.to(self.device.dtype, memory_format=torch.channels_last), stages
        )

    def _crops(
        self, indices: np.ndarray, window: Window, rng: np.random.Generator | None = None
    ) -> tuple[Tensor, Tensor]:
        heads = [self.pairs.crop(index, window, rng) for index in indices]
        valid = self.tensor([np.asarray(head.valid) for head in heads])[:, None] / 255
        return self.pictures([head.image for head in heads]).float(), valid

    def _encode_photos(self, cache: Path) -> tuple[Tensor, np.ndarray]:
        """Every photo's code and apparent age, kept for as long as the encoder stays the same."""
        path = cache / f"codes-{model_record('encoder').sha256[:16]}-{len(self.photos)}.pt"
        if not path.exists():
            parts = []
            for batch in np.array_split(np.arange(len(self.photos)), len(self.photos) // 32 + 1):
                codes, logits = self.encoder(
                    self.pictures([self.photos.identity_crop(i) for i in batch])
                )
                parts.append(torch.column_stack([codes, expected_age(logits)]))
            torch.save(torch.cat(parts), path)
        table = torch.load(path, self.device.where)
        return table[:, :-1], table[:, -1].cpu().numpy()


def _applied(pictures: Tensor, edit: Edit) -> Tensor:
    """AIM equation 13, then the flow: what `Ager` does to a photo, but with gradients."""
    taps = (-0.5 * (torch.arange(-2, 3, device=pictures.device) / DETAIL_SIGMA) ** 2).exp()
    kernel = (taps[:, None] * taps / taps.sum() ** 2).expand(3, 1, 5, 5)
    smooth = functional.conv2d(functional.pad(pictures, (2,) * 4, "replicate"), kernel, groups=3)
    edited = pictures + edit.colour + edit.detail_gain * (pictures - smooth)
    # Bicubic, because bilinear resampling blurs enough for the discriminator to tell.
    return augmentation.displaced(edited, edit.flow * 2 / pictures.shape[-1], "bicubic")


def _colour_losses(colour: Tensor) -> dict[str, Tensor]:
    """Skin keeps its tone, and hair may lighten or darken but not be painted over as skin."""
    tint = (colour - colour.mean(1, keepdim=True)).abs()
    return {
        "tone": colour[..., *_CHEEKS].mean((2, 3)).abs().mean(),
        "hair_tint": (tint.sum() - tint[..., *_FACE].sum()) / tint.numel(),
        # The encoder's crop ends within the hair, and greying would otherwise stop at that line.
        "hair_variation": losses.total_variation(functional.avg_pool2d(colour[..., :44, :], 4)),
    }


def _masked(pictures: Tensor, valid: Tensor) -> Tensor:
    return ((pictures + 1) * valid - 1).contiguous(memory_format=torch.channels_last)


def _whole(pictures: Tensor, window: Window, fill: float) -> Tensor:
    """A window's pictures in their place in the head crop."""
    (top, bottom), (left, right) = ((side.start, crops.HEAD_SIZE - side.stop) for side in window)
    return functional.pad(pictures, (left, right, top, bottom), value=fill)
