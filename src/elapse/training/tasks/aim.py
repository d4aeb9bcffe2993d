"""AIM whole (equation 14): the compact encoder and decoder learn together."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from elapse.engine.networks.device import Device
from elapse.engine.networks.encoder import Encoder
from elapse.engine.networks.records import CODE_SIZE
from elapse.training.aim.adversaries import CodeAdversaries
from elapse.training.data.people import People
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.tasks.decoder import LEARNER_PACE, MOMENTUM, DecoderTask, identity_crops
from elapse.training.tasks.encoder import age_loss
from elapse.training.tasks.measures import matching_figures

# The encoder is nearly right already, as the paper's pretrained layers are.
ENCODER_PACE = 0.01
# A unit code's elements are small. The adversaries see them near 1, like the paper's.
_SCALE = CODE_SIZE**0.5


class AimTask(DecoderTask):
    """The frozen encoder that the run began with anchors the codes, in place of a large labelled set."""

    # The run is short, and starts from trained weights.
    warm_up_steps, averaging = 10, 0.1

    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self.people = People(self.photos)
        # Batch statistics stay as they were learnt, on real faces.
        self.student = self.placed(Encoder()).eval()
        self.adversaries = self.placed(CodeAdversaries(self.people.count))
        rates = {
            self.learner: LEARNER_PACE * preset.rate,
            self.student: ENCODER_PACE * preset.rate,
            self.adversaries: preset.rate,
        }
        self.optimiser = Optimiser.muon(rates, MOMENTUM, 0)
        self.networks["encoder"] = self.student
        self.state |= {
            "student": self.student,
            "anchor": self.encoder,
            "adversaries": self.adversaries,
            "learner_optimiser": self.optimiser,
        }

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        lesson = self.lesson(rng)
        named = self.people.draw(rng, self.preset.batch // 2)
        real = identity_crops(lesson.source, lesson.window)
        if len(named):
            crops = self.pictures([self.photos.identity_crop(index, rng) for index in named])
            real = torch.cat([real, crops])
        indices, count = np.r_[lesson.sources, named], len(lesson.sources)
        ages = self.tensor(self.photos["age"][indices])
        with torch.no_grad():
            anchors = self.encoder.codes(self.encoder.feature_maps(real.to(self.device.dtype))[-1])
        with self.autocast():
            codes, age_logits = self.student(real)
        terms, aged = self.synthesis_losses(lesson, codes[:count], anchors[:count])
        # The mutual boost: an aged face is its source's person, in another age's domain.
        half = max(1, count // 2)
        with self.autocast():
            maps = self.student.feature_maps(identity_crops(aged[0][:half].detach(), lesson.window))
            codes = torch.cat([codes, self.student.codes(maps[-1])])
        people = self.people.numbers[np.r_[indices, lesson.sources[:half]]]
        terms |= self.adversaries.losses(
            _SCALE * codes,
            _SCALE * functional.normalize(torch.randn_like(codes)),
            torch.cat([ages, lesson.ages[:half]]),
            torch.as_tensor(people, device=codes.device),
            self.preset.without,
        )
        terms["anchor"] = 1 - (codes * torch.cat([anchors, anchors[:half]])).sum(1).mean()
        terms["years"] = age_loss(age_logits, ages)
        return self.learn(terms, lesson, aged, pace)

    def review(self) -> tuple[dict[str, float], Image.Image]:
        self.measure_ranges(self.student)
        figures, sheet = super().review()
        matching = matching_figures(self.photos, lambda which: self.encoded(self.student, which)[0])
        return figures | matching, sheet
