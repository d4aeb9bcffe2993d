"""What the benchmarks share: unpacked sets, and the command run as a user runs it."""

import csv
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Bench:
    data: Path
    work: Path
    split: str = "test"
    cache: Path | None = None

    def kept(self, name, make):
        """A file or folder that is made once."""
        path, partial = self.work / name, self.fresh(f"partial {name}")
        if not path.exists():
            make(partial)
            partial.rename(path)
        return path

    def fresh(self, name):
        self.work.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def folder(self, name):
        def unpack(folder):
            with zipfile.ZipFile(self.data / f"{name}.zip") as archive:
                archive.extractall(folder)

        return self.kept(name, unpack)

    def labels(self, name, split=None):
        folder = self.folder(name)
        with (folder / "labels.csv").open() as file:
            rows = [row | {"file": folder / row["path"]} for row in csv.DictReader(file)]
        return [row for row in rows if split in (None, row["split"])]


def elapse(*arguments):
    command = [sys.executable, "-m", "elapse", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def in_a_child(work, *arguments):
    """So that its memory does not count toward what is measured next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def show(name, value):
    print(f"{name:<66} {value}", flush=True)


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def cost(*arguments, module="elapse", **environment):
    """Of a whole process. Peak memory is as Linux reports it."""
    began = time.perf_counter()
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=os.environ | environment
    ) as process:
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    # A photo with no face also gives a status of 1.
    if status and "No face" not in messages:
        sys.exit(messages)
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)
