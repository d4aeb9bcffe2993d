"""Writing a run's weights, in half precision, with the record of how they were made."""

import hashlib
import json
import platform
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save

from elapse.engine.networks.records import ModelRecord
from elapse.training import team
from elapse.training.loop import Earlier, Run


def export(run: Run, preset: str, folder: Path) -> None:
    run.review()
    task, progress = run.task, run.progress
    threads = torch.get_num_threads() * team.size()
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in task.networks.items():
        content = save(
            {
                key: (value.half() if value.is_floating_point() else value).cpu().contiguous()
                for key, value in network.state_dict().items()
            }
        )
        earlier = progress.earlier.get(name, Earlier(sha256="", steps=0, minutes=0))
        record = ModelRecord(
            name,
            hashlib.sha256(content).hexdigest(),
            earlier["sha256"],
            preset,
            task.photos_used(),
            earlier["steps"] + progress.steps,
            round(earlier["minutes"] + progress.seconds / 60, 1),
            f"{task.device.label}, {platform.machine()}, {threads} thread(s), {task.device.dtype}",
            progress.figures,
        )
        (folder / f"{name}.safetensors").write_bytes(content)
        (folder / f"{name}.json").write_text(json.dumps(asdict(record), indent=2) + "\n")
