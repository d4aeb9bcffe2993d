"""AIM with the paper's own networks and settings, from random weights."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from elapse.engine.errors import ElapseError
from elapse.engine.networks.age_code import PHASE_AGES, age_code, age_phase
from elapse.engine.networks.device import Device
from elapse.training.aim import losses
from elapse.training.aim.adversaries import CodeAdversaries
from elapse.training.aim.paper import SIZE, PaperDecoder, PatchVgg16, light_cnn_29
from elapse.training.data.people import People
from elapse.training.data.photos import Sampler, rarity
from elapse.training.optimiser import Optimiser
from elapse.training.presets import Preset
from elapse.training.sheets import as_images, contact_sheet
from elapse.training.tasks.measures import matching_figures
from elapse.training.tasks.task import Task

WEIGHT_DECAY = 5e-3


class PaperTask(Task):
    def __init__(self, cache: Path, preset: Preset, device: Device) -> None:
        super().__init__(cache, preset, device)
        self.people = People(self.photos)
        self.encoder, self.decoder = self.placed(light_cnn_29()), self.placed(PaperDecoder())
        self.adversaries = self.placed(CodeAdversaries(self.people.count))
        self.critic = self.placed(PatchVgg16())
        makers = nn.ModuleList([self.encoder, self.decoder, self.adversaries])
        self.optimiser, self.critic_optimiser = map(self._adam, (makers, self.critic))
        self.networks = {"encoder": self.encoder, "decoder": self.decoder}
        self.state = {
            "makers": makers,
            "critic": self.critic,
            "optimiser": self.optimiser,
            "critic_optimiser": self.critic_optimiser,
        }
        dated = self.photos.indices("train", ~np.isnan(self.photos["age"]))
        if not len(dated):
            raise ElapseError("The paper preset needs training photos with ages.")
        self._dated = Sampler(dated, rarity(self._phases(dated).cpu().numpy(), 1))

    def pace(self, step: int, share_done: float) -> float:
        """The paper divides the rate by ten after every 20 of its 60 epochs."""
        return 0.1 ** int(3 * share_done)

    def step(self, rng: np.random.Generator, pace: float) -> dict[str, Tensor]:
        count, without = max(2, self.preset.batch), self.preset.without
        # No photo need have both an age and a person, so a batch holds some of each.
        named = self.people.draw(rng, count // 2)
        sources = np.r_[named, self._dated.draw(rng, count - len(named))]
        targets = self._dated.draw(rng, count)
        source, real = self._crops(sources, rng), self._crops(targets, rng)
        wanted = age_code(self.tensor(PHASE_AGES)[self._phases(targets)])
        self.critic.requires_grad_(False)
        with self.autocast():
            codes = self.encoder(source).float()
        mask, aged = self._aged(source, codes, wanted)
        with self.autocast():
            realism, estimated = self.critic(aged, wanted)
        terms = self.adversaries.losses(
            codes,
            2 * torch.rand_like(codes) - 1,
            self.tensor(self.photos["age"][sources]),
            torch.as_tensor(self.people.numbers[sources], device=codes.device),
            without,
        ) | {
            "adversarial": losses.deception(realism),
            "age": losses.age_estimation(estimated, wanted),
            "consistency": losses.manifold_consistency(aged, source),
            "variation": losses.total_variation(aged),
            "attention": losses.attention(mask),
        }
        self.optimiser.step(self.total(terms), pace)

        self.critic.requires_grad_(True)
        with self.autocast():
            realism, estimated = self.critic(torch.cat([real, aged.detach()]), wanted.repeat(2, 1))
        critic = {
            "adversarial": losses.discrimination(*realism.chunk(2)),
            "age": losses.age_estimation(estimated[:count], wanted),
        }
        self.critic_optimiser.step(self.total(critic), pace)
        return terms | {f"critic_{name}": loss for name, loss in critic.items()}

    def review(self) -> tuple[dict[str, float], Image.Image]:
        source = self._crops(np.random.default_rng(0).choice(self.photos.indices("tune"), 6))
        with self.autocast():
            codes = self.encoder(source).float()
        columns = [source] + [
            self._aged(source, codes, age_code(self.tensor([age] * len(source))))[1]
            for age in PHASE_AGES
        ]
        sheet = contact_sheet(as_images(torch.stack(columns, 1).flatten(0, 1)), len(columns))
        return matching_figures(self.photos, self._codes), sheet

    def _aged(self, source: Tensor, codes: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        with self.autocast():
            mask, painted = self.decoder(codes, wanted)
        mask = torch.ones_like(mask) if "attention" in self.preset.without else mask
        return mask, losses.attended(mask, painted, source)

    def _codes(self, indices: np.ndarray) -> Tensor:
        with self.autocast():
            return torch.cat([*map(self.encoder, self._crops(indices).split(16))])

    def _crops(self, indices: np.ndarray, rng: np.random.Generator | None = None) -> Tensor:
        return self.pictures([self.photos.identity_crop(i, rng, SIZE) for i in indices]).float()

    def _phases(self, indices: np.ndarray) -> Tensor:
        phases = age_phase(self.tensor(self.photos["age"][indices]))
        return phases.round().clamp(0, len(PHASE_AGES) - 1).long()

    def _adam(self, module: nn.Module) -> Optimiser:
        # Decoupled: added to the gradient, this much decay would drown the lambdas' small terms.
        adam = torch.optim.AdamW(
            module.parameters(), self.preset.rate, (0.5, 0.999), weight_decay=WEIGHT_DECAY
        )
        return Optimiser(module, [adam])
