"""The commands that enrol and search."""

import itertools
from argparse import Namespace
from dataclasses import asdict, replace
from typing import Any

from elapse.app.cli.output import ProgressLine, print_json, print_table, printable, say
from elapse.app.cli.photos import (
    SYNTHETIC_WARNING,
    all_worked,
    analysed,
    face_used,
    given_dates,
    likeness_json,
)
from elapse.engine.cases.case import READ_ONLY_NOTICE, Case
from elapse.engine.cases.importing.enrolment import enrol
from elapse.engine.cases.importing.entries import Entry, named_by_folder
from elapse.engine.cases.importing.lists import read_list
from elapse.engine.cases.searching import history, searches
from elapse.engine.cases.searching.gallery import Filters, Gallery
from elapse.engine.cases.searching.results import Candidate, Probe, Search
from elapse.engine.cases.storing import all_corrections
from elapse.engine.errors import ElapseError
from elapse.engine.faces.face import Analysis
from elapse.engine.matching import wording
from elapse.engine.matching.recognisers.add_ons import recogniser
from elapse.engine.photos.files import photo_files

_PROBES_A_COMMIT = 32


def add(options: Namespace) -> bool:
    if options.person is not None and not options.person.strip():
        options.usage_error("--person needs a name")
    if (
        options.list
        and not options.photos
        and (options.person or options.face or options.born or options.taken)
    ):
        options.usage_error(
            "--person, --face, --born and --taken describe PHOTOs; a list has its own columns"
        )
    born, taken = given_dates(options)
    entries = (
        named_by_folder(options.photos)
        if options.folder_names
        else [Entry(file, options.person or "") for file in photo_files(options.photos)]
    )
    entries = [replace(entry, face=options.face, born=born, taken=taken) for entry in entries]
    entries += read_list(options.list) if options.list else []
    case = Case(options.case, create=True, examiner=options.examiner)
    result = enrol(case, entries, ProgressLine("Photos"))
    flagged = searches.rerun_saved(case) if result.added else []
    if options.json:
        lists = {
            name: [*map(asdict, getattr(result, name))]
            for name in ("added", "skipped", "questions")
        }
        print_json(
            lists
            | {
                "flagged": [
                    {"search": number, **_candidate_json(found)} for number, found in flagged
                ]
            }
        )
    else:
        print_table(
            ("Photo", "Face", "Person"),
            [(a.photo, f"{a.face} of {a.faces_found}", a.person) for a in result.added],
        )
    for skipped in result.skipped:
        say(f"{skipped.photo}: {skipped.reason}")
    for question in result.questions:
        say(
            f"{question.photo} has {question.faces_found} faces, so none was named {question.person}. "
            "Choose one with `elapse analyse`, then add the photo again with --person and --face N."
        )
    for number, found in flagged:
        say(
            f"Saved search {number} has a new credible candidate: {found.person} "
            f"({wording.one_in(found.likeness)})."
        )
    say(f"{len(result.added):,} added, {len(result.skipped):,} skipped.")
    return not any(skipped.failed for skipped in result.skipped)


def search(options: Namespace) -> bool:
    filters, number = Filters(options.status, *given_dates(options)), options.face or 1
    folders = dict.fromkeys(folder.resolve() for folder in (options.case, *options.also))
    if options.save and options.recogniser:
        options.usage_error("--save goes only with the built-in recogniser")
    chosen = recogniser(options.recogniser)
    gallery, *others = (
        Gallery(Case(folder, examiner=options.examiner), ProgressLine("Encoding"), chosen)
        for folder in folders
    )
    for case in (found.case for found in (gallery, *others) if found.case.read_only):
        say(f"{case.name}: {READ_ONLY_NOTICE}")
    if options.save:
        gallery.case.check_writable()
    results: list[dict[str, Any]] = []
    analyses = analysed(options.photos, all_corrections(gallery.case))
    while batch := list(itertools.islice(analyses, None if options.together else _PROBES_A_COMMIT)):
        usable = [(analysis, number) for analysis in batch if not _problem(analysis, number)]
        probes = [usable] if options.together and usable else [[face] for face in usable]
        found = searches.search(gallery, probes, options.top, filters, others)
        outcomes = {
            probe[0][0]: (probe, outcome) for probe, outcome in zip(probes, found, strict=True)
        }
        for analysis in batch:
            if problem := _problem(analysis, number):
                results.append(face_used(analysis, number) | {"candidates": [], "error": problem})
            elif analysis in outcomes:
                results.append(_searched(options, *outcomes[analysis]))
        for search_id in filter(None, (outcome.id for outcome in found if options.save)):
            history.set_saved(gallery.case, search_id)
    if options.json:
        print_json(results)
    elif any(result["candidates"] for result in results):
        print(wording.ADVICE)
    return all_worked(results)


def _searched(options: Namespace, probe: Probe, found: Search) -> dict[str, Any]:
    """The search as JSON. Unless that was asked for, it is printed here as a table."""
    synthetic = any(analysis.synthetic for analysis, _ in probe)
    if synthetic:
        say(
            f"{probe[0][0].file.label}: {SYNTHETIC_WARNING}, and the rates do not hold. The case keeps no copy."
        )
    if not options.json:
        print(
            printable(
                ", ".join(
                    f"{a.file.label} (face {number} of {len(a.faces)})" for a, number in probe
                )
            )
        )
        rows = [
            (
                rank,
                f"{c.person} ({c.case.name})" if options.also else c.person,
                *wording.cells(c.likeness),
            )
            for rank, c in enumerate(found.candidates, 1)
        ]
        print_table(("Rank", "Person", *wording.COLUMNS), rows)
        print(f"{found.summary}\n")
    return face_used(*probe[0]) | {
        "photos": [face_used(*face) for face in probe],
        "search": found.id,
        "people_searched": found.people_searched,
        "summary": found.summary,
        "synthetic": synthetic,
        "candidates": [_candidate_json(candidate) for candidate in found.candidates],
        "error": None,
    }


def _candidate_json(candidate: Candidate) -> dict[str, object]:
    return {
        "person": candidate.person,
        **likeness_json(candidate.likeness),
        "case": candidate.case.name,
    }


def _problem(analysis: Analysis, number: int) -> str | None:
    try:
        analysis.face(number)
    except ElapseError as error:
        return str(error)
    return None
