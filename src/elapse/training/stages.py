"""The stages of `elapse train`. Only preparing and calibrating need more than torch and Pillow."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from elapse.engine.errors import ElapseError
from elapse.engine.networks.device import Device, training_device
from elapse.engine.networks.loading import shipped_weights
from elapse.engine.networks.records import MATCHING_MODELS, model_record
from elapse.resources import models_folder
from elapse.training import team
from elapse.training.export import export
from elapse.training.loop import Earlier, Run
from elapse.training.presets import PRESETS
from elapse.training.tasks.aim import AimTask
from elapse.training.tasks.decoder import DecoderTask
from elapse.training.tasks.encoder import BlocksTask, EncoderTask
from elapse.training.tasks.finder import FinderTask
from elapse.training.tasks.paper import PaperTask
from elapse.training.tasks.shape import ShapeTask
from elapse.training.tasks.task import Task

TASKS: dict[tuple[str, str], type[Task]] = {
    ("compact", "finder"): FinderTask,
    ("compact", "shape"): ShapeTask,
    ("compact", "encoder"): EncoderTask,
    ("compact", "decoder"): DecoderTask,
    ("compact", "aim"): AimTask,
    ("paper", "aim"): PaperTask,
}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    preset: str = "compact"
    minutes: float | None = None
    batch: int | None = None
    threads: int | None = None
    without: frozenset[str] = frozenset()
    from_shipped: bool = False
    export: bool = False


def default_cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("elapse", appauthor=False) / "training"


def prepare(data: Path, cache: Path) -> None:
    try:
        from elapse.training.preparation.steps import prepare_cache

        prepare_cache(data, cache)
    except ModuleNotFoundError as error:
        raise ElapseError(
            f'Preparing data needs {error.name}. In the source folder, run: pip install ".[train]"'
        ) from error


def train(name: str, cache: Path, request: Request) -> dict[str, float]:
    """Start or resume a run, and give its figures on the tuning photos."""
    if (request.preset, name) not in TASKS:
        stages = ", ".join(stage for preset, stage in TASKS if preset == request.preset)
        raise ElapseError(f"The {request.preset} preset trains only: {stages}.")
    if request.preset == "paper" and (request.export or request.from_shipped):
        raise ElapseError("The paper's networks are for study. Elapse runs only the compact ones.")
    if request.threads:
        torch.set_num_threads(request.threads)
    device = training_device()
    with team.joined(device):
        run = _opened(name, cache, request, device)
        run.train(run.task.preset.minutes if request.minutes is None else request.minutes)
    if request.export and team.rank() == 0:
        if not run.progress.steps:
            raise ElapseError(f"There is no {name} run in {cache} to export.")
        export(run, request.preset, models_folder())
        log.info("Exported to %s", models_folder())
        if run.task.networks.keys() & MATCHING_MODELS:
            log.info("Run `elapse train calibrate` before matching with it.")
    return run.progress.figures


def calibrate(cache: Path) -> dict[str, float]:
    from elapse.training import calibrating

    return calibrating.calibrate(cache, models_folder())


def _opened(name: str, cache: Path, request: Request, device: Device) -> Run:
    preset = PRESETS[request.preset][name]
    preset = replace(preset, batch=request.batch or preset.batch, without=request.without)
    folder = "-".join([request.preset, name, *(f"without-{x}" for x in sorted(request.without))])
    task = TASKS[request.preset, name](cache, preset, device)
    run = Run(task, cache / "runs" / folder)
    if run.progress.steps or request.minutes == 0:
        return run
    if request.from_shipped or isinstance(task, AimTask):
        task.continue_from({model: shipped_weights(model) for model in task.networks})
        for model, record in zip(task.networks, map(model_record, task.networks), strict=True):
            run.progress.earlier[model] = Earlier(
                sha256=record.sha256, steps=record.steps, minutes=record.minutes
            )
    elif isinstance(task, EncoderTask):
        settings = PRESETS[request.preset]["blocks"]
        blocks = Run(BlocksTask(cache, settings, device), cache / "runs" / "compact-blocks")
        blocks.train(
            settings.minutes * min(1, (request.minutes or preset.minutes) / preset.minutes)
        )
        for part in ("network", "bridge"):
            task.state[part].load_state_dict(blocks.task.state[part].state_dict())
        run.progress.earlier["encoder"] = Earlier(
            sha256="", steps=blocks.progress.steps, minutes=blocks.progress.seconds / 60
        )
    return run
