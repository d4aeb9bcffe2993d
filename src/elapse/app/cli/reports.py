"""The commands that account for a case."""

from argparse import Namespace
from dataclasses import asdict

from elapse.app.cli.output import ProgressLine, print_json, print_table, printable, say
from elapse.engine.cases import verifying
from elapse.engine.cases.case import READ_ONLY_NOTICE, Case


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
