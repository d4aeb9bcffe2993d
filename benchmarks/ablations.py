"""AIM's Table 2: short joint runs from the shipped weights, each with one part left out."""

import shutil

from benchmarks.bench import elapse, show
from elapse.app.cli.parser import ABLATIONS

MINUTES, BATCH = 2, 4


def run(bench):
    if not bench.cache:
        show("Not run", "the ablations need --cache")
        return
    # Its own cache, so that no run of the user's is resumed.
    cache = bench.fresh("ablations")
    shutil.copytree(bench.cache, cache, ignore=shutil.ignore_patterns("*aim*", "turned", "clutter"))
    for part in (None, *ABLATIONS):
        without = ["--without", part] if part else []
        settings = "--cache", cache, "--minutes", MINUTES, "--batch", BATCH
        found = elapse("train", "aim", *settings, *without)
        show(f"Without {part or 'nothing'}", found)
