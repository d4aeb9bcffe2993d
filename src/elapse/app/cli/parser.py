"""The command's names and flags."""

import argparse
import math
import os
from collections.abc import Callable
from pathlib import Path

from elapse.engine.cases.statuses import STATUSES
from elapse.engine.synthesis.ages import LARGEST_PITCH, LARGEST_YAW, OLDEST, STYLES, YOUNGEST

STAGES = ("prepare", "finder", "shape", "encoder", "decoder", "aim", "calibrate")
ABLATIONS = (
    *("domain", "regulariser", "attention"),
    *("identity", "prior", "age", "consistency", "adversarial"),
)
PROTOCOLS = (
    *("folder", "pairs", "fg-net", "cacd-vs", "morph-1", "morph-2", "cafr"),
    *("lfw", "cfp", "ijb-a", "cs2", "ijb-c"),
)
VIEWS = (
    "fused",
    "all",
    "mirrored",
    "frontal",
    "profile",
    "yaw0",
    "yaw45",
    "yaw75",
    "quadruple",
    "quintuple",
)
_USAGE = "elapse [CASE | PHOTO ...]    open the window\n       elapse COMMAND ..."
Adder = Callable[..., argparse.ArgumentParser]


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "elapse", _USAGE, "Search for a face across age and pose, offline."
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="elapse")

    def add(name: str, module: str, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name, help=purpose, description=purpose[0].upper() + purpose[1:] + "."
        )
        command.add_argument(
            "--json", action="store_true", help="print only JSON on standard output"
        )
        command.set_defaults(handler=(f"cli.{module}", name), usage_error=command.error)
        return command

    _photo_commands(add)
    _case_commands(add)
    _evaluate_command(add)
    _model_commands(add)
    if arguments and arguments[0] in commands.choices:
        # Intermixed, so that photos may follow an option.
        return commands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
    if arguments and arguments[0].startswith("-"):
        if not parser.parse_args(arguments).version:
            parser.error("name a command")
        return argparse.Namespace(handler=("cli.models", "version"))
    for argument in arguments:
        if not os.path.exists(argument):
            parser.error(f"{argument} is not a command, a case or a photo")
    return argparse.Namespace(
        handler=("window.launch", "open_window"), paths=[*map(Path, arguments)]
    )


def _photo_commands(add: Adder) -> None:
    _photos(add("analyse", "photos", "find faces; give pose, apparent age and quality warnings"))

    age = _exporting(add("age", "synthesis", "write each photo with its face at other ages"))
    age.add_argument("--to", nargs="+", default=[], type=_number(YOUNGEST, OLDEST), metavar="AGE")
    age.add_argument("--today", action="store_true", help="the age now, by --born or --taken")
    _dates(age, "such as 2009-04-03 or 2009; together they give the age in the photo")
    _kinds(age, "picture", "poster", "strip", "animation")
    age.add_argument(
        "--blend", type=Path, metavar="PHOTO", help="write a grid between the two faces instead"
    )

    pose = _exporting(add("pose", "synthesis", "write each photo's face turned in 3D"))
    _kinds(pose, "picture", "grid", "mesh")
    pose.add_argument(
        "--pitch",
        default=0,
        type=_number(-LARGEST_PITCH, LARGEST_PITCH),
        metavar="DEGREES",
        help="positive is upward",
    )
    pose.add_argument("--style", default="textured", choices=STYLES)
    pose.add_argument("--age", type=_number(YOUNGEST, OLDEST), help="age the face first")
    pose.add_argument(
        "--together", action="store_true", help="one head, textured from all of the photos"
    )
    pose.add_argument(
        "--yaw",
        nargs="+",
        default=[0, 45, 75],
        type=_number(-LARGEST_YAW, LARGEST_YAW),
        metavar="DEGREES",
        help="positive is toward the picture's right (default: 0 45 75)",
    )

    compare = add("compare", "photos", "score pairs of photos")
    compare.add_argument("photos", nargs="*", type=Path, metavar="A B")
    compare.add_argument(
        "--pairs", type=Path, metavar="FILE", help="a CSV or Excel file with columns a and b"
    )
    _face(compare)
    _recogniser(compare)
    for side in "ab":
        compare.add_argument(
            f"--face-{side}",
            type=_count,
            metavar="N",
            help=f"the face to use in {side.upper()} only",
        )


