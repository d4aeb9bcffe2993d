"""What the benchmarks share: unpacked sets, and the command run as a user runs it."""

import csv
import json
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image


@dataclass
class Bench:
    data: Path
    scratch: Path
    sheets: Path

    def folder(self, name):
        if not (self.scratch / name).exists():
            with zipfile.ZipFile(self.data / f"{name}.zip") as archive:
                archive.extractall(self.scratch / name)
        return self.scratch / name

    def labels(self, name, split=None):
        with (self.folder(name) / "labels.csv").open() as file:
            rows = [row | {"file": self.folder(name) / row["path"]} for row in csv.DictReader(file)]
        return [row for row in rows if split in (None, row["split"])]


def elapse(*arguments):
    command = [sys.executable, "-m", "elapse", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def show(name, value):
    print(f"{name:<66}{value}", flush=True)


def seconds(*arguments, module="elapse"):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", module, *map(str, arguments)], capture_output=True)
    return time.perf_counter() - began


def large_photos(bench, count):
    """12 MP JPEGs, enlarged from the NASA portraits, with grain so that they weigh what real ones do."""
    folder = bench.scratch / f"large {count}"
    if not folder.exists():
        folder.mkdir()
        grain = np.random.default_rng(0).integers(-6, 7, (4000, 3000, 1), np.int16)
        portraits = sorted((bench.folder("portraits") / "single").iterdir())[:count]
        for index, path in enumerate(portraits):
            pixels = (
                np.asarray(Image.open(path).convert("RGB").resize((3000, 4000))) + grain
            ).clip(0, 255)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{index}.jpg", quality=90)
        for index in range(len(portraits), count):
            # Trailing bytes make each a different file.
            (folder / f"{index}.jpg").write_bytes(
                (folder / f"{index % len(portraits)}.jpg").read_bytes() + bytes(index)
            )
    return folder
