"""The case's record of each search."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, replace

from elapse.engine.cases import audit
from elapse.engine.cases.case import Case, Database
from elapse.engine.cases.searching.gallery import Filters
from elapse.engine.cases.searching.results import Candidate, Probe, Search
from elapse.engine.cases.storing import store_photo, stored_face_like
from elapse.engine.matching.calibration import Likeness

CANDIDATES_KEPT = 20
_NO_RATE = -1


def load_search(case: Case, search_id: int) -> Search:
    with case.reading() as database:
        query = (
            "SELECT searches.*, name FROM searches JOIN examiners ON examiners.id = examiner "
            "WHERE searches.id = ?"
        )
        row = database.execute(query, (search_id,)).fetchone()
        probes = [
            found[0]
            for found in database.execute(
                "SELECT face FROM probes WHERE search = ? ORDER BY rowid", (search_id,)
            )
        ]
        rows = database.execute(
            "SELECT name, face, models, flagged,"
            " score, false_match_rate, rarer, age_gap, miss_rate"
            " FROM candidates JOIN faces ON faces.id = face JOIN people ON people.id = person"
            " WHERE search = ? ORDER BY score DESC",
            (search_id,),
        )
        candidates = [
            Candidate(name, face, _likeness(*rest), case, models, bool(flagged))
            for name, face, models, flagged, *rest in rows
        ]
    filters = Filters(**json.loads(row["filters"]))
    return Search(
        candidates,
        row["people_searched"],
        search_id,
        probes,
        filters,
        row["made"],
        row["name"],
        row["models"],
    )


def _likeness(score: float, rate: float, rarer: int, gap: float, missed: float) -> Likeness:
    if rate == _NO_RATE:
        return Likeness(score, None, False, gap, None)
    return Likeness(score, rate, bool(rarer), gap, missed)


def set_saved(case: Case, search_id: int, saved: bool = True) -> None:
    """A saved search runs again whenever photos are enrolled."""
    with case.writing() as database:
        database.execute("UPDATE searches SET saved = ? WHERE id = ?", (saved, search_id))
        audit.record(case, database, "save search", search=search_id, saved=saved)


def saved_searches(case: Case) -> list[int]:
    with case.reading() as database:
        return [row[0] for row in database.execute("SELECT id FROM searches WHERE saved")]


def record_searches(
    case: Case, probes: Sequence[Probe], results: list[Search], keep: bool
) -> list[Search]:
    """Log the searches. With `keep`, the case also keeps their probes and candidates."""
    if case.read_only:
        return results
    recorded = []
    with case.writing() as database:
        for probe, result in zip(probes, results, strict=True):
            faces = _probe_faces(case, database, probe) if keep else []
            if faces:
                search_id = database.execute(
                    "INSERT INTO searches (made, examiner, models, filters, "
                    "people_searched) VALUES (?, ?, ?, ?, ?) RETURNING id",
                    (
                        audit.now(),
                        audit.examiner_id(database, case.examiner),
                        result.models,
                        json.dumps(asdict(result.filters)),
                        result.people_searched,
                    ),
                ).fetchone()[0]
                database.executemany(
                    "INSERT OR IGNORE INTO probes VALUES (?, ?)",
                    [(search_id, face) for face in faces],
                )
                keep_candidates(database, search_id, result.candidates[:CANDIDATES_KEPT])
                result = replace(result, id=search_id, probes=faces)
            audit.record(
                case,
                database,
                "search",
                search=result.id,
                probes=[[analysis.sha256, number] for analysis, number in probe],
                models=result.models,
                candidates=[found.face for found in result.candidates[:CANDIDATES_KEPT]],
            )
            recorded.append(result)
    return recorded


def _probe_faces(case: Case, database: Database, probe: Probe) -> list[int]:
    """The probe's faces in the case, or none if any of them cannot be evidence or was purged."""
    if any(analysis.synthetic for analysis, _ in probe):
        return []
    faces = [
        stored_face_like(
            database, store_photo(case, database, analysis)["id"], analysis.face(number)
        )
        for analysis, number in probe
    ]
    return [face["id"] for face in faces if face] if all(faces) else []


def keep_candidates(database: Database, search_id: int, candidates: Sequence[Candidate]) -> None:
    rows = [
        (
            search_id,
            c.face,
            c.models,
            *(_NO_RATE if x is None else x for x in astuple(c.likeness)),
            c.flagged,
        )
        for c in candidates
    ]
    database.executemany(
        "INSERT OR IGNORE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
    )
