"""Each network alone, and each command as a whole process, with the peer beside `add`."""

import shutil
import timeit

import numpy as np
import torch

from benchmarks.bench import large_photos, seconds, show
from elapse.engine.models import BATCH, shipped_models


def run(bench):
    networks()
    small = bench.scratch / "small"
    small.mkdir()
    for row in bench.labels("cacd-vs") + bench.labels("utkface", "test")[:800]:
        shutil.copy(row["file"], small)
    for name, folder in (
        ("2,000 small photos", small),
        ("100 photos of 12 MP", large_photos(bench, 100)),
    ):
        ours = seconds("add", bench.scratch / name, folder)
        peer = seconds(
            bench.folder("teachers"), folder, bench.scratch / "codes", module="benchmarks.peer"
        )
        show(f"add, {name}", f"{ours:.1f} s; peer {peer:.1f} s")
    case, photo, out = (
        bench.scratch / "2,000 small photos",
        large_photos(bench, 100) / "0.jpg",
        bench.scratch / "out",
    )
    for name, arguments in {
        "--help": [],
        "analyse": [photo],
        "age": [photo, "--to", 8, 40, 70, "-o", out],
        "pose": [photo, "-o", out],
        "compare": [photo, photo],
        "search": [case, photo],
        "report": [case, "-o", out / "report.pdf"],
        "verify": [case],
    }.items():
        show(name, f"{seconds(name, *arguments):.2f} s")


def networks():
    models = shipped_models()
    for name, side in (("finder", 128), ("shape", 96), ("encoder", 112)):
        batch = models.device.pictures(np.zeros((BATCH, side, side, 3), np.uint8))
        best = min(
            timeit.repeat(
                lambda name=name, batch=batch: getattr(models, name)(batch)[0].cpu(),
                number=1,
                repeat=12,
            )
        )
        show(f"{name}, in batches", f"{1000 * best / BATCH:.2f} ms")
    skips = models.decoder.skip_features(
        models.device.pictures(np.zeros((1, 160, 160, 3), np.uint8))
    )
    conditions = [
        torch.full(shape, 1.0, device=models.device.where) for shape in ((1, 256), (1,), (1,), (1,))
    ]
    best = min(
        timeit.repeat(lambda: models.decoder(skips, *conditions).flow.cpu(), number=1, repeat=30)
    )
    show("decoder, one frame", f"{1000 * best:.1f} ms")
