"""Every search, candidate and decision of a case as CSV."""

from collections.abc import Iterator

from elapse.engine.cases.browsing import overview
from elapse.engine.cases.case import Case
from elapse.engine.progress import Progress, unwatched
from elapse.engine.reports.findings import Finding
from elapse.engine.reports.spreadsheets import csv_file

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


def _rate(rate: float | None) -> float | None:
    return rate and float(f"{rate:.3g}")


def report_csv(case: Case, progress: Progress = unwatched) -> bytes:
    return csv_file([COLUMNS, *_rows(case, progress)])


def _rows(case: Case, progress: Progress) -> Iterator[list[object]]:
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
                _rate(likeness.false_match_rate),
                int(likeness.rarer),
            ]
            row += [_rate(likeness.miss_rate), candidate.models]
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
            yield from ([*row, *ending] for ending in endings or [[""] * 5])
