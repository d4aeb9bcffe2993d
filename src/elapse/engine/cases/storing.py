"""Putting an analysed photo into a case: its original, its faces and their encodings."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from elapse.engine.cases import audit
from elapse.engine.cases.case import Case, Database
from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.faces.face import Analysis, Face
from elapse.engine.networks.records import matching_key
from elapse.engine.photos.corrections import Correction, from_json, to_json
from elapse.engine.photos.files import PhotoFile, as_text
from elapse.engine.saving import save_atomically

SYNTHETIC_REFUSAL = (
    "This is a synthetic picture made by Elapse, not a photo, so it cannot be evidence."
)


def stored_photo(database: Database, sha256: str) -> sqlite3.Row | None:
    row: sqlite3.Row | None = database.execute(
        "SELECT * FROM photos WHERE sha256 = ?", (sha256,)
    ).fetchone()
    return row


def store_photo(case: Case, database: Database, analysis: Analysis) -> sqlite3.Row:
    """The photo's row, new or old. New faces belong to nobody until they are enrolled."""
    if known := stored_photo(database, analysis.sha256):
        return known
    if analysis.synthetic:
        raise ElapseError(SYNTHETIC_REFUSAL)
    # The file is on disk before the row that names it, so a crash can leave only a spare file.
    save_atomically(case.original(analysis.sha256, analysis.suffix), analysis.content)
    file = analysis.file
    photo: sqlite3.Row = database.execute(
        "INSERT INTO photos (sha256, suffix, name, source, added, width, height, faces_found)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        (
            analysis.sha256,
            analysis.suffix,
            as_text(file.path.name),
            file.source,
            audit.now(),
            *analysis.size,
            len(analysis.faces),
        ),
    ).fetchone()
    for number, face in enumerate(analysis.faces, 1):
        store_face(database, photo["id"], number, face)
    if file.corrections:
        store_corrections(database, photo["id"], file.corrections)
    audit.record(case, database, "import", photo=photo["id"], sha256=analysis.sha256)
    return photo


def store_face(database: Database, photo_id: int, number: int, face: Face) -> int:
    query = "INSERT INTO faces (photo, number, frame) VALUES (?, ?, ?) RETURNING id"
    face_id: int = database.execute(query, (photo_id, number, stored_place(face))).fetchone()[0]
    store_encoding(database, face_id, face)
    return face_id


def store_corrections(database: Database, photo_id: int, made: Sequence[Correction]) -> None:
    database.execute("REPLACE INTO corrections VALUES (?, ?)", (photo_id, to_json(made)))


def all_corrections(case: Case) -> dict[str, tuple[Correction, ...]]:
    """By the photo's SHA-256."""
    with case.reading() as database:
        query = "SELECT sha256, corrections FROM corrections CROSS JOIN photos ON id = photo"
        return {digest: from_json(text) for digest, text in database.execute(query)}


def store_encoding(database: Database, face_id: int, face: Face) -> None:
    encoding = (
        face_id,
        matching_key(),
        face.code.astype("<f2").tobytes(),
        face.age,
        face.hard,
        json.dumps(face.warnings),
    )
    database.execute("REPLACE INTO encodings VALUES (?, ?, ?, ?, ?, ?)", encoding)
    database.execute("REPLACE INTO thumbnails VALUES (?, ?)", (face_id, face.thumbnail))


def stored_place(face: Face) -> bytes:
    return crops.mesh_frame(face.mesh).astype("<f8").tobytes()


def stored_frame(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f8").reshape(2, 3)


def stored_face(database: Database, photo_id: int, number: int) -> sqlite3.Row:
    query = (
        "SELECT faces.*, name, named, born FROM faces LEFT JOIN people ON people.id = person"
        " WHERE photo = ? AND number = ?"
    )
    row: sqlite3.Row | None = database.execute(query, (photo_id, number)).fetchone()
    if not row:
        raise ElapseError(f"The case has no face {number} in this photo.")
    return row


def original_file(case: Case, photo: sqlite3.Row) -> PhotoFile:
    """The original with its corrections, but only if its bytes are still those that were imported."""
    path = case.original(photo["sha256"], photo["suffix"])
    if (
        not path.is_file()
        or hashlib.sha256(content := path.read_bytes()).hexdigest() != photo["sha256"]
    ):
        raise ElapseError(
            f"The original of {photo['name']} is missing or has changed. Restore {path} from a copy."
        )
    corrections = from_json(photo["corrections"] or "[]")
    return PhotoFile(Path(photo["name"]), content, photo["source"], corrections=corrections)


def stored_face_like(database: Database, photo_id: int, face: Face) -> sqlite3.Row | None:
    """The stored face at this one's place. Its number may differ, if other models found it."""
    middle = np.full(2, crops.SHAPE_SIZE / 2)
    frame = crops.mesh_frame(face.mesh)
    for number, blob in database.execute(
        "SELECT number, frame FROM faces WHERE photo = ?", (photo_id,)
    ).fetchall():
        offset = (
            crops.mapped(crops.inverted(frame), crops.mapped(stored_frame(blob), middle)) - middle
        )
        if np.linalg.norm(offset) < crops.SHAPE_SIZE / 6:
            return stored_face(database, photo_id, number)
    return None


def remove_spare_originals(case: Case) -> None:
    """Delete the files that no photo names. The write lock keeps this from racing an import."""
    with case.writing() as database:
        kept = {
            case.original(*row) for row in database.execute("SELECT sha256, suffix FROM photos")
        }
        for path in set((case.folder / "originals").glob("*/*")) - kept:
            path.unlink()
