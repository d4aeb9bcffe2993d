"""People's names and labels. No two in a case are alike, so output always tells them apart."""

import itertools
import sqlite3
import unicodedata

from elapse.engine.cases.case import Database
from elapse.engine.cases.dates import UNKNOWN
from elapse.engine.errors import ElapseError
from elapse.engine.photos.files import as_text

LONGEST_NAME = 300


def tidy_name(name: str) -> str:
    name = " ".join(as_text(name).replace("\u200b", "").replace("\ufeff", "").split())
    if len(name) > LONGEST_NAME:
        raise ElapseError(f"A name may have at most {LONGEST_NAME} characters.")
    return name


def given_name(text: str) -> str:
    """A name that came with a photo. A placeholder is none, or all who bear it would become one person."""
    name = tidy_name(text)
    return "" if name_key(name) in UNKNOWN else name


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'")


def person_called(database: Database, name: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = database.execute(
        "SELECT * FROM people WHERE name_key = ?", (name_key(name),)
    ).fetchone()
    return row


def free_label(database: Database, label: str) -> str:
    if not person_called(database, label):
        return label
    # Counting from the number already taken keeps a thousand files called 01.jpg quick.
    key = name_key(label)
    query = "SELECT count(*) FROM people WHERE name_key > ? AND name_key < ?"
    taken = database.execute(query, (f"{key} (", f"{key} )")).fetchone()[0]
    labels = (f"{label} ({count})" for count in itertools.count(taken + 2))
    return next(label for label in labels if not person_called(database, label))


def new_person(database: Database, name: str, named: bool) -> int:
    query = "INSERT INTO people (name, name_key, named) VALUES (?, ?, ?) RETURNING id"
    return int(database.execute(query, (name, name_key(name), named)).fetchone()[0])


def unnamed_person(database: Database, stem: str, face_number: int) -> int:
    label = (" ".join(stem.split()) or "photo") + (f" #{face_number}" if face_number > 1 else "")
    return new_person(database, free_label(database, label), named=False)
