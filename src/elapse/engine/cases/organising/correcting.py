"""Keeping a user's corrections to a photo, and bringing its stored faces into line with them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from elapse.engine.cases import audit, browsing, names
from elapse.engine.cases.case import Case, Database
from elapse.engine.cases.storing import (
    store_corrections,
    store_encoding,
    store_face,
    stored_face_like,
    stored_place,
)
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.face import Face
from elapse.engine.photos.corrections import Correction


def correct_photo(case: Case, photo: int, corrections: Sequence[Correction]) -> None:
    """These replace the photo's earlier corrections. A dismissed face is deleted, not purged."""
    file = browsing.original(case, photo)
    before, after = (
        next(analyse([each])).faces for each in (file, replace(file, corrections=(*corrections,)))
    )
    gone, new = _only_in(before, after), _only_in(after, before)
    with case.writing() as database:
        store_corrections(database, photo, corrections)
        twins = [twin for face in gone if (twin := stored_face_like(database, photo, face))]
        changed = [twin["id"] for twin in twins]
        # Seed points may carry a face far from where it was, and it is still the same face.
        carried = twins[0] if len(twins) == len(new) == 1 else None
        if not carried:
            database.executemany("UPDATE faces SET removed = 1 WHERE id = ?", zip(changed))
        for face in new:
            if twin := carried or stored_face_like(database, photo, face):
                query = "UPDATE faces SET removed = ?, frame = ? WHERE id = ?"
                removed = bool(carried and carried["removed"])
                database.execute(query, (removed, stored_place(face), twin["id"]))
                database.execute("DELETE FROM codes WHERE face = ?", (twin["id"],))
                store_encoding(database, twin["id"], face)
            changed.append(twin["id"] if twin else _added(database, photo, face))
        audit.record(case, database, "correct", photo=photo, faces=sorted(set(changed)))


def _only_in(faces: Sequence[Face], others: Sequence[Face]) -> list[Face]:
    def same(a: Face, b: Face) -> bool:
        return bool(np.abs(a.mesh - b.mesh)[:, :2].mean() < 0.004 * max(a.box[2:]))

    return [face for face in faces if not any(same(face, other) for other in others)]


def _added(database: Database, photo: int, face: Face) -> int:
    """It joins the gallery, unnamed, if the photo's other faces are in it."""
    number, name = database.execute(
        "UPDATE photos SET faces_found = faces_found + 1 WHERE id = ? RETURNING faces_found, name",
        (photo,),
    ).fetchone()
    face_id = store_face(database, photo, number, face)
    if database.execute("SELECT 1 FROM faces WHERE photo = ? AND person", (photo,)).fetchone():
        person = names.unnamed_person(database, Path(name).stem, number)
        database.execute("UPDATE faces SET person = ? WHERE id = ?", (person, face_id))
    return face_id
