import argparse
import importlib
import tempfile
from pathlib import Path

from benchmarks.bench import Bench

# The window goes first, while the models are still cold.
PARTS = ("window", "speed", "accuracy", "aging")

parser = argparse.ArgumentParser(
    "python -m benchmarks", description="Measure Elapse on the research sets."
)
parser.add_argument("data", type=Path, help="the folder of zipped sets")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--sheets", type=Path, default=Path("build/sheets"), help="where pictures go")
options = parser.parse_args()
options.sheets.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    for part in options.only:
        print(f"\n## {part}")
        importlib.import_module(f"benchmarks.{part}").run(
            Bench(options.data, Path(scratch), options.sheets)
        )
