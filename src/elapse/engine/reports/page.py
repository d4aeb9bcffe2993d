"""The case report as HTML, within the subset that Qt's rich text can print."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from html import escape
from importlib.metadata import version

from elapse.engine.cases import audit
from elapse.engine.cases.browsing import Overview, StoredFace, overview
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching.decisions import Decision
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.charts import charts
from elapse.engine.evaluation.galleries import evaluate_gallery
from elapse.engine.matching import wording
from elapse.engine.matching.ranking import BETA
from elapse.engine.networks.records import JOBS, matching_key, model_record
from elapse.engine.photos.decoding import encoded
from elapse.engine.progress import Progress, unwatched
from elapse.engine.reports.findings import Finding
from elapse.engine.reports.plot import chart_picture

CANDIDATES_SHOWN = 5
UNDECIDED_SEARCHES_SHOWN = 20
SETTINGS = (
    "A score is the cosine between two faces' identity codes, adapted to their ages and to the gallery. "
    "Where a face is turned far from the camera, the short list is also compared in rendered views. "
    f"A person's photos are fused by softmax, with a bandwidth of {BETA}. Ages come from dates where the "
    "case has them, and are otherwise estimated. Each search's filters are given with it."
)
LIMITS = (
    "A candidate is a lead for a person to examine, never an identification.",
    "A low score excludes nobody. Across many years, and for young children, the right "
    "person often scores low.",
    wording.RELATIVES,
    "Error rates were measured on public research photos. They may be higher for groups, cameras or "
    "eras that those photos show little of.",
    "Scores are adapted to the gallery, so they compare within one case and may shift as it grows.",
    "Aged and turned pictures are synthetic. None is evidence, and none appears in this report.",
)
_STYLE = """
h2 {margin-top: 22px; color: #1f4e8c}
h2.page {page-break-before: always; margin-top: 0}
td {border-bottom: 1px solid #c5cbd3}
.small {font-size: 7pt; color: #555}
"""


def report_html(case: Case, searches: Sequence[int] = (), progress: Progress = unwatched) -> str:
    """Without `searches`, it covers those that are saved or decided on, and the latest others."""
    accuracy = _accuracy(Gallery(case, progress), progress)
    contents = overview(case)
    if unknown := set(searches) - {heading.id for heading in contents.searches}:
        raise ElapseError(f"The case has no search {min(unknown)}.")
    searches = searches or _worth_reporting(case, contents)
    left_out = len(contents.searches) - len(searches)
    facts = [
        ("Made", f"{_time(audit.now())} by {case.examiner}, with Elapse {version('elapse')}"),
        (
            "Holds",
            f"{contents.people:,} people, {contents.faces:,} faces, {len(contents.photos):,} photos",
        ),
        (
            "Searches",
            f"{len(searches)} shown"
            + (f"; {left_out:,} more are in the CSV report" if left_out else ""),
        ),
        ("Audit log", f"{contents.audit_entries:,} entries before this report"),
    ]
    latest = "Latest audit hash", f"<span class=small>{contents.audit_hash}</span>"
    models = [(name, f"<span class=small>{model_record(name).sha256}</span>") for name in JOBS]
    return "".join(
        [
            f"<html><head><style>{_STYLE}</style></head><body><h1>Case report: {_text(case.name)}</h1>",
            _table([*((name, _text(fact)) for name, fact in facts), latest]),
            f"<h2>Settings</h2><p>{SETTINGS}</p><h2>Limits</h2><ul>",
            *(f"<li>{limit}</li>" for limit in LIMITS),
            "</ul>",
            *(_search(Finding.of(case, search)) for search in searches),
            accuracy,
            "<h2>Models</h2><p>SHA-256 of each model in use now. Together, the matching models "
            f"are version {matching_key()}.</p>",
            _table(models),
            "</body></html>",
        ]
    )


def _worth_reporting(case: Case, contents: Overview) -> list[int]:
    with case.reading() as database:
        kept = {
            row[0]
            for row in database.execute(
                "SELECT search FROM decisions UNION SELECT id FROM searches WHERE saved"
            )
        }
    others = sorted({heading.id for heading in contents.searches} - kept)
    return sorted([*kept, *others[-UNDECIDED_SEARCHES_SHOWN:]])


def _search(finding: Finding) -> str:
    search = finding.search
    filters = (
        ", ".join(f"{name} {value}" for name, value in asdict(search.filters).items() if value)
        or "none"
    )
    rows = [
        (_picture(face.thumbnail, 76), f"<b>Probe</b><br>{_photo(face)}") for face in finding.probes
    ]
    for rank, candidate, face, decisions in finding.ranked():
        if rank <= CANDIDATES_SHOWN or decisions or candidate.flagged:
            likeness = candidate.likeness
            about = f"<b>{rank}. {_text(candidate.person)}</b>, score {likeness.score:z.2f}"
            rates = wording.rates(likeness)
            verdicts = "<br>".join(map(_decision, decisions)) or "No decision."
            rows.append(
                (_picture(face.thumbnail, 76), "<br>".join((about, rates, _photo(face), verdicts)))
            )
    return (
        f"<h2 class=page>Search {search.id}</h2><p>{_time(search.made)} by "
        f"{_text(search.examiner)}. Filters: {filters}. "
        f"Models: version {_text(search.models)}.<br>{search.summary} "
        f"The first {CANDIDATES_SHOWN} candidates are shown, and any that were flagged or decided on.</p>"
        + _table(rows, ("14%", "86%"))
    )


def _photo(face: StoredFace) -> str:
    details = [f"{face.photo_name}, face {face.number} of {face.faces_found}", face.age_text]
    details += [
        f"{label} {value}" for label, value in (("taken", face.taken), ("born", face.born)) if value
    ]
    return f"{_text(', '.join(details + face.warnings))}<br><span class=small>SHA-256 {face.sha256}</span>"


def _decision(decision: Decision) -> str:
    features = "; ".join(map(": ".join, decision.features.items()))
    said = _text(f"{decision.examiner}, {_time(decision.made)}. {decision.notes}")
    checklist = f"<br><span class=small>{_text(features)}</span>" if features else ""
    return f"<b>{decision.verdict.capitalize()}</b>: {said}{checklist}"


def _accuracy(gallery: Gallery, progress: Progress) -> str:
    heading = "<h2 class=page>Accuracy on this case's named people</h2>"
    try:
        evaluation = evaluate_gallery(gallery, progress)
    except ElapseError as error:
        return f"{heading}<p>{error}</p>"
    plot = _picture(encoded(chart_picture(charts(evaluation)["roc"]), "PNG"), 480, "png")
    figures = _table(evaluation.figures(), ("54%", "16%", "30%"))
    return f"{heading}<p>Ranges are 95% intervals.</p>{figures}<p align=center>{plot}</p>"


def _table(rows: Iterable[Sequence[str]], widths: Sequence[str] = ("36%", "64%")) -> str:
    lines = (
        "".join(f'<td width="{width}">{cell}</td>' for cell, width in zip(row, widths, strict=True))
        for row in rows
    )
    frame = 'width=100% cellspacing=0 cellpadding=4 style="border-collapse: collapse"'
    return f"<table {frame}>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _picture(content: bytes, width: int, kind: str = "jpeg") -> str:
    return (
        f'<img width={width} src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
    )


def _text(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def _time(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC"
