"""Searching a gallery, and the case's record of each search."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace

from elapse.engine.cases import audit, dates
from elapse.engine.cases.case import Case, Database
from elapse.engine.cases.gallery import Filters, Gallery
from elapse.engine.cases.storing import store_photo, stored_face_like, stored_photo
from elapse.engine.faces.face import Analysis
from elapse.engine.matching import wording
from elapse.engine.matching.features import Features
from elapse.engine.matching.ranking import Likeness
from elapse.engine.networks.records import matching_key

CANDIDATES_KEPT = 20
Probe = Sequence[tuple[Analysis, int]]
"""One person's faces: each is a photo and a face number."""


@dataclass(frozen=True, slots=True)
class Candidate:
    person: str
    face: int
    """The id of the person's likest face."""
    likeness: Likeness
    case: Case
    models: str
    flagged: bool = False
    """Found by a saved search after it was made, and not yet looked at."""


@dataclass(frozen=True)
class Search:
    candidates: list[Candidate]
    people_searched: int
    id: int | None = None
    """None if the case has no record of it: the case is read-only, or the probe is synthetic."""
    probes: list[int] = field(default_factory=list)
    filters: Filters = field(default_factory=Filters)
    made: str = ""
    examiner: str = ""
    models: str = ""
    saved: bool = False

    @property
    def summary(self) -> str:
        return wording.search_summary(
            self.candidates[0].likeness if self.candidates else None, self.people_searched
        )


def search(
    gallery: Gallery,
    probes: Sequence[Probe],
    top: int = 20,
    filters: Filters | None = None,
    also: Sequence[Gallery] = (),
) -> list[Search]:
    """One search for each probe, in this gallery and the `also` ones. Each case logs it."""
    filters = filters or Filters()
    with gallery.case.reading() as database:
        features = [_probe_features(database, probe) for probe in probes]
    results = _recorded(gallery.case, probes, _ranked(gallery, features, top, filters), keep=True)
    for other in also:
        theirs = _recorded(other.case, probes, _ranked(other, features, top, filters), keep=False)
        results = [
            replace(
                ours,
                candidates=sorted(
                    ours.candidates + more.candidates, key=lambda found: -found.likeness.score
                )[:top],
                people_searched=ours.people_searched + more.people_searched,
            )
            for ours, more in zip(results, theirs, strict=True)
        ]
    return results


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
            "SELECT name, face, models, flagged, score, false_match_rate, rarer, age_gap, "
            "miss_rate FROM candidates"
            " JOIN faces ON faces.id = face JOIN people ON people.id = person WHERE search "
            "= ? ORDER BY score DESC",
            (search_id,),
        )
        candidates = [
            Candidate(name, face, Likeness(*rest), case, models, bool(flagged))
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
        bool(row["saved"]),
    )


def set_saved(case: Case, search_id: int, saved: bool = True) -> None:
    """A saved search runs again whenever photos are enrolled."""
    with case.writing() as database:
        database.execute("UPDATE searches SET saved = ? WHERE id = ?", (saved, search_id))
        audit.record(case, database, "save search", search=search_id, saved=saved)


def saved_searches(case: Case) -> list[int]:
    with case.reading() as database:
        return [row[0] for row in database.execute("SELECT id FROM searches WHERE saved")]


def rerun_saved(case: Case) -> list[tuple[int, Candidate]]:
    """Run the saved searches again, and flag the credible candidates that they had not listed."""
    if not (saved := saved_searches(case)):
        return []
    gallery, flagged = Gallery(case), []
    for past in (load_search(case, search_id) for search_id in saved):
        (result,) = _ranked(
            gallery, [gallery.stored_features(past.probes)], CANDIDATES_KEPT, past.filters
        )
        listed = {candidate.face for candidate in past.candidates} | set(past.probes)
        new = [
            replace(found, flagged=True)
            for found in result.candidates
            if found.face not in listed
            and wording.is_credible(found.likeness, result.people_searched)
        ]
        with case.writing() as database:
            _keep_candidates(database, past.id, new)
            database.execute(
                "UPDATE searches SET people_searched = ? WHERE id = ?",
                (result.people_searched, past.id),
            )
            audit.record(
                case,
                database,
                "search",
                search=past.id,
                models=matching_key(),
                candidates=[c.face for c in new],
            )
        flagged += [(past.id or 0, found) for found in new]
    return flagged


def _probe_features(database: Database, probe: Probe) -> Features:
    features = Features.of([analysis.face(number) for analysis, number in probe])
    for index, (analysis, number) in enumerate(probe):
        if photo := stored_photo(database, analysis.sha256):
            face = stored_face_like(database, photo["id"], analysis.face(number))
            known = dates.known_age(face["born"] or "", photo["taken"]) if face else None
            features.ages[index] = features.ages[index] if known is None else known
    return features


def _ranked(
    gallery: Gallery, probes: Sequence[Features], top: int, filters: Filters
) -> list[Search]:
    allowed = gallery.allowed(filters)
    return [
        Search(
            [
                Candidate(
                    gallery.names[index],
                    int(gallery.faces[index]),
                    likeness,
                    gallery.case,
                    matching_key(),
                )
                for index, likeness in gallery.ranker.rank(probe, top, allowed)
            ],
            int(allowed.sum()),
            filters=filters,
        )
        for probe in probes
    ]


def _recorded(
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
                        matching_key(),
                        json.dumps(asdict(result.filters)),
                        result.people_searched,
                    ),
                ).fetchone()[0]
                database.executemany(
                    "INSERT OR IGNORE INTO probes VALUES (?, ?)",
                    [(search_id, face) for face in faces],
                )
                _keep_candidates(database, search_id, result.candidates[:CANDIDATES_KEPT])
                result = replace(result, id=search_id, probes=faces)
            audit.record(
                case,
                database,
                "search",
                search=result.id,
                probes=[[analysis.sha256, number] for analysis, number in probe],
                models=matching_key(),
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


def _keep_candidates(
    database: Database, search_id: int | None, candidates: Sequence[Candidate]
) -> None:
    rows = [(search_id, c.face, c.models, *astuple(c.likeness), c.flagged) for c in candidates]
    database.executemany(
        "INSERT OR IGNORE INTO candidates VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
    )
