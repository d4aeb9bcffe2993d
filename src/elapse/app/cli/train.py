"""The `train` command."""

import logging
from argparse import Namespace

from elapse.app.cli.output import print_json, print_table
from elapse.training import stages, team
from elapse.training.presets import PRESETS


def train(options: Namespace) -> bool:
    if options.preset not in PRESETS:
        options.usage_error(f"the presets are: {', '.join(PRESETS)}")
    if options.stage == "prepare" and not options.data:
        options.usage_error("prepare needs --data DIR")
    if options.without and options.stage != "aim":
        options.usage_error("--without goes with the aim stage")
    if team.size() > 1 and (options.data or options.stage == "calibrate"):
        options.usage_error("prepare and calibrate in one process, not under torchrun")
    logging.basicConfig(
        level=logging.WARNING if team.rank() else logging.INFO,
        format="%(asctime)s %(message)s",
        datefmt="%H:%M",
    )
    cache, figures = options.cache or stages.default_cache(), {}
    if options.data:
        stages.prepare(options.data, cache)
    if options.stage == "calibrate":
        figures = stages.calibrate(cache)
    elif options.stage != "prepare":
        request = stages.Request(
            options.preset,
            options.minutes,
            options.batch,
            options.threads,
            frozenset(options.without),
            options.from_shipped,
            options.export,
        )
        figures = stages.train(options.stage, cache, request)
    if team.rank():
        return True
    if options.json:
        print_json(figures)
    else:
        print_table((), figures.items())
    return True
