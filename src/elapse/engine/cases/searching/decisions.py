"""Examiners' verdicts on candidates. A later verdict is added; it never replaces an earlier one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from elapse.engine.cases import audit, names
from elapse.engine.cases.case import Case
from elapse.engine.errors import ElapseError

VERDICTS = ("lead", "inconclusive", "excluded")
FEATURES = (
    "Face outline",
    "Forehead and hairline",
    "Eyebrows",
    "Eyes",
    "Nose",
    "Ears",
    "Mouth and teeth",
    "Chin and jaw",
    "Scars and marks",
)
FINDINGS = ("similar", "different", "not visible")


@dataclass(frozen=True)
class Decision:
    face: int
    examiner: str
    made: str
    verdict: str
    notes: str
    features: dict[str, str]


@dataclass(frozen=True)
class Review:
    """What one examiner may see of the decisions on a candidate."""

    visible: list[Decision]
    hidden: int


def decide(
    case: Case,
    search: int,
    face: int,
    verdict: str,
    notes: str = "",
    features: Mapping[str, str] | None = None,
) -> None:
    if verdict not in VERDICTS:
        raise ElapseError(f"The verdict must be one of {', '.join(VERDICTS)}.")
    with case.writing() as database:
        if not database.execute(
            "UPDATE candidates SET flagged = 0 WHERE search = ? AND face = ?", (search, face)
        ).rowcount:
            raise ElapseError("That candidate is not in the case's record of this search.")
        decision = database.execute(
            "INSERT INTO decisions (search, face, made, examiner, verdict, notes, "
            "features) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (
                search,
                face,
                audit.now(),
                audit.examiner_id(database, case.examiner),
                verdict,
                notes,
                json.dumps(dict(features or {})),
            ),
        ).fetchone()[0]
        audit.record(
            case, database, "decide", decision=decision, search=search, face=face, verdict=verdict
        )


def decisions_in(case: Case, search: int) -> list[Decision]:
    with case.reading() as database:
        rows = database.execute(
            "SELECT face, name, made, verdict, notes, features FROM decisions"
            " JOIN examiners ON examiners.id = examiner WHERE search = ? ORDER BY decisions.id",
            (search,),
        )
        return [
            Decision(row[0], row[1], row[2], row[3], row[4], json.loads(row[5])) for row in rows
        ]


def review(case: Case, search: int, face: int) -> Review:
    """Others' verdicts stay hidden until the case's examiner has given their own."""
    made = [decision for decision in decisions_in(case, search) if decision.face == face]
    own = any(
        names.name_key(decision.examiner) == names.name_key(case.examiner) for decision in made
    )
    return Review(made, 0) if own or case.read_only else Review([], len(made))
