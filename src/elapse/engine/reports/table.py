"""Every search, candidate and decision of a case as CSV."""

import csv
import io

from elapse.engine.cases.browsing import overview
from elapse.engine.cases.case import Case
from elapse.engine.progress import Progress, unwatched
from elapse.engine.reports.findings import Finding

COLUMNS = (
    *(
        "search",
        "searched",
        "probe",
        "probe_sha256",
        "rank",
        "person",
        "photo",
        "photo_sha256",
        "face",
    ),
    *("score", "false_match_rate", "rarer_than", "miss_rate", "models"),
    *("verdict", "examiner", "decided", "notes", "features"),
)


def as_cell(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        else value
    )


def report_csv(case: Case, progress: Progress = unwatched) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    searches = sorted(heading.id for heading in overview(case).searches)
    for done, search_id in enumerate(searches):
        progress(done, len(searches))
        finding = Finding.of(case, search_id)
        probe = [
            "; ".join(getattr(face, key) for face in finding.probes)
            for key in ("photo_name", "sha256")
        ]
        for rank, candidate, face, decisions in finding.ranked():
            likeness = candidate.likeness
            row = [
                search_id,
                finding.search.made,
                *probe,
                rank,
                candidate.person,
                face.photo_name,
                face.sha256,
                face.number,
            ]
            row += [
                round(likeness.score, 4),
                float(f"{likeness.false_match_rate:.3g}"),
                int(likeness.rarer),
            ]
            row += [round(likeness.miss_rate, 3), candidate.models]
            endings = [
                [
                    d.verdict,
                    d.examiner,
                    d.made,
                    d.notes,
                    "; ".join(map(": ".join, d.features.items())),
                ]
                for d in decisions
            ]
            writer.writerows(map(as_cell, row + ending) for ending in endings or [[""] * 5])
    # The byte-order mark is how Excel knows that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig")
