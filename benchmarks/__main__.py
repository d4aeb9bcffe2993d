import argparse
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.bench import Bench

PARTS = ("finding", "matching", "poses", "aging", "speed", "scale", "window", "ablations")

parser = argparse.ArgumentParser(
    "python -m benchmarks", description="Measure Elapse and its peers on the research sets."
)
parser.add_argument("data", type=Path, help="the folder of zipped sets")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="needs 6 GB")
parser.add_argument("--split", default="test", choices=("test", "tune"), help="for aging")
parser.add_argument("--cache", type=Path, help="a prepared training cache, for the ablations")
options = parser.parse_args()
if len(options.only) > 1:
    # A process for each part, so that none finds the models warm or the memory used.
    runs = [[sys.executable, "-m", "benchmarks", *sys.argv[1:], "--only", x] for x in options.only]
    sys.exit(max(map(subprocess.call, runs)))
print(f"\n## {options.only[0]}")
bench = Bench(options.data, options.work.absolute(), options.split, options.cache)
import_module(f"benchmarks.{options.only[0]}").run(bench)
