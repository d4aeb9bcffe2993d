"""Read-only questions that the window and the report ask of a case."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.cases import audit, dates, names
from elapse.engine.cases.case import AMONG, Case
from elapse.engine.cases.statuses import STATUSES
from elapse.engine.cases.storing import original_file, stored_face_like, stored_frame, stored_photo
from elapse.engine.errors import ElapseError
from elapse.engine.faces.face import Analysis
from elapse.engine.photos.files import PhotoFile

REMOVED, UNANSWERED = "deleted", "name not placed"
# For completing what the user types. Any other name can still be typed in full.
NAMES_OFFERED = 20_000


@dataclass(frozen=True)
class StoredFace:
    id: int
    number: int
    removed: bool
    frame: np.ndarray
    age: float
    warnings: list[str]
    thumbnail: bytes
    photo: int
    photo_name: str
    sha256: str
    source: str
    added: str
    faces_found: int
    taken: str
    photo_notes: str
    claimed_name: str
    person: int | None
    name: str | None
    named: bool
    born: str
    status: str
    notes: str

    @property
    def known_age(self) -> float | None:
        return dates.known_age(self.born, self.taken)

    @property
    def likely_age(self) -> float:
        return self.age if self.known_age is None else self.known_age

    @property
    def questions(self) -> list[str]:
        question = f"This photo came with the name {self.claimed_name}. Whose is it?"
        return [question] * bool(self.claimed_name)

    @property
    def age_text(self) -> str:
        return f"looks {self.age:.0f}" if self.known_age is None else f"aged {int(self.known_age)}"


@dataclass(frozen=True)
class SearchHeading:
    id: int
    made: str
    probe: str
    saved: bool
    flagged: int


@dataclass(frozen=True)
class Overview:
    photos: list[int]
    """Newest first."""
    faces: int
    people: int
    names: list[str]
    searches: list[SearchHeading]
    audit_entries: int
    audit_hash: str


def overview(case: Case) -> Overview:
    with case.reading() as database:
        photos = [row[0] for row in database.execute("SELECT id FROM photos ORDER BY id DESC")]
        counts = database.execute(
            "SELECT count(person), count(DISTINCT person) FROM faces WHERE NOT removed"
        ).fetchone()
        query = "SELECT name FROM people WHERE named ORDER BY name_key LIMIT ?"
        known = [row[0] for row in database.execute(query, (NAMES_OFFERED,))]
        searches = database.execute(
            "SELECT searches.id, made, min(name), saved,"
            " (SELECT count(*) FROM candidates WHERE search = searches.id AND flagged) AS flagged"
            " FROM searches JOIN probes ON search = searches.id JOIN faces ON faces.id = face"
            " JOIN photos ON photos.id = photo GROUP BY searches.id ORDER BY flagged > 0 "
            "DESC, saved DESC, searches.id DESC"
        )
        headings = [SearchHeading(*row) for row in searches]
        return Overview(photos, counts[0], counts[1], known, headings, *audit.latest(database))


def revision(case: Case) -> int:
    """Grows with every change, whichever program made it."""
    with case.reading() as database:
        return audit.latest(database)[0]


def find_faces(case: Case, text: str = "", status: str = "") -> list[int]:
    """The gallery's faces by person. `status` may also be `REMOVED` or `UNANSWERED`."""
    with case.reading() as database:
        rows = database.execute(
            "SELECT faces.id FROM people JOIN faces ON person = people.id JOIN photos ON photos.id = photo"
            " WHERE removed = :removed AND (:status = '' OR status = :status)"
            " AND (NOT :unanswered OR claimed_name != '')"
            " AND (instr(name_key, :key) OR instr(lower(people.notes || photos.notes || "
            "photos.name), lower(:text)))"
            " ORDER BY named DESC, name_key, faces.id",
            {
                "removed": status == REMOVED,
                "unanswered": status == UNANSWERED,
                "status": status if status in STATUSES else "",
                "key": names.name_key(text.strip()),
                "text": text.strip(),
            },
        )
        return [row[0] for row in rows]


def stored_faces(case: Case, faces: Sequence[int]) -> dict[int, StoredFace]:
    return {
        face.id: face for face in _stored_faces(case, f"faces.id {AMONG}", json.dumps(list(faces)))
    }


def faces_of_person(case: Case, person: int) -> list[StoredFace]:
    return _stored_faces(case, "person = ? AND NOT removed", str(person))


def faces_in_photos(case: Case, photos: Sequence[int]) -> list[StoredFace]:
    return _stored_faces(case, f"photo {AMONG}", json.dumps(list(photos)))


def stored_twins(case: Case, analysis: Analysis) -> tuple[int | None, list[StoredFace | None]]:
    """The case's id for an analysed photo, and its record of each face, where it has them."""
    with case.reading() as database:
        photo = stored_photo(database, analysis.sha256)
        rows = [photo and stored_face_like(database, photo["id"], face) for face in analysis.faces]
    found = stored_faces(case, [row["id"] for row in rows if row])
    return photo["id"] if photo else None, [found.get(row["id"]) if row else None for row in rows]


def original(case: Case, photo: int) -> PhotoFile:
    with case.reading() as database:
        row = database.execute(
            "SELECT * FROM photos LEFT JOIN corrections ON photo = id WHERE id = ?", (photo,)
        ).fetchone()
    if not row:
        raise ElapseError("That photo is no longer in the case.")
    return original_file(case, row)


def _stored_faces(case: Case, condition: str, value: str) -> list[StoredFace]:
    with case.reading() as database:
        rows = database.execute(
            "SELECT faces.id, number, removed, frame, age, warnings, jpeg AS thumbnail, photo,"
            " photos.name AS photo_name, sha256, source, added, faces_found, taken, "
            "photos.notes AS photo_notes,"
            " claimed_name, person, people.name, named, ifnull(born, '') AS born, ifnull(status, '') AS status,"
            " ifnull(people.notes, '') AS notes"
            " FROM faces JOIN photos ON photos.id = photo JOIN encodings ON encodings.face = faces.id"
            " JOIN thumbnails ON thumbnails.face = faces.id LEFT JOIN people ON people.id = person"
            f" WHERE {condition} ORDER BY photo, number",
            (value,),
        )
        return [*map(_stored_face, rows)]


def _stored_face(row: sqlite3.Row) -> StoredFace:
    columns = dict(row)
    columns.update(frame=stored_frame(row["frame"]), warnings=json.loads(row["warnings"]))
    return StoredFace(**columns)
