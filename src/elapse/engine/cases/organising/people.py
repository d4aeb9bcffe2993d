"""Organising a gallery: rename, merge, split, move, remove and describe, all with undo."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from elapse.engine.cases import audit, dates, names
from elapse.engine.cases.case import AMONG, Case, Database
from elapse.engine.cases.statuses import STATUSES
from elapse.engine.errors import ElapseError

# Rows by table and id; None for a row that does not exist.
Rows = dict[tuple[str, int], dict[str, Any] | None]


@dataclass
class Change:
    action: str
    before: Rows = field(default_factory=dict)
    after: Rows = field(default_factory=dict)


class Editor:
    """Changes rows inside a transaction, remembering how each one was."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.before: Rows = {}

    def remember(self, table: str, row_id: int) -> dict[str, Any]:
        row = _row(self.database, table, row_id)
        if row is None:
            raise ElapseError("That is no longer in the case. Someone else may have changed it.")
        self.before.setdefault((table, row_id), row)
        return row

    def update(self, table: str, row_id: int, **values: object) -> None:
        self.remember(table, row_id)
        columns = ", ".join(f"{column} = ?" for column in values)
        self.database.execute(
            f"UPDATE {table} SET {columns} WHERE id = ?", (*values.values(), row_id)
        )

    def claim_name(self, name: str) -> int | None:
        """The person with this name. A file's label that matches it is nobody's name, and gives way."""
        if not name:
            raise ElapseError("A name cannot be empty.")
        holder = names.person_called(self.database, name)
        if holder and not holder["named"]:
            self.rename(holder["id"], names.free_label(self.database, holder["name"]), named=False)
            return None
        return holder["id"] if holder else None

    def rename(self, person: int, name: str, named: bool = True) -> None:
        self.update("people", person, name=name, name_key=names.name_key(name), named=named)

    def named_person(self, name: str) -> int:
        return self.claim_name(name) or self.created(
            names.new_person(self.database, name, named=True)
        )

    def created(self, person: int) -> int:
        self.before["people", person] = None
        return person

    def move(self, faces: Sequence[int], person: int) -> None:
        """Whoever is left with no face is folded into `person`, so that their details are not lost."""
        left = {self.remember("faces", face)["person"] for face in faces}
        for face in faces:
            self.update("faces", face, person=person)
        for other in left - {person}:
            if other and not faces_of(self.database, [other]):
                self._fold(other, person)
        self._settle_claims(faces, person)

    def _fold(self, source: int, target: int) -> None:
        gone, kept = self.remember("people", source), self.remember("people", target)
        lines = [kept["notes"], gone["notes"]]
        lines += [f"Also recorded as {gone['name']}."] if gone["named"] else []
        for detail in ("born", "status"):
            if gone[detail] and kept[detail] and gone[detail] != kept[detail]:
                lines.append(f"Also recorded with {detail} {gone[detail]}.")
        details = {detail: kept[detail] or gone[detail] for detail in ("born", "status")}
        self.update("people", target, notes="\n".join(filter(None, lines)), **details)
        self.database.execute("DELETE FROM people WHERE id = ?", (source,))

    def _settle_claims(self, faces: Sequence[int], person: int) -> None:
        """Naming a face answers the question that its group photo asked."""
        kept = self.remember("people", person)
        query = (
            f"SELECT photos.* FROM faces JOIN photos ON photos.id = photo WHERE faces.id {AMONG}"
        )
        for photo in self.database.execute(query, (json.dumps(list(faces)),)).fetchall():
            if kept["named"] and names.name_key(photo["claimed_name"]) == kept["name_key"]:
                self.update("people", person, born=kept["born"] or photo["claimed_born"])
                self.update("photos", photo["id"], claimed_name="", claimed_born="")


def faces_of(database: Database, people: Iterable[int]) -> list[int]:
    return [
        row[0]
        for row in database.execute(
            f"SELECT id FROM faces WHERE person {AMONG}", (json.dumps(list(people)),)
        )
    ]


