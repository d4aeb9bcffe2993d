"""Each network alone, and each command as a whole process, with the peers beside `add`."""

import timeit
from functools import partial

import numpy as np

from benchmarks.bench import cost, show
from benchmarks.inputs import large_photos, small_photos
from benchmarks.peers import fetching

ROUNDS = 2


def run(bench):
    for name, folder in (
        ("100 photos of 12 MP", large_photos(bench)),
        ("2,000 small photos", small_photos(bench, 2000)),
    ):
        adding(bench, name, folder)
    case, photo, out = bench.work / "added", large_photos(bench) / "0.jpg", bench.fresh("out")
    profile = next(row["file"] for row in bench.labels("cfp", "test") if row["view"] == "profile")
    for name, arguments in {
        "--help": [],
        "models": [],
        "analyse": [photo],
        "age": [photo, "--to", 8, 40, 70, "-o", out],
        "pose": [photo, "-o", out],
        "compare": [photo, photo],
        "search": [case, photo],
        "search (a profile, no views cached)": [case, profile],
        "report": [case, "-o", out / "report.pdf"],
        "verify": [case],
    }.items():
        show(name, cost(name.split()[0], *arguments))
    networks()


def adding(bench, name, folder):
    def ours(**environment):
        return cost("add", bench.fresh("added"), folder, **environment)

    def peer(recogniser):
        paths = fetching.yunet(bench), recogniser, folder, bench.work / "codes"
        return cost(*paths, module="benchmarks.peers.pipeline")

    runners = {
        "Elapse": ours,
        "Elapse without bf16": partial(ours, ELAPSE_DEVICE="cpu-fp32"),
        "YuNet + SFace": partial(peer, fetching.sface(bench)),
        "YuNet + the teacher": partial(peer, bench.folder("teachers") / "recognition/mbf.onnx"),
    }
    rounds = [[runner() for runner in runners.values()] for _ in range(ROUNDS)]
    for title, costs in zip(runners, zip(*rounds, strict=True), strict=True):
        show(f"add, {name}: {title}", min(costs))


def networks():
    import torch

    from elapse.engine.models import BATCH, Models
    from elapse.engine.networks.device import Device, best_device

    def milliseconds(network, *inputs):
        return 1000 * min(timeit.repeat(lambda: network(*inputs)[0].cpu(), number=1, repeat=15))

    for device in dict.fromkeys([best_device(), Device(torch.device("cpu"), torch.float32)]):
        models, where = Models(device), f"{device.label}, {device.dtype}"
        for name, side in (("finder", 128), ("shape", 96), ("encoder", 112)):
            batch = device.pictures(np.zeros((BATCH, side, side, 3), np.uint8))
            each = milliseconds(getattr(models, name), batch) / BATCH
            show(f"{name}, in batches, on {where}", f"{each:.2f} ms")
        skips = models.decoder.skip_features(device.pictures(np.zeros((1, 160, 160, 3), np.uint8)))
        conditions = [torch.ones(shape, device=device.where) for shape in ((1, 256), 1, 1, 1)]
        frame = milliseconds(models.decoder, skips, *conditions)
        show(f"decoder, one frame, on {where}", f"{frame:.1f} ms")
