"""The commands that say what is installed, and that add recognisers."""

from argparse import Namespace
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from elapse.app.cli.output import ProgressLine, print_json, print_table, say
from elapse.engine.matching.recognisers import add_ons
from elapse.engine.matching.recognisers.sources import add_recogniser
from elapse.engine.networks.records import JOBS, model_record

_ARGUMENTS = {"list": [], "add": ["SOURCE"], "calibrate": ["NAME", "FOLDER"], "remove": ["NAME"]}


def models(options: Namespace) -> bool:
    action, *given = options.words or ["list"]
    if action not in _ARGUMENTS or len(given) != len(_ARGUMENTS[action]):
        forms = (" ".join([name, *wanted]) for name, wanted in _ARGUMENTS.items())
        options.usage_error(f"give one of: {'; '.join(forms)}")
    failures: list[str] = []
    if action == "add":
        added = add_recogniser(given[0], options.name, options.pixels)
        say(
            f"Added {added.name}, which takes {add_ons.PIXELS[added.pixels]}. It shows no error rates "
            f"until you run: elapse models calibrate {added.name} FOLDER"
        )
    elif action == "remove":
        add_ons.remove(given[0])
    elif action == "calibrate":
        from elapse.engine.evaluation.add_on_calibration import calibrate_add_on

        figures, failures = calibrate_add_on(given[0], Path(given[1]), ProgressLine("Photos"))
        for line in (*failures, f"Calibrated on {figures['impostor_pairs']:,} pairs of strangers."):
            say(line)
    _list(options.json)
    return not failures


def _list(as_json: bool) -> None:
    records, added = [model_record(name) for name in JOBS], add_ons.add_ons()
    if as_json:
        print_json(
            [
                *map(asdict, records),
                *(asdict(x) | {"calibrated": bool(x.calibration)} for x in added),
            ]
        )
        return
    rows = [
        (r.name, JOBS[r.name], f"{r.steps:,} steps, {r.minutes:.0f} min", r.sha256[:16])
        for r in records
    ] + [(x.name, f"add-on from {x.source}", x.state, x.sha256[:16]) for x in added]
    print_table(("Model", "Job", "Trained", "SHA-256"), rows)


def version(options: Namespace) -> bool:
    print(f"elapse {metadata.version('elapse')}")
    return True
