"""Enrolling photos in a case's gallery."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from elapse.engine.cases import audit, dates, names
from elapse.engine.cases.case import Case, Database
from elapse.engine.cases.importing.entries import Entry
from elapse.engine.cases.organising.people import Editor
from elapse.engine.cases.storing import (
    remove_spare_originals,
    store_photo,
    stored_face,
    stored_photo,
)
from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.face import Analysis, check_face_number
from elapse.engine.progress import Cancelled, Progress, unwatched

DUPLICATE = "The photo is already in the case."
DELETED = "The photo is in the case, but deleted from the gallery. Restore it there."
_COMMIT_SECONDS = 1.0
_COMMIT_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Added:
    photo: str
    person: str
    face: int
    faces_found: int


@dataclass(frozen=True)
class Skipped:
    photo: str
    reason: str

    @property
    def failed(self) -> bool:
        return self.reason != DUPLICATE


@dataclass(frozen=True)
class Question:
    """A name that came with a photo of several faces. Only the user can say whose it is."""

    photo: str
    person: str
    faces_found: int


Outcome = Added | Skipped | Question


@dataclass
class Enrolment:
    """Everything listed here is safely in the case, even if the rest was cancelled or failed."""

    added: list[Added] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    cancelled: bool = False

    def note(self, outcome: Outcome) -> None:
        if isinstance(outcome, Added):
            self.added.append(outcome)
        elif isinstance(outcome, Skipped):
            self.skipped.append(outcome)
        else:
            self.questions.append(outcome)


def enrol(case: Case, entries: Sequence[Entry], progress: Progress = unwatched) -> Enrolment:
    """Running it again resumes it: photos that the case already has are not analysed again."""
    case.check_writable()
    result, done = Enrolment(), 0
    try:
        for batch in _batches(case, entries):
            with case.writing() as database:
                outcomes = [
                    outcome for pair in batch for outcome in _attempt(case, database, *pair)
                ]
            for outcome in outcomes:
                result.note(outcome)
            done += len(batch)
            progress(done, len(entries))
    except Cancelled:
        result.cancelled = done < len(entries)
    except (ElapseError, OSError) as error:
        reason = (
            f"The case could not be written: {error.strerror}."
            if isinstance(error, OSError)
            else str(error)
        )
        result.skipped += [Skipped(entry.file.label, reason) for entry in entries[done:]]
        with suppress(ElapseError, OSError):
            remove_spare_originals(case)
    return result


def _batches(case: Case, entries: Sequence[Entry]) -> Iterator[list[tuple[Entry, Analysis]]]:
    with case.reading() as database:
        known = {row[0] for row in database.execute("SELECT sha256 FROM photos")}
    batch, weight, began = [], 0, time.monotonic()
    for entry, analysis in zip(
        entries, analyse((entry.file for entry in entries), known), strict=True
    ):
        batch.append((entry, analysis))
        weight += len(analysis.content)
        if time.monotonic() - began > _COMMIT_SECONDS or weight > _COMMIT_BYTES:
            yield batch
            batch, weight, began = [], 0, time.monotonic()
    yield batch


def _attempt(case: Case, database: Database, entry: Entry, analysis: Analysis) -> list[Outcome]:
    database.execute("SAVEPOINT entry")
    try:
        outcomes = _enrol_one(case, database, entry, analysis)
    except ElapseError as error:
        database.execute("ROLLBACK TO entry")
        if analysis.faces and not stored_photo(database, analysis.sha256):
            case.original(analysis.sha256, analysis.suffix).unlink(missing_ok=True)
        outcomes = [Skipped(entry.file.label, str(error))]
    database.execute("RELEASE entry")
    return outcomes


def _enrol_one(case: Case, database: Database, entry: Entry, analysis: Analysis) -> list[Outcome]:
    if analysis.error and not stored_photo(database, analysis.sha256):
        raise ElapseError(analysis.error)
    photo = store_photo(case, database, analysis)
    count, name = photo["faces_found"], names.given_name(entry.person)
    check_face_number(entry.face or 1, count)
    one_face = bool(entry.face) or count == 1
    faces = database.execute(
        "SELECT * FROM faces WHERE photo = ? ORDER BY number", (photo["id"],)
    ).fetchall()
    if one_face:
        faces = [stored_face(database, photo["id"], entry.face or 1)]
    if all(face["removed"] for face in faces):
        raise ElapseError(DELETED)
    if name and one_face:
        _give_name(database, faces[0], name, entry.born)
    elif any(face["person"] for face in faces):
        _check_name_is_known(database, photo, name)
        raise ElapseError(DUPLICATE)
    else:
        for face in faces:
            person = names.unnamed_person(database, entry.file.stem, face["number"])
            database.execute(
                "UPDATE people SET born = ? WHERE id = ?", (entry.born * one_face, person)
            )
            database.execute("UPDATE faces SET person = ? WHERE id = ?", (person, face["id"]))
    _keep_details(database, photo, entry, name, claimed=not one_face)
    faces = [stored_face(database, photo["id"], face["number"]) for face in faces]
    audit.record(
        case, database, "enrol", faces=[f["id"] for f in faces], people=[f["person"] for f in faces]
    )
    outcomes: list[Outcome] = [
        Added(entry.file.label, face["name"], face["number"], count) for face in faces
    ]
    return outcomes + ([Question(entry.file.label, name, count)] if name and not one_face else [])


def _give_name(database: Database, face: sqlite3.Row, name: str, born: str) -> None:
    if face["named"]:
        same = names.name_key(face["name"]) == names.name_key(name)
        raise ElapseError(
            DUPLICATE if same else f"This face is already in the case as {face['name']}."
        )
    editor = Editor(database)
    person = editor.named_person(name)
    editor.move([face["id"]], person)
    known = database.execute("SELECT born FROM people WHERE id = ?", (person,)).fetchone()[0]
    if not dates.overlap(known, born):
        raise ElapseError(
            f"The case has {name} born {known}, but this says {born}. "
            "Correct the date or, if they are two people, tell the names apart."
        )
    database.execute("UPDATE people SET born = ? WHERE id = ?", (known or born, person))


def _check_name_is_known(database: Database, photo: sqlite3.Row, name: str) -> None:
    """A new name for a group photo that is already enrolled must not vanish as a duplicate."""
    query = "SELECT name FROM faces JOIN people ON people.id = person WHERE photo = ? AND named"
    known = [photo["claimed_name"], *(row[0] for row in database.execute(query, (photo["id"],)))]
    if name and names.name_key(name) not in map(names.name_key, known):
        raise ElapseError(
            f"The photo is already in the case, with {photo['faces_found']} faces. Say which is {name}."
        )


def _keep_details(
    database: Database, photo: sqlite3.Row, entry: Entry, name: str, claimed: bool
) -> None:
    notes = (
        photo["notes"]
        if entry.notes in photo["notes"]
        else f"{photo['notes']}\n{entry.notes}".strip()
    )
    database.execute(
        "UPDATE photos SET taken = ?, notes = ? WHERE id = ?",
        (photo["taken"] or entry.taken, notes, photo["id"]),
    )
    if claimed:
        database.execute(
            "UPDATE photos SET claimed_name = ?, claimed_born = ? WHERE id = ?",
            (name, entry.born, photo["id"]),
        )
