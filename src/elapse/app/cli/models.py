"""The commands that say what is installed."""

from argparse import Namespace
from dataclasses import asdict
from importlib import metadata

from elapse.app.cli.output import print_json, print_table
from elapse.engine.networks.records import JOBS, model_record


def models(options: Namespace) -> bool:
    records = [model_record(name) for name in JOBS]
    if options.json:
        print_json([asdict(record) for record in records])
    else:
        rows = [
            (r.name, JOBS[r.name], f"{r.steps:,} steps, {r.minutes:.0f} min", r.sha256[:16])
            for r in records
        ]
        print_table(("Model", "Job", "Trained", "SHA-256"), rows)
    return True


def version(options: Namespace) -> bool:
    print(f"elapse {metadata.version('elapse')}")
    return True
