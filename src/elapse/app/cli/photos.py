"""The commands that analyse and compare photos, with no case. Each returns whether all of its input worked."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from elapse.app.cli.output import ProgressLine, print_json, print_table, say
from elapse.engine.cases.dates import tidy_date
from elapse.engine.cases.importing.lists import read_pairs
from elapse.engine.errors import ElapseError
from elapse.engine.faces import analysis as faces
from elapse.engine.faces.face import Analysis, Face
from elapse.engine.matching import comparing, wording
from elapse.engine.matching.calibration import Likeness
from elapse.engine.matching.recognisers.add_ons import recogniser
from elapse.engine.photos.files import photo_files

SYNTHETIC_WARNING = "Synthetic picture: not evidence"


def analysed(
    paths: Sequence[Path], corrections: faces.Corrections | None = None
) -> Iterator[Analysis]:
    files, progress = photo_files(paths), ProgressLine("Photos")
    for done, analysis in enumerate(faces.analyse(files, corrections=corrections), 1):
        yield analysis
        progress(done, len(files))


def likeness_json(likeness: Likeness | None) -> dict[str, object]:
    return {
        "score": likeness and round(likeness.score, 5),
        "false_match_rate": likeness and likeness.false_match_rate,
        "rarer_than": likeness and bool(likeness.rarer),
        "age_gap": likeness and round(likeness.age_gap, 1),
        "miss_rate": likeness and likeness.miss_rate and round(likeness.miss_rate, 3),
    }


def analyse(options: Namespace) -> bool:
    results: list[dict[str, Any]] = [
        {
            "photo": a.file.label,
            "faces": [_face_json(face, a.synthetic) for face in a.faces],
            "error": a.error,
        }
        for a in analysed(options.photos)
    ]
    if options.json:
        print_json(results)
    else:
        rows = [
            [result["photo"], number, "{},{} {}x{}".format(*face["box"])]
            + [round(face[angle]) for angle in ("yaw", "pitch", "roll")]
            + [
                "{:.0f} ({:.0f} to {:.0f})".format(face["age"], *face["age_range"]),
                "; ".join(face["warnings"]),
            ]
            for result in results
            for number, face in enumerate(result["faces"], 1)
        ]
        print_table(
            ("Photo", "Face", "Box", "Yaw", "Pitch", "Roll", "Apparent age", "Warnings"), rows
        )
    return all_worked(results)


def compare(options: Namespace) -> bool:
    if len(options.photos) != (0 if options.pairs else 2):
        options.usage_error("give two photos, or --pairs FILE")
    if options.pairs:
        pairs = read_pairs(options.pairs)
    else:
        firsts, seconds = (photo_files([path]) for path in options.photos)
        pairs = [(a, b) for a in firsts for b in seconds]
    numbers = options.face_a or options.face or 1, options.face_b or options.face or 1
    results = comparing.compare(
        pairs, numbers, recogniser(options.recogniser), ProgressLine("Photos")
    )
    scored = [(result, result.likeness) for result in results if result.likeness]
    if options.json:
        print_json([_comparison_json(result, numbers) for result in results])
    elif scored:
        rows = [
            [
                f"{file.label} (face {number} of {found})"
                for file, number, found in zip(
                    (result.a, result.b), numbers, result.faces_found, strict=True
                )
            ]
            + wording.cells(likeness)
            for result, likeness in scored
        ]
        print_table(("A", "B", *wording.COLUMNS), rows)
        print(f"\n{wording.ADVICE}")
    for result in results:
        if result.error:
            say(result.error)
        elif result.synthetic:
            say(
                f"{result.a.label} and {result.b.label}: {SYNTHETIC_WARNING}, and "
                "the rates do not hold."
            )
    return len(scored) == len(results)


def all_worked(results: Sequence[dict[str, Any]]) -> bool:
    for result in results:
        if result["error"]:
            say(f"{result['photo']}: {result['error']}")
    return not any(result["error"] for result in results)


def face_used(analysis: Analysis, number: int) -> dict[str, Any]:
    return {
        "photo": analysis.file.label,
        "face": number if number <= len(analysis.faces) else None,
        "faces_found": len(analysis.faces),
    }


def given_dates(options: Namespace) -> tuple[str, str]:
    """`--born` and `--taken`, in the stored spelling."""
    try:
        return tidy_date(options.born), tidy_date(options.taken)
    except ElapseError as error:
        options.usage_error(str(error))
        raise


def _face_json(face: Face, synthetic: bool) -> dict[str, object]:
    measures = {name: round(getattr(face, name), 1) for name in ("yaw", "pitch", "roll", "age")}
    warnings = [*face.warnings, *[SYNTHETIC_WARNING] * synthetic]
    return {
        "box": face.box,
        **measures,
        "age_range": [round(end, 1) for end in face.age_range],
        "warnings": warnings,
    }


def _comparison_json(result: comparing.Comparison, numbers: tuple[int, int]) -> dict[str, object]:
    return {
        "a": result.a.label,
        "b": result.b.label,
        "faces": numbers,
        "faces_found": result.faces_found,
        **likeness_json(result.likeness),
        "synthetic": result.synthetic,
        "error": result.error,
    }
