"""Codes that are made from a case's originals when they are wanted, and then kept."""

import itertools
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from elapse.engine.cases import audit
from elapse.engine.cases.case import AMONG, Case, Database
from elapse.engine.cases.storing import original_file, store_encoding, stored_frame
from elapse.engine.faces.face import Face
from elapse.engine.matching.coder import Coder
from elapse.engine.networks.records import matching_key
from elapse.engine.progress import Progress, unwatched

if TYPE_CHECKING:
    from elapse.engine.photos.decoding import Decoded

T = TypeVar("T")
_PHOTOS_A_COMMIT = 100


def refresh_encodings(case: Case, progress: Progress = unwatched) -> dict[int, Face]:
    """Encode again every face that other models encoded. A read-only case's are returned, not saved."""
    with case.reading() as database:
        # Two ranges, because != would not use the index.
        query = "SELECT face FROM encodings WHERE models < :key OR models > :key"
        stale = [row[0] for row in database.execute(query, {"key": matching_key()})]
    unsaved: dict[int, Face] = {}
    for fresh in _from_originals(case, stale, lambda photo, face: face, progress):
        if case.read_only:
            unsaved |= fresh
            continue
        with case.writing() as database:
            for face in _still_there(database, list(fresh)):
                store_encoding(database, face, fresh[face])
            audit.record(case, database, "encode", faces=list(fresh), models=matching_key())
    return unsaved


def kept_codes(case: Case, faces: Sequence[int], coder: Coder) -> dict[int, np.ndarray]:
    with case.reading() as database:
        rows = database.execute(
            f"SELECT face, code FROM codes WHERE coder = ? AND models = ? AND face {AMONG}",
            (coder.name, coder.key, json.dumps(list(faces))),
        )
        return {face: np.frombuffer(code, "<f2").reshape(coder.shape) for face, code in rows}


def face_codes(
    case: Case, faces: Sequence[int], coder: Coder, progress: Progress = unwatched
) -> np.ndarray:
    """One for each face, in order; zeros for a face that has just been purged."""
    codes = kept_codes(case, faces, coder)
    missing = [face for face in faces if face not in codes]
    for fresh in _from_originals(case, missing, coder.codes, progress):
        codes |= fresh
        if not case.read_only:
            with case.writing() as database:
                rows = (
                    (face, coder.name, coder.key, fresh[face].astype("<f2").tobytes())
                    for face in _still_there(database, list(fresh))
                )
                database.executemany("REPLACE INTO codes VALUES (?, ?, ?, ?)", rows)
    blank = np.zeros(coder.shape, np.float16)
    return np.array([codes.get(face, blank) for face in faces]).reshape(-1, *coder.shape)


def _still_there(database: Database, faces: list[int]) -> list[int]:
    """Another process may have purged some of them meanwhile."""
    query = f"SELECT id FROM faces WHERE id {AMONG}"
    return [row[0] for row in database.execute(query, (json.dumps(faces),))]


def _from_originals(
    case: Case, faces: list[int], use: Callable[["Decoded", Face], T], progress: Progress
) -> Iterator[dict[int, T]]:
    """The faces as today's models see them, in batches that are worth a commit."""
    if not faces:
        return
    # These load torch, which a case that is up to date does not need.
    from elapse.engine.faces.analysis import analyse_at
    from elapse.engine.networks.parallel import side_by_side

    with case.reading() as database:
        rows = database.execute(
            "SELECT faces.id, frame, sha256, suffix, name, source, corrections FROM faces"
            " JOIN photos ON photos.id = faces.photo LEFT JOIN corrections USING (photo)"
            f" WHERE faces.id {AMONG} ORDER BY faces.photo",
            (json.dumps(faces),),
        ).fetchall()
    photos = [list(group) for _, group in itertools.groupby(rows, lambda row: row["sha256"])]

    def work(group: list[sqlite3.Row]) -> dict[int, T]:
        frames = [stored_frame(row["frame"]) for row in group]
        photo, found = analyse_at(original_file(case, group[0]), frames)
        return {row["id"]: use(photo, face) for row, face in zip(group, found, strict=True)}

    batch: dict[int, T] = {}
    for done, results in enumerate(side_by_side(work, photos), 1):
        batch |= results
        if done % _PHOTOS_A_COMMIT == 0 or done == len(photos):
            yield batch
            batch = {}
        progress(done, len(photos))
