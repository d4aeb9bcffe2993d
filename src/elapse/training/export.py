"""Writing a run's weights, in half precision, with the record of how they were made."""

import hashlib
import json
import platform
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save

from elapse.engine.networks.records import ModelRecord
from elapse.training.loop import Run


def export(run: Run, name: str, preset: str, folder: Path) -> ModelRecord:
    run.review()
    task = run.task
    weights = {
        key: (value.half() if value.is_floating_point() else value).cpu().contiguous()
        for key, value in task.network.state_dict().items()
    }
    content = save(weights)
    record = ModelRecord(
        name,
        hashlib.sha256(content).hexdigest(),
        run.progress.continues,
        preset,
        task.photos_used(),
        run.progress.steps,
        round(run.progress.seconds / 60, 1),
        f"{task.device.label}, {platform.machine()}, {torch.get_num_threads()} thread(s), {task.device.dtype}",
        run.progress.figures,
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.safetensors").write_bytes(content)
    (folder / f"{name}.json").write_text(json.dumps(asdict(record), indent=2) + "\n")
    return record
