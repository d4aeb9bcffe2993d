"""A case's people, loaded for searching, and brought up to date after a model update."""

import itertools
import json
import sqlite3
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elapse.engine.cases import audit, dates
from elapse.engine.cases.case import AMONG, Case
from elapse.engine.cases.storing import read_original, store_encoding, stored_frame
from elapse.engine.faces.face import Face
from elapse.engine.matching.features import Features
from elapse.engine.matching.ranking import Ranker
from elapse.engine.networks.records import CODE_SIZE, matching_key
from elapse.engine.progress import Progress, unwatched

_FACES = """
    SELECT faces.id, person, people.name, named, status, born, taken, code, age, hard
    FROM faces JOIN encodings ON face = faces.id JOIN photos ON photos.id = photo
    LEFT JOIN people ON people.id = person
"""
_PHOTOS_A_COMMIT = 100


@dataclass(frozen=True)
class Filters:
    """People whose value is unknown are always kept. Dates are in the stored spelling."""

    status: str = ""
    born: str = ""
    taken: str = ""


class Gallery:
    def __init__(self, case: Case, progress: Progress = unwatched) -> None:
        self.case = case
        self._unsaved = refresh_encodings(case, progress)
        with case.reading() as database:
            self._audit_entries = audit.latest(database)[0]
            rows = database.execute(
                f"{_FACES} WHERE person IS NOT NULL AND NOT removed ORDER BY person, faces.id"
            ).fetchall()
        self.faces, self.people = (
            np.array([row[column] for row in rows], int) for column in ("id", "person")
        )
        self.named = np.array([row["named"] for row in rows], bool)
        self.names, self._statuses, self._born, self._taken = (
            [row[column] for row in rows] for column in ("name", "status", "born", "taken")
        )
        self.features = self._features(rows)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.features, self.people)

    def is_current(self) -> bool:
        with self.case.reading() as database:
            query = (
                "SELECT 1 FROM audit WHERE id > ? AND action NOT IN ('import', 'search', 'save "
                "search', 'decide', 'export')"
            )
            return not database.execute(query, (self._audit_entries,)).fetchone()

    def allowed(self, filters: Filters) -> np.ndarray:
        """For each person, whether the filters keep them."""
        if filters == Filters() or not len(self.faces):
            return np.ones(len(self.ranker.starts), bool)
        kept = [
            (not filters.status or status in ("", filters.status))
            and dates.overlap(born, filters.born)
            and dates.overlap(taken, filters.taken)
            for status, born, taken in zip(self._statuses, self._born, self._taken, strict=True)
        ]
        return np.logical_or.reduceat(kept, self.ranker.starts)

    def stored_features(self, faces: list[int]) -> Features:
        with self.case.reading() as database:
            return self._features(
                database.execute(
                    f"{_FACES} WHERE faces.id {AMONG}", (json.dumps(faces),)
                ).fetchall()
            )

    def _features(self, rows: list[sqlite3.Row]) -> Features:
        codes = np.frombuffer(bytearray().join(row["code"] for row in rows), "<f2").reshape(
            -1, CODE_SIZE
        )
        ages, hard = (
            np.array([row["age"] for row in rows], float),
            np.array([row["hard"] for row in rows], bool),
        )
        for index, row in enumerate(rows):
            if fresh := self._unsaved.get(row["id"]):
                codes[index], ages[index], hard[index] = fresh.code, fresh.age, fresh.hard
            if row["born"] and (known := dates.known_age(row["born"], row["taken"])) is not None:
                ages[index] = known
        return Features(codes, ages, hard)


def refresh_encodings(case: Case, progress: Progress = unwatched) -> dict[int, Face]:
    """Encode again every face that other models encoded. A read-only case's are returned, not saved."""
    with case.reading() as database:
        stale = database.execute(
            "SELECT faces.id, frame, sha256, suffix, name FROM encodings JOIN faces ON faces.id = face"
            " JOIN photos ON photos.id = photo WHERE models != ? ORDER BY photo",
            (matching_key(),),
        ).fetchall()
    if not stale:
        return {}
    from elapse.engine.faces.analysis import (
        analyse_at,
    )  # Loads torch, which a current case does not need.

    photos = [list(faces) for _, faces in itertools.groupby(stale, lambda row: row["sha256"])]
    fresh: dict[int, Face] = {}
    for done, rows in enumerate(photos, 1):
        content = read_original(case, rows[0])
        faces = analyse_at(content, [stored_frame(row["frame"]) for row in rows])
        fresh.update(zip((row["id"] for row in rows), faces, strict=True))
        if not case.read_only and (done % _PHOTOS_A_COMMIT == 0 or done == len(photos)):
            with case.writing() as database:
                # Another process may have purged some of them meanwhile.
                for (face,) in database.execute(
                    f"SELECT id FROM faces WHERE id {AMONG}", (json.dumps(list(fresh)),)
                ).fetchall():
                    store_encoding(database, face, fresh[face])
                audit.record(case, database, "encode", faces=list(fresh), models=matching_key())
            fresh.clear()
        progress(done, len(photos))
    return fresh
