"""A case's people, loaded for searching."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from elapse.engine.cases import audit, dates
from elapse.engine.cases.case import AMONG, Case
from elapse.engine.cases.searching.encodings import face_codes, refresh_encodings
from elapse.engine.faces.face import TURNED
from elapse.engine.matching.features import Features
from elapse.engine.matching.ranking import Ranker
from elapse.engine.matching.recognisers.recogniser import Recogniser, aim
from elapse.engine.networks.records import CODE_SIZE
from elapse.engine.progress import Progress, unwatched

_ENROLLED = "person IS NOT NULL AND NOT removed"
_ROW = [("face", "i8"), ("person", "i8"), ("age", "f8"), ("hard", "i8")]
# None of these changes who is in the gallery, or their codes.
_HARMLESS = ("import", "search", "save search", "decide", "export")


@dataclass(frozen=True)
class Filters:
    """People whose value is unknown are always kept. Dates are in the stored spelling."""

    status: str = ""
    born: str = ""
    taken: str = ""


class Gallery:
    """Only what ranking needs is held, so that a million faces load in seconds."""

    def __init__(
        self, case: Case, progress: Progress = unwatched, recogniser: Recogniser | None = None
    ) -> None:
        self.case, self.recogniser = case, recogniser or aim()
        self._unsaved = refresh_encodings(case, progress)
        with case.reading() as database:
            self._audit_entries = audit.latest(database)[0]
        self.faces, self.people, self.features = self._load(_ENROLLED, (), progress)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.recogniser, self.features, self.people)

    def is_current(self) -> bool:
        with self.case.reading() as database:
            query = f"SELECT 1 FROM audit WHERE id > ? AND action NOT {AMONG}"
            changes = database.execute(query, (self._audit_entries, json.dumps(_HARMLESS)))
            return not changes.fetchone()

    def allowed(self, filters: Filters) -> np.ndarray:
        """For each person, whether the filters keep them."""
        if filters == Filters() or not len(self.faces):
            return np.ones(len(self.ranker.starts), bool)
        overlap = lru_cache(2**16)(dates.overlap)
        refused = np.zeros(len(self.faces), bool)
        with self.case.reading() as database:
            database.create_function("overlap", 2, overlap, deterministic=True)
            people = database.execute(
                "SELECT id FROM people WHERE (:status != '' AND status NOT IN ('', :status))"
                " OR (:born != '' AND born != '' AND NOT overlap(born, :born))",
                vars(filters),
            )
            refused |= np.isin(self.people, [row[0] for row in people])
            if filters.taken:
                faces = database.execute(
                    "SELECT faces.id FROM photos CROSS JOIN faces ON photos.id = photo"
                    " WHERE taken != '' AND NOT overlap(taken, :taken)",
                    vars(filters),
                )
                refused |= np.isin(self.faces, [row[0] for row in faces])
        return np.logical_or.reduceat(~refused, self.ranker.starts)

    def named(self) -> np.ndarray:
        """For each face, whether its person has a name and not just a label."""
        with self.case.reading() as database:
            named = [row[0] for row in database.execute("SELECT id FROM people WHERE named")]
        return np.isin(self.people, named)

    def names(self, faces: Sequence[int]) -> dict[int, str]:
        with self.case.reading() as database:
            query = (
                "SELECT faces.id, name FROM faces JOIN people ON people.id = person"
                f" WHERE faces.id {AMONG}"
            )
            return dict(database.execute(query, (json.dumps(faces),)))

    def turned(self, faces: Sequence[int]) -> np.ndarray:
        with self.case.reading() as database:
            query = f"SELECT face FROM encodings WHERE face {AMONG} AND instr(warnings, ?)"
            found = [row[0] for row in database.execute(query, (json.dumps(faces), TURNED))]
        return np.isin(faces, found)

    def stored_features(self, faces: Sequence[int]) -> Features:
        """Of any faces in the case, enrolled or not, in this order."""
        found, _, features = self._load(f"faces.id {AMONG}", (json.dumps(faces),), unwatched)
        return features[np.array([*map(found.tolist().index, faces)], int)]

    def _load(
        self, condition: str, values: tuple[str, ...], progress: Progress
    ) -> tuple[np.ndarray, np.ndarray, Features]:
        with self.case.reading() as database:
            query = f"SELECT count(*) FROM faces WHERE {condition}"
            count = database.execute(query, values).fetchone()[0]
            dated = database.execute(
                "SELECT faces.id, born, taken FROM people CROSS JOIN faces ON people.id = person"
                f" JOIN photos ON photos.id = photo WHERE born != '' AND taken != '' AND {condition}",
                values,
            ).fetchall()
            database.row_factory = None
            rows = np.fromiter(
                database.execute(
                    "SELECT faces.id, ifnull(person, 0), age, hard, code FROM faces"
                    f" CROSS JOIN encodings ON face = faces.id WHERE {condition}"
                    " ORDER BY person, faces.id",
                    values,
                ),
                [*_ROW, ("code", f"V{2 * CODE_SIZE}")],
                count,
            ).view([*_ROW, ("code", "<f2", CODE_SIZE)])
        faces, people = rows["face"].copy(), rows["person"].copy()
        features = Features(rows["code"], rows["age"].copy(), rows["hard"].astype(bool))
        for index in np.flatnonzero(np.isin(faces, list(self._unsaved))):
            fresh = self._unsaved[faces[index]]
            features.codes[index], features.ages[index] = fresh.code, fresh.age
            features.hard[index] = fresh.hard
        ages = {face: age for face, *both in dated if (age := dates.known_age(*both)) is not None}
        known = np.flatnonzero(np.isin(faces, list(ages)))
        features.ages[known] = [ages[face] for face in faces[known].tolist()]
        if coder := self.recogniser.coder:
            features = replace(
                features, codes=face_codes(self.case, faces.tolist(), coder, progress)
            )
        return faces, people, features
