"""The `train` command."""

import logging
from argparse import Namespace

from elapse.app.cli.output import print_json, print_table
from elapse.training import stages
from elapse.training.presets import PRESETS


def train(options: Namespace) -> bool:
    if options.preset not in PRESETS:
        options.usage_error(f"the presets are: {', '.join(PRESETS)}")
    if options.stage == "prepare" and not options.data:
        options.usage_error("prepare needs --data DIR")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%H:%M")
    cache, figures = options.cache or stages.default_cache(), {}
    if options.data:
        stages.prepare(options.data, cache)
    if options.stage == "calibrate":
        figures = stages.calibrate(cache)
    elif options.stage != "prepare":
        figures = stages.train(
            options.stage,
            cache,
            options.preset,
            options.minutes,
            options.threads,
            options.from_shipped,
            options.export,
        )
    if options.json:
        print_json(figures)
    else:
        print_table((), figures.items())
    return True