def _case_commands(add: Adder) -> None:
    enrol = _case(add("add", "cases", "enrol photos, creating the case if needed"))
    _photos(enrol, "*")
    _face(enrol)
    naming = enrol.add_mutually_exclusive_group()
    naming.add_argument("--person", metavar="NAME", help="who the photos show")
    naming.add_argument(
        "--folder-names", action="store_true", help="each folder inside PHOTO is one person"
    )
    enrol.add_argument(
        "--list",
        type=Path,
        metavar="FILE",
        help="a CSV or Excel file with a column photo, and optionally person, born, taken, face and notes",
    )
    _dates(enrol, "for the PHOTOs, such as 2009-04-03, 2009 or 'c. 2009'")

    search = _case(add("search", "cases", "rank the case's people for each photo"))
    _photos(search)
    _face(search)
    _recogniser(search)
    search.add_argument(
        "--top", type=_count, default=20, help="how many candidates to list (default: 20)"
    )
    search.add_argument("--together", action="store_true", help="treat the photos as one person")
    search.add_argument(
        "--also",
        action="append",
        default=[],
        type=Path,
        metavar="CASE",
        help="search this case too",
    )
    search.add_argument(
        "--save", action="store_true", help="run it again whenever photos are added"
    )
    search.add_argument(
        "--status", default="", choices=STATUSES, help="keep people with this status, or none"
    )
    _dates(search, "keep people whose date could be this, such as 1985-1990, or is unknown")

    report = _case(add("report", "reports", "write the case report"))
    report.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FILE", help="ending in .pdf or .csv"
    )
    report.add_argument(
        "--search",
        nargs="+",
        default=[],
        type=_count,
        metavar="N",
        help="only these searches (PDF)",
    )

    _case(add("verify", "reports", "check the database, the originals' hashes and the audit log"))


def _evaluate_command(add: Adder) -> None:
    evaluate = add("evaluate", "evaluation", "measure matching on labelled people")
    evaluate.add_argument(
        "folder",
        type=Path,
        metavar="CASE",
        help="a case; or a folder with pairs.csv, labels.csv or a folder for each person",
    )
    evaluate.add_argument("--protocol", choices=PROTOCOLS, help="read it in this published layout")
    evaluate.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="write the plots and tables here"
    )
    _recogniser(evaluate)
    method = evaluate.add_argument_group("the papers' alternatives")
    method.add_argument("--adapt", default="", choices=("gallery", "age", "pca", "none"))
    method.add_argument("--power", action="store_true", help="power normalisation")
    method.add_argument(
        "--beta", type=_number(0, 50), help="of the fusion over a template's photos"
    )
    method.add_argument("--views", default="", choices=VIEWS, help="pose representations")
    method.add_argument(
        "--layers", nargs="+", choices=("code", "summary", "late", "middle"), help="of the encoder"
    )


def _model_commands(add: Adder) -> None:
    models = add("models", "models", "list the models; add, calibrate or remove a recogniser")
    models.add_argument(
        "words",
        nargs="*",
        metavar="ACTION",
        help="add SOURCE (sface, auraface, an ONNX file or its folder); calibrate NAME FOLDER; remove NAME",
    )
    models.add_argument("--name", type=str.lower, help="for the added recogniser")
    models.add_argument(
        "--pixels",
        choices=("signed", "bytes"),
        help="whether it takes RGB from -1 to 1, as ArcFace does, or from 0 to 255, as SFace does",
    )
    train = add("train", "train", "prepare data and train a model")
    train.add_argument("stage", choices=STAGES)
    train.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="the labelled sets and the teachers, or your own labelled folder, to prepare",
    )
    train.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="shards and checkpoints (default: the user's cache)",
    )
    train.add_argument("--preset", default="compact")
    train.add_argument(
        "--minutes",
        type=_number(0, math.inf),
        help="total training time, earlier sittings included",
    )
    train.add_argument("--batch", type=_count, help="for each process (default: the preset's)")
    train.add_argument(
        "--without", nargs="+", default=[], choices=ABLATIONS, help="parts of AIM to leave out"
    )
    train.add_argument("--threads", type=_count)
    train.add_argument(
        "--from-shipped", action="store_true", help="start a new run from the weights in use"
    )
    train.add_argument(
        "--export", action="store_true", help="then replace the weights in use; see ELAPSE_MODELS"
    )


def _photos(command: argparse.ArgumentParser, count: str = "+") -> None:
    command.add_argument(
        "photos", nargs=count, type=Path, metavar="PHOTO", help="a photo or a folder"
    )


def _face(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--face",
        type=_count,
        metavar="N",
        help="counted from 1 in analyse's order (default: the main face)",
    )


def _dates(command: argparse.ArgumentParser, purpose: str) -> None:
    for name in ("born", "taken"):
        command.add_argument(f"--{name}", default="", metavar="DATE", help=purpose)


def _exporting(command: argparse.ArgumentParser) -> argparse.ArgumentParser:
    _photos(command)
    _face(command)
    command.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    command.add_argument(
        "--from",
        dest="source_age",
        type=_number(0, 120),
        metavar="AGE",
        help="the age in the photo (default: estimated)",
    )
    command.add_argument("--sex", choices=("female", "male"), help="guides growth; never guessed")
    return command


def _kinds(command: argparse.ArgumentParser, *kinds: str) -> None:
    command.add_argument("--as", dest="kind", default=kinds[0], choices=kinds, help="what to write")


def _recogniser(command: argparse.ArgumentParser) -> None:
    command.add_argument("--recogniser", metavar="NAME", help="an add-on; see `elapse models`")


def _case(command: argparse.ArgumentParser) -> argparse.ArgumentParser:
    command.add_argument("case", type=Path, metavar="CASE")
    command.add_argument(
        "--examiner", metavar="NAME", help="who the log credits (default: your login)"
    )
    return command


def _number(least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= float(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least:g} to {most:g}")
        return float(text)

    return number


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)
