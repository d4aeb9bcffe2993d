"""The commands that account for a case."""

from argparse import Namespace
from dataclasses import asdict

from elapse.app.cli.output import ProgressLine, print_json, print_table, printable, say
from elapse.engine.cases import verifying
from elapse.engine.cases.case import READ_ONLY_NOTICE, Case, is_case
from elapse.engine.cases.entries import Entry
from elapse.engine.cases.gallery import Gallery
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.subjects import evaluate_folder, evaluate_gallery


def report(options: Namespace) -> bool:
    if options.output.suffix.lower() not in (".pdf", ".csv"):
        options.usage_error("the report's name must end in .pdf or .csv")
    case = Case(options.case, examiner=options.examiner)
    from elapse.app.reporting import printing_application, write_report

    with printing_application():
        write_report(case, options.output, options.search, ProgressLine("Reporting"))
    if case.read_only:
        say(READ_ONLY_NOTICE)
    if options.json:
        print_json({"report": str(options.output)})
    else:
        print(printable(f"Wrote {options.output}"))
    return True


def verify(options: Namespace) -> bool:
    result = verifying.verify(
        Case(options.case, examiner=options.examiner), ProgressLine("Originals")
    )
    if options.json:
        print_json({"ok": not result.problems, **asdict(result)})
    else:
        print_table((), [(line,) for line in (*result.problems, result.summary)])
    return not result.problems


def evaluate(options: Namespace) -> bool:
    progress = ProgressLine("Evaluating")
    failures: list[tuple[Entry, str]] = []
    if is_case(options.folder):
        evaluation = evaluate_gallery(Gallery(Case(options.folder), progress), progress)
    elif options.folder.is_dir():
        evaluation, failures = evaluate_folder(options.folder, progress)
    else:
        raise ElapseError(f"{options.folder} is not a case or a folder.")
    if options.json:
        keys = ("genuine_pairs", "impostor_pairs", "auc", "eer", "rank1", "probes", "people")
        rates = {f"{far:g}": evaluation.tar_at(far) for far in (0.01, 0.001)}
        print_json({key: getattr(evaluation, key) for key in keys} | {"tar_at_far": rates})
    else:
        print_table((), evaluation.figures())
    for entry, reason in failures:
        say(f"{entry.file.label}: {reason}")
    return not failures
