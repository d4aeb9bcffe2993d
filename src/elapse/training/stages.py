"""The stages of `elapse train`. Only preparing and calibrating need more than torch and Pillow."""

import logging
from pathlib import Path

import torch

from elapse.engine.errors import ElapseError
from elapse.engine.networks.device import training_device
from elapse.engine.networks.loading import shipped_weights
from elapse.engine.networks.records import MATCHING_MODELS, model_record
from elapse.resources import models_folder
from elapse.training.export import export
from elapse.training.loop import Run
from elapse.training.presets import PRESETS
from elapse.training.tasks.decoder import DecoderTask
from elapse.training.tasks.encoder import EncoderTask
from elapse.training.tasks.finder import FinderTask
from elapse.training.tasks.shape import ShapeTask
from elapse.training.tasks.task import Task

TASKS: dict[str, type[Task]] = {
    "finder": FinderTask,
    "shape": ShapeTask,
    "encoder": EncoderTask,
    "decoder": DecoderTask,
}
log = logging.getLogger(__name__)


def default_cache() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("elapse", appauthor=False) / "training"


def prepare(data: Path, cache: Path) -> None:
    try:
        from elapse.training.preparation.steps import prepare_cache
    except ModuleNotFoundError as error:
        raise ElapseError(
            f'Preparing data needs {error.name}. In the source folder, run: pip install ".[train]"'
        ) from error
    prepare_cache(data, cache)


def train(
    name: str,
    cache: Path,
    preset: str = "compact",
    minutes: float | None = None,
    threads: int | None = None,
    from_shipped: bool = False,
    exporting: bool = False,
) -> dict[str, float]:
    """Start or resume a run, and give its figures on the tuning photos."""
    if threads:
        torch.set_num_threads(threads)
    settings = PRESETS[preset][name]
    run = Run(TASKS[name](cache, settings, training_device()), cache / "runs" / f"{preset}-{name}")
    if from_shipped and not run.progress.steps:
        run.task.continue_from(shipped_weights(name))
        run.progress.continues = model_record(name).sha256
    run.train(settings.minutes if minutes is None else minutes)
    if exporting:
        if not run.progress.steps:
            raise ElapseError(f"There is no {name} run in {cache} to export.")
        export(run, name, preset, models_folder())
        log.info("Exported to %s", models_folder())
        if name in MATCHING_MODELS:
            log.info("Run `elapse train calibrate` before matching with it.")
    return run.progress.figures


def calibrate(cache: Path) -> dict[str, float]:
    from elapse.training.calibrating import fit_calibration

    return fit_calibration(cache, models_folder())
