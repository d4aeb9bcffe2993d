"""What the benchmarks share: unpacked sets, and the command run as a user runs it."""

import csv
import json
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path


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
