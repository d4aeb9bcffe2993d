"""What a report says about one search, gathered from the case."""

from collections.abc import Iterator
from dataclasses import dataclass

from elapse.engine.cases.browsing import StoredFace, stored_faces
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching.decisions import Decision, decisions_in
from elapse.engine.cases.searching.history import load_search
from elapse.engine.cases.searching.results import Candidate, Search


@dataclass(frozen=True)
class Finding:
    search: Search
    faces: dict[int, StoredFace]
    decisions: list[Decision]

    @classmethod
    def of(cls, case: Case, search_id: int) -> "Finding":
        search = load_search(case, search_id)
        faces = stored_faces(
            case, search.probes + [candidate.face for candidate in search.candidates]
        )
        return cls(search, faces, decisions_in(case, search_id))

    @property
    def probes(self) -> list[StoredFace]:
        return [self.faces[face] for face in self.search.probes]

    def ranked(self) -> Iterator[tuple[int, Candidate, StoredFace, list[Decision]]]:
        for rank, candidate in enumerate(self.search.candidates, 1):
            yield (
                rank,
                candidate,
                self.faces[candidate.face],
                [d for d in self.decisions if d.face == candidate.face],
            )