def edit_person(case: Case, person: int, name: str, born: str, status: str, notes: str) -> Change:
    name, born = names.tidy_name(name), dates.tidy_date(born)
    if status and status not in STATUSES:
        raise ElapseError(f"The status must be one of {', '.join(STATUSES)}, or empty.")
    with _editing(case, "edit person") as (editor, change):
        editor.update("people", person, born=born, status=status, notes=notes)
        if name != editor.remember("people", person)["name"]:
            if editor.claim_name(name) not in (None, person):
                raise ElapseError(
                    f"The case already has {name}. If they are one person, merge them."
                )
            editor.rename(person, name)
            editor.move(faces_of(editor.database, [person]), person)
    return change


def edit_photo(case: Case, photo: int, taken: str, notes: str) -> Change:
    with _editing(case, "edit photo") as (editor, change):
        editor.update("photos", photo, taken=dates.tidy_date(taken), notes=notes)
    return change


def move_faces(case: Case, faces: Sequence[int], name: str) -> Change:
    """Give faces to the person with this name, who is created if need be."""
    with _editing(case, "move") as (editor, change):
        editor.move(faces, editor.named_person(names.tidy_name(name)))
    return change


def merge_people(case: Case, people: Sequence[int], into: int) -> Change:
    with _editing(case, "merge") as (editor, change):
        editor.move(faces_of(editor.database, people), into)
    return change


def split_faces(case: Case, faces: Sequence[int]) -> Change:
    """Make these faces a new, unnamed person."""
    with _editing(case, "split") as (editor, change):
        first = editor.remember("faces", faces[0])
        if not set(faces_of(editor.database, [first["person"]])) - set(faces):
            raise ElapseError(
                "Those are all of that person's faces. Select only the ones to split off."
            )
        photo = editor.database.execute(
            "SELECT name FROM photos WHERE id = ?", (first["photo"],)
        ).fetchone()
        person = names.unnamed_person(editor.database, Path(photo[0]).stem, first["number"])
        editor.move(faces, editor.created(person))
    return change


def set_removed(case: Case, faces: Sequence[int], removed: bool = True) -> Change:
    """Take faces out of the gallery, or put them back. Only purging erases them."""
    with _editing(case, "delete" if removed else "restore") as (editor, change):
        for face in faces:
            editor.update("faces", face, removed=removed)
    return change


def undo(case: Case, change: Change) -> Change:
    """Put the rows back. Undoing the change that this returns redoes the first."""
    refusal = ElapseError("That cannot be undone, because the case has changed since.")
    with _editing(case, "undo") as (editor, reverse):
        database = editor.database
        if any(_row(database, *key) != row for key, row in change.after.items()):
            raise refusal
        editor.before.update(change.after)
        for table, row_id in change.before:
            if table == "people":
                database.execute("DELETE FROM people WHERE id = ?", (row_id,))
        try:
            for (table, row_id), row in change.before.items():
                if row and table == "people":
                    database.execute(
                        f"INSERT INTO people VALUES ({', '.join('?' * len(row))})",
                        tuple(row.values()),
                    )
                elif row:
                    editor.update(table, row_id, **row)
        except sqlite3.IntegrityError:
            raise refusal from None
        if database.execute("PRAGMA foreign_key_check(faces)").fetchone():
            raise refusal
    reverse.action = change.action
    return reverse


@contextmanager
def _editing(case: Case, action: str) -> Iterator[tuple[Editor, Change]]:
    with case.writing() as database:
        editor, change = Editor(database), Change(action)
        yield editor, change
        for key, before in editor.before.items():
            if (after := _row(database, *key)) != before:
                change.before[key], change.after[key] = before, after
        if change.after:
            touched = {
                table: [i for t, i in change.after if t == table]
                for table in {t for t, _ in change.after}
            }
            owners = [
                row["person"]
                for (table, _), row in change.after.items()
                if table == "faces" and row
            ]
            audit.record(
                case, database, action, **touched, **({"owners": owners} if owners else {})
            )


def _row(database: Database, table: str, row_id: int) -> dict[str, Any] | None:
    row = database.execute(f"SELECT * FROM {table} WHERE id = ?", (row_id,)).fetchone()
    return dict(row) if row else None
