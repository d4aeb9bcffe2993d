"""The audit log. Each entry's hash covers the one before it. Entries hold ids, never names."""

import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime

from elapse.engine.cases.case import Case, Database

NO_ENTRY = "0" * 64


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def examiner_id(database: Database, name: str) -> int:
    found = database.execute("SELECT id FROM examiners WHERE name = ?", (name,)).fetchone()
    found = (
        found
        or database.execute(
            "INSERT INTO examiners (name) VALUES (?) RETURNING id", (name,)
        ).fetchone()
    )
    return int(found[0])


def latest(database: Database) -> tuple[int, str]:
    """The number of entries and the last one's hash."""
    row = database.execute("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1").fetchone()
    return (row["id"], row["hash"]) if row else (0, NO_ENTRY)


def record(case: Case, database: Database, action: str, **details: object) -> str:
    """Add an entry in the same transaction as the change that it describes."""
    count, previous = latest(database)
    entry = (
        count + 1,
        now(),
        examiner_id(database, case.examiner),
        action,
        json.dumps(details, sort_keys=True),
    )
    digest = _chained(previous, entry)
    database.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", (*entry, digest))
    database.execute("REPLACE INTO facts VALUES ('latest audit hash', ?)", (digest,))
    return digest


def record_export(case: Case, kind: str, content: bytes, **details: object) -> None:
    if not case.read_only:
        with case.writing() as database:
            record(
                case,
                database,
                "export",
                kind=kind,
                sha256=hashlib.sha256(content).hexdigest(),
                **details,
            )


def breaks(database: Database) -> Iterator[str]:
    previous = NO_ENTRY
    for *entry, digest in database.execute("SELECT * FROM audit ORDER BY id"):
        if digest != _chained(previous, tuple(entry)):
            yield f"Audit entry {entry[0]} was edited, or an entry before it was removed."
        previous = digest
    expected = database.execute(
        "SELECT value FROM facts WHERE name = 'latest audit hash'"
    ).fetchone()
    if previous != (expected[0] if expected else NO_ENTRY):
        yield "The audit log's last entries were removed or replaced."


def _chained(previous: str, entry: tuple[object, ...]) -> str:
    return hashlib.sha256(json.dumps([previous, *entry], default=repr).encode()).hexdigest()
