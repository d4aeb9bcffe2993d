"""Teaching the AIM decoder against the patch discriminator, with the shipped encoder frozen."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from elapse.engine.faces import crops
from elapse.engine.networks.age_code import age_code, age_phase
from elapse.engine.networks.decoder import (
    DETAIL_SIGMA,
    WHOLE_HEAD,
    Decoder,
    Edit,
    Window,
)
from elapse.engine.networks.device import Device
from elapse.engine.networks.encoder import LATE, Encoder, at_depths, expected_age
from elapse.engine.networks.loading import loaded
from elapse.engine.networks.records import model_record
from elapse.training import team
from elapse.training.aim import losses
from elapse.training.aim.critic import JUDGED_MAPS, PatchCritic
from elapse.training.data import augmentation
from elapse.training.data.aging_pairs import FACE_WINDOW, AgingPairs
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import as_images, contact_sheet
from elapse.training.tasks.task import Task

WHOLE_HEAD_SHARE = 0.3
SURVEY_PAIRS = 800
# Critics do not ship. Unless the cache has the old one, a new one catches up before the decoder moves.
CRITIC_LEAD = 150
# Low, as two networks that chase each other need.
MOMENTUM = 0.6
LEARNER_PACE = 0.4
REVIEW_AGES = (3, 8, 15, 30, 50, 70, 85)
_FACE = (slice(56, 140), slice(46, 114))
_CHEEKS = (slice(84, 104), slice(56, 104))


@dataclass(frozen=True)
class Lesson:
    """Faces to age, and real faces of the same strata at the ages wanted."""

    window: Window
    sources: np.ndarray
    targets: np.ndarray
    source: Tensor
    valid: Tensor
    real: Tensor
    source_ages: Tensor
    ages: Tensor
    strata: Tensor
    sexes: Tensor


class DecoderTask(Task):
    averaging: float = 0.005

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self._cache, self._critic_steps = cache, 0
        self.encoder = loaded(Encoder(), "encoder", device)
        self.pairs = AgingPairs(self.photos, self._all_ages())
        self.learner = self.placed(Decoder("attention" not in preset.without))
        self.network = copy.deepcopy(self.learner).requires_grad_(False)
        """A running average of the learner, which is steadier than any one step of it."""
        self.critic = self.placed(PatchCritic(self.pairs.strata.max() + 1))
        self.optimiser = Optimiser.muon({self.learner: LEARNER_PACE * preset.rate}, MOMENTUM, 0)
        self.critic_optimiser = Optimiser.muon({self.critic: preset.rate}, MOMENTUM, 0)
        self.networks = {"decoder": self.network}
        self.state = {
            "network": self.network,
            "learner": self.learner,
            "critic": self.critic,
            "learner_optimiser": self.optimiser,
            "critic_optimiser": self.critic_optimiser,
        }

    def continue_from(self, weights: Mapping[str, dict[str, Tensor]]) -> None:
        super().continue_from(weights)
        self.learner.load_state_dict(weights["decoder"])
        checkpoint = self._cache / "runs" / "compact-decoder" / "checkpoint.pt"
        if checkpoint.exists():
            self.critic.load_state_dict(torch.load(checkpoint, self.device.where)["critic"])
        else:
            self._critic_steps = -CRITIC_LEAD

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        lesson = self.lesson(rng)
        with torch.no_grad():
            codes = self.encoder.codes(self._feature_maps(lesson.source, lesson.window)[-1])
        terms, aged = self.synthesis_losses(lesson, codes, codes)
        return self.learn(terms, lesson, aged, pace)

    def lesson(self, rng: np.random.Generator) -> Lesson:
        whole = rng.random() < WHOLE_HEAD_SHARE
        window, count = WHOLE_HEAD if whole else FACE_WINDOW, self.preset.batch
        sources, targets = self.pairs.draw(rng, -(-count // 2) if whole else count, window)
        return Lesson(
            window,
            sources,
            targets,
            *self._crops(sources, window, rng),
            _masked(*self._crops(targets, window, rng)),
            self.tensor(self.pairs.ages[sources]),
            self.tensor(self.pairs.ages[targets]),
            torch.as_tensor(self.pairs.strata[sources], device=self.device.where),
            self.tensor(self.pairs.sexes[sources] * (rng.random(len(sources)) < 0.4)),
        )

    def synthesis_losses(
        self, lesson: Lesson, codes: Tensor, source_codes: Tensor
    ) -> tuple[dict[str, Tensor], list[Tensor]]:
        """The losses of equation 8 and our own, and the aged faces as the critic sees them."""
        window, source, ages = lesson.window, lesson.source, lesson.ages
        # Noise keeps the decoder from leaning on one version of the encoder.
        codes = codes + 0.03 * torch.randn_like(codes)
        with self.autocast():
            skips = self.learner.skip_features(source, window)
            edit = self.learner(skips, codes, lesson.source_ages, ages, lesson.sexes, window)
        aged = _applied(source, edit)
        fake = _masked(aged, lesson.valid)
        self.critic.requires_grad_(False)
        maps = self._feature_maps(fake, window)
        views = [fake, *(maps[place] for place in JUDGED_MAPS)]
        with self.autocast():
            seen = self.critic(fake, views[1:])
            realism, phase = self.critic.realism(seen, ages, lesson.strata), self.critic.phase(seen)
        terms = {
            "adversarial": torch.stack([*map(losses.hinge_deception, realism)]).mean(),
            "age": losses.phase_estimation(phase, age_phase(ages)),
            "consistency": losses.manifold_consistency(aged, source),
            "variation": losses.total_variation(edit.colour)
            + losses.total_variation(edit.flow) / 8,
            "attention": losses.attention(edit.attention),
            **_colour_losses(_whole(edit.colour, window, 0)),
            "growth": self._growth_loss(edit.flow, window, lesson.sources, lesson.targets),
            **self._encoder_losses(maps, source_codes, lesson.source_ages, ages),
        }
        if "age" in self.preset.without:
            del terms["apparent_age"]
        return terms, views

    def learn(
        self, terms: dict[str, Tensor], lesson: Lesson, aged: list[Tensor], pace: float
    ) -> dict[str, Tensor]:
        self._critic_steps += 1
        self.optimiser.step(self.total(terms), pace * (self._critic_steps > 0))
        with torch.no_grad():
            torch._foreach_lerp_(
                list(self.network.parameters()), list(self.learner.parameters()), self.averaging
            )
        maps = self._feature_maps(lesson.real, lesson.window, JUDGED_MAPS[-1])
        real = [lesson.real, *(maps[place] for place in JUDGED_MAPS)]
        both = [torch.cat(pair).detach() for pair in zip(real, aged, strict=True)]
        return terms | self._teach_critic(both, lesson, pace)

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
        source_codes = self.encoded(self.encoder, indices)[0]
        columns, likeness, errors = [source], [], []
        with self.autocast():
            skips = self.network.skip_features(source)
        for age in REVIEW_AGES:
            ages = torch.full_like(source_ages, age)
            with self.autocast():
                edit = self.network(skips, source_codes, source_ages, ages, 0 * ages)
            columns.append(_applied(source, edit))
            codes, logits = self.encoder.heads(
                at_depths(self._feature_maps(columns[-1], WHOLE_HEAD))
            )
            likeness.append(torch.cosine_similarity(codes, source_codes).mean().item())
            errors.append((expected_age(logits) - age).abs().mean().item())
        figures = {
            "encoder_likeness": float(np.mean(likeness)),
            "encoder_age_error": float(np.mean(errors)),
            "pixel_change": 127.5 * (torch.stack(columns[1:]) - source).abs().mean().item(),
        }
        return figures, contact_sheet(
            as_images(torch.stack(columns, 1)[:10].flatten(0, 1)), len(columns)
        )

    def _teach_critic(self, views: list[Tensor], lesson: Lesson, pace: float) -> dict[str, Tensor]:
        """`views` is pictures and their feature maps, each with the real faces before the aged ones."""
        source_ages, ages, strata = lesson.source_ages, lesson.ages, lesson.strata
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
        age = losses.phase_estimation(phase, age_phase(ages))
        self.critic_optimiser.step(4 * hinge + mismatch + 0.5 * age, pace)
        return {"critic": hinge, "critic_age": age}

    def _encoder_losses(
        self, maps: list[Tensor], source_codes: Tensor, source_ages: Tensor, ages: Tensor
    ) -> dict[str, Tensor]:
        codes, logits = self.encoder.heads(at_depths(maps))
        # What is this person's own should stay, and what all faces of an age share should change.
        wanted = source_codes + (age_code(ages) - age_code(source_ages)) @ self._code_by_phase
        # Real faces drift too, so likeness is asked for only up to what the gap allows.
        allowed = 0.95 - 0.035 * (age_phase(ages) - age_phase(source_ages)).abs()
        return {
            "likeness": (allowed - torch.cosine_similarity(codes, wanted)).relu().mean(),
            "apparent_age": losses.phase_estimation(
                age_phase(expected_age(logits)), age_phase(ages)
            ),
        }

    @cached_property
    def _code_by_phase(self) -> Tensor:
        """Takes a change of age code to the change in the average identity code."""
        indices = self.pairs.draw(np.random.default_rng(0), SURVEY_PAIRS, FACE_WINDOW)[0]
        shares = (age_code(self.tensor(self.pairs.ages[indices])) + 1) / 2
        codes = self.encoded(self.encoder, indices)[0]
        return torch.linalg.pinv(shares.cpu()).to(codes) @ codes / 2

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

    def _feature_maps(self, pictures: Tensor, window: Window, last: int = LATE) -> list[Tensor]:
        return self.encoder.feature_maps(
            identity_crops(pictures, window).to(self.device.dtype), last
        )

    def _crops(
        self, indices: np.ndarray, window: Window, rng: np.random.Generator | None = None
    ) -> tuple[Tensor, Tensor]:
        heads = [self.pairs.crop(index, window, rng) for index in indices]
        valid = self.tensor([np.asarray(head.valid) for head in heads])[:, None] / 255
        return self.pictures([head.image for head in heads]).float(), valid

    def _all_ages(self) -> np.ndarray:
        """Each photo's age, model-labelled where the set gives none."""
        ages = self.photos["age"].copy()
        undated = np.flatnonzero(np.isnan(ages) & self.photos.has_mesh)
        path = self._cache / f"ages-{model_record('encoder').sha256[:16]}-{team.rank()}.npy"
        if len(undated) and not path.exists():
            np.save(path, self.encoded(self.encoder, undated)[1].cpu().numpy())
        ages[undated] = np.load(path) if len(undated) else []
        return np.nan_to_num(ages, nan=40)


def identity_crops(pictures: Tensor, window: Window) -> Tensor:
    """The encoder's part of each head crop."""
    rows, columns = (slice(start, start + crops.IDENTITY_SIZE) for start in crops.HEAD_OFFSET[::-1])
    identity = _whole(pictures, window, -1)[..., rows, columns]
    return identity.contiguous(memory_format=torch.channels_last)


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
