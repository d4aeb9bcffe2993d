"""The training loop: a time budget, checkpoints that resume, progress and sample sheets."""

import logging
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypedDict

import numpy as np
import torch

from elapse.engine.errors import ElapseError
from elapse.training import team
from elapse.training.tasks.task import Task

CHECKPOINT_SECONDS = 60
REVIEW_SECONDS = 480
log = logging.getLogger(__name__)


class Earlier(TypedDict):
    """The weights that a run started from. The hash is empty unless they were exported ones."""

    sha256: str
    steps: int
    minutes: float


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0
    earlier: dict[str, Earlier] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)


class Run:
    def __init__(self, task: Task, folder: Path) -> None:
        self.task, self.progress = task, Progress()
        self._checkpoint, self._sheet = folder / "checkpoint.pt", folder / "sheet.png"
        folder.mkdir(parents=True, exist_ok=True)
        if self._checkpoint.exists():
            saved = torch.load(self._checkpoint, task.device.where)
            try:
                self.progress = Progress(**saved["progress"])
                for name, part in task.state.items():
                    part.load_state_dict(saved[name])
            except (KeyError, TypeError, ValueError, RuntimeError) as error:
                raise ElapseError(
                    f"The run in {folder} is from another version. Delete it to start again."
                ) from error

    def train(self, minutes: float) -> None:
        """Go on until the run has trained for `minutes` in all, earlier sittings included."""
        progress, budget = self.progress, minutes * 60
        while progress.seconds < budget:
            reviews = progress.seconds // REVIEW_SECONDS
            self._train_until(min(budget, progress.seconds + CHECKPOINT_SECONDS), budget)
            if team.rank():
                continue
            if progress.seconds >= budget or progress.seconds // REVIEW_SECONDS > reviews:
                self.review()
            self._save()

    def review(self) -> None:
        learning = [network for network in self.task.networks.values() if network.training]
        for network in learning:
            network.eval()
        with torch.no_grad():
            figures, sheet = self.task.review()
        for network in learning:
            network.train()
        self.progress.figures = {name: round(float(x), 4) for name, x in figures.items()}
        sheet.save(self._sheet)
        log.info("On tuning photos: %s. Samples: %s", self.progress.figures, self._sheet)

    def _train_until(self, until: float, budget: float) -> None:
        progress, history = self.progress, defaultdict(list)
        first_step, began = progress.steps, time.monotonic() - progress.seconds
        while progress.seconds < until:
            rng = np.random.default_rng([progress.steps, team.rank()])
            losses = self.task.step(rng, self.task.pace(progress.steps, progress.seconds / budget))
            for name, loss in losses.items():
                history[name].append(loss.item())
            progress.steps += 1
            progress.seconds = team.leaders(time.monotonic() - began)
        means = "  ".join(f"{name} {np.mean(values):.3f}" for name, values in history.items())
        done = f"{progress.seconds / 60:.0f} of {budget / 60:.0f} min"
        log.info("%s, step %d (+%d)  %s", done, progress.steps, progress.steps - first_step, means)

    def _save(self) -> None:
        state = {name: part.state_dict() for name, part in self.task.state.items()}
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(state | {"progress": asdict(self.progress)}, partial)
        partial.replace(self._checkpoint)
