"""What a search is given, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from elapse.engine.cases.case import Case
from elapse.engine.cases.searching.gallery import Filters
from elapse.engine.faces.face import Analysis
from elapse.engine.matching import wording
from elapse.engine.matching.calibration import Likeness

Probe = Sequence[tuple[Analysis, int]]
"""One person's faces: each is a photo and a face number."""


@dataclass(frozen=True, slots=True)
class Candidate:
    person: str
    face: int
    """The id of the person's likest face."""
    likeness: Likeness
    case: Case
    models: str
    flagged: bool = False
    """Found by a saved search after it was made, and not yet looked at."""


@dataclass(frozen=True)
class Search:
    candidates: list[Candidate]
    people_searched: int
    id: int | None = None
    """None if the case has no record of it: the case is read-only, or the probe is synthetic."""
    probes: list[int] = field(default_factory=list)
    filters: Filters = field(default_factory=Filters)
    made: str = ""
    examiner: str = ""
    models: str = ""

    @property
    def summary(self) -> str:
        return wording.search_summary(
            self.candidates[0].likeness if self.candidates else None, self.people_searched
        )
