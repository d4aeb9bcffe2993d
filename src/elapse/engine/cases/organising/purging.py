"""Erasing a person, or a search, from the disk for good."""

import json
import re
from dataclasses import dataclass

from elapse.engine.cases import audit, names
from elapse.engine.cases.case import AMONG, Case, Database
from elapse.engine.cases.storing import remove_spare_originals
from elapse.engine.errors import ElapseError

ERASED = "[purged]"
_FREE_TEXT = {
    "photos": ("name", "source", "notes"),
    "people": ("notes",),
    "decisions": ("notes",),
}
_UNUSED_PHOTO = (
    "NOT EXISTS (SELECT 1 FROM faces WHERE photo = photos.id"
    " AND (person IS NOT NULL OR id IN (SELECT face FROM probes)))"
)


@dataclass(frozen=True)
class Purge:
    photos_erased: int
    shared_photos: list[str]
    """Photos that stay because other people in the case are in them."""
    searches_with_leads: list[int]
    """Searches that named this person a lead. Their probes stay, and may show the same person."""


def purge_person(case: Case, person: int) -> Purge:
    with case.writing() as database:
        row = database.execute("SELECT * FROM people WHERE id = ?", (person,)).fetchone()
        if not row:
            raise ElapseError("That person is no longer in the case.")
        faces = database.execute(
            "SELECT id, photo FROM faces WHERE person = ?", (person,)
        ).fetchall()
        photos = json.dumps(sorted({face["photo"] for face in faces}))
        query = f"SELECT DISTINCT search FROM decisions WHERE verdict = 'lead' AND face {AMONG}"
        leads = [
            found[0]
            for found in database.execute(query, (json.dumps([face["id"] for face in faces]),))
        ]
        decisions = _decision_ids(database)
        database.execute("DELETE FROM faces WHERE person = ?", (person,))
        database.execute("DELETE FROM people WHERE id = ?", (person,))
        database.execute("DELETE FROM searches WHERE id NOT IN (SELECT search FROM probes)")
        erased = _erase_unused_photos(database)
        if row["named"]:
            _erase_name(database, row["name"])
        shared = [
            found[0]
            for found in database.execute(f"SELECT name FROM photos WHERE id {AMONG}", (photos,))
        ]
        lost = sorted(decisions - _decision_ids(database))
        audit.record(case, database, "purge", person=person, photos=erased, decisions=lost)
    finish_erasing(case)
    return Purge(len(erased), shared, leads)


def purge_search(case: Case, search: int) -> None:
    """Erase a search and its decisions, and its probe's photo unless the case needs that elsewhere."""
    with case.writing() as database:
        decisions = _decision_ids(database)
        database.execute("DELETE FROM searches WHERE id = ?", (search,))
        lost = sorted(decisions - _decision_ids(database))
        audit.record(
            case,
            database,
            "purge",
            search=search,
            photos=_erase_unused_photos(database),
            decisions=lost,
        )
    finish_erasing(case)


def finish_erasing(case: Case) -> None:
    """Delete the files of a purge. It is noted in the case first, so a crash only delays it."""
    with case.reading() as database:
        if (
            case.read_only
            or not database.execute("SELECT 1 FROM facts WHERE name = 'erasing'").fetchone()
        ):
            return
    remove_spare_originals(case)
    case.compact()
    with case.writing() as database:
        database.execute("DELETE FROM facts WHERE name = 'erasing'")


def _decision_ids(database: Database) -> set[int]:
    return {row[0] for row in database.execute("SELECT id FROM decisions")}


def _erase_unused_photos(database: Database) -> list[int]:
    database.execute("REPLACE INTO facts VALUES ('erasing', '')")
    return [
        row[0]
        for row in database.execute(
            f"DELETE FROM photos WHERE {_UNUSED_PHOTO} RETURNING id"
        ).fetchall()
    ]


def _erase_name(database: Database, name: str) -> None:
    """The name also lives on in paths, labels and notes, spelled with any separator."""
    # Someone else's longer name, such as Anna Smith beside Anna, is matched first and left alone.
    query = "SELECT name FROM people WHERE named AND instr(name_key, ?) ORDER BY length(name) DESC"
    spared = [_spellings(row[0]) for row in database.execute(query, (names.name_key(name),))]
    pattern = re.compile("|".join([*spared, f"({_spellings(name)})"]), re.I)
    database.create_function(
        "erased", 1, lambda text: pattern.sub(lambda found: ERASED if found[1] else found[0], text)
    )
    for table, columns in _FREE_TEXT.items():
        for column in columns:
            database.execute(
                f"UPDATE {table} SET {column} = erased({column}) WHERE {column} != erased({column})"
            )
    database.execute(
        "UPDATE photos SET claimed_name = '', claimed_born = '' WHERE erased(claimed_name) = ?",
        (ERASED,),
    )
    for person, label in database.execute(
        "SELECT id, erased(name) FROM people WHERE NOT named AND name != erased(name)"
    ).fetchall():
        free = names.free_label(database, label)
        database.execute(
            "UPDATE people SET name = ?, name_key = ? WHERE id = ?",
            (free, names.name_key(free), person),
        )


def _spellings(name: str) -> str:
    """A pattern for the name, but not for part of a longer word or number."""
    before, after = (r"\d" if edge.isdigit() else "[a-z]" for edge in (name[0], name[-1]))
    words = r"[\W_]*".join(map(re.escape, name.split()))
    return f"(?<!{before}){words}(?!{after})"
