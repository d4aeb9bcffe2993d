"""Checking a case's database, originals and audit log against each other."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass

from elapse.engine.cases import audit
from elapse.engine.cases.case import Case, Database
from elapse.engine.progress import Progress, unwatched


@dataclass(frozen=True)
class Verification:
    problems: list[str]
    photos: int
    audit_entries: int
    audit_hash: str

    @property
    def summary(self) -> str:
        verdict = "The case does not verify." if self.problems else "The case verifies."
        return (
            f"{verdict} Checked {self.photos:,} originals and {self.audit_entries:,} audit "
            f"entries; the latest hash is {self.audit_hash}."
        )


def verify(case: Case, progress: Progress = unwatched) -> Verification:
    with case.reading() as database:
        problems = [
            f"The database is damaged: {row[0]}"
            for row in database.execute("PRAGMA integrity_check")
            if row[0] != "ok"
        ]
        problems += [
            f"Row {row[1]} of {row[0]} refers to a missing row."
            for row in database.execute("PRAGMA foreign_key_check")
        ]
        problems += list(audit.breaks(database)) or _unlogged(database)
        photos = database.execute("SELECT id, name, sha256, suffix FROM photos").fetchall()
        entries, latest = audit.latest(database)
    for done, photo in enumerate(photos):
        progress(done, len(photos))
        path = case.original(photo["sha256"], photo["suffix"])
        which = f"The original of photo {photo['id']} ({photo['name']})"
        try:
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != photo["sha256"]:
                    problems.append(f"{which} has changed: {path}")
        except OSError:
            problems.append(f"{which} is missing or unreadable: {path}")
    return Verification(problems, len(photos), entries, latest)


def _unlogged(database: Database) -> Iterator[str]:
    """Photos and decisions that are not as the log says."""
    logged: dict[str, dict[int, object]] = {"photo": {}, "decision": {}}
    for action, text in database.execute(
        "SELECT action, details FROM audit WHERE action IN ('import', 'decide', 'purge')"
    ):
        details = json.loads(text)
        if action == "import":
            logged["photo"][details["photo"]] = details["sha256"]
        elif action == "decide":
            logged["decision"][details["decision"]] = [
                details[key] for key in ("search", "face", "verdict")
            ]
        else:
            for kind, rows in logged.items():
                for erased in details[f"{kind}s"]:
                    rows.pop(erased, None)
    present: dict[str, dict[int, object]] = {
        "photo": dict(map(tuple, database.execute("SELECT id, sha256 FROM photos"))),
        "decision": {
            key: rest
            for key, *rest in database.execute("SELECT id, search, face, verdict FROM decisions")
        },
    }
    for kind, rows in present.items():
        for key in sorted(rows.keys() | logged[kind].keys()):
            if rows.get(key) != logged[kind].get(key):
                yield f"The record of {kind} {key} differs from the audit log."
