"""A face set out for comparison: its original, and synthetic aids that match another's age or pose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elapse.engine.cases import browsing
from elapse.engine.cases.case import Case
from elapse.engine.errors import ElapseError
from elapse.engine.faces import crops
from elapse.engine.faces.analysis import analyse_at
from elapse.engine.faces.face import TURNED, Analysis, Face
from elapse.engine.photos.decoding import decode
from elapse.engine.synthesis.ages import (
    LARGEST_YAW,
    OLDEST,
    POSE_EXPORT_SIZE,
    YOUNGEST,
    Aging,
    pose_caption,
)
from elapse.engine.synthesis.aging import Ager
from elapse.engine.synthesis.subject import Subject

SHOWN_SIDE = 3000
OTHER_PHOTOS = 4


@dataclass(frozen=True)
class Shown:
    pixels: np.ndarray
    mesh: np.ndarray
    synthetic: str = ""

    def placement(self, aligned: bool) -> np.ndarray:
        """From the picture's pixels to a unit square that holds the aligned head, or all of it."""
        if not aligned:
            height, width = self.pixels.shape[:2]
            return crops.similarity(
                1 / max(width, height) + 0j, complex(width, height) / 2, 0.5 + 0.5j
            )
        points = crops.key_points(self.mesh)
        frame = crops.aligned_frame(crops.HEAD_POINTS / crops.HEAD_SIZE, points)
        # Scale and roll come from all five points, which still works in profile; the eyes fix the rest.
        frame[:, 2] += points[:2].mean(0) - crops.mapped(
            frame, crops.HEAD_POINTS[:2].mean(0) / crops.HEAD_SIZE
        )
        return crops.inverted(frame)


def other_photos(case: Case, face: browsing.StoredFace) -> list[Subject]:
    """The person's faces of like age that may show what this one does not: the turned ones first."""
    theirs = browsing.faces_of_person(case, face.person) if face.person else []
    alike = [
        other
        for other in theirs
        if other.photo != face.photo
        and abs(other.likely_age - face.likely_age) <= 1 + 0.2 * face.likely_age
        and not any(warning.startswith(("Small", "Blurred")) for warning in other.warnings)
    ]
    subjects = []
    for other in sorted(alike, key=lambda other: TURNED not in other.warnings)[:OTHER_PHOTOS]:
        file = browsing.original(case, other.photo)
        photo, (found,) = analyse_at(file, [other.frame])
        subjects.append(Subject(file.read(), found, photo.size))
    return subjects


class Exhibit:
    def __init__(self, content: bytes, face: Face, age: float, description: str) -> None:
        self.face, self.age, self.description = face, age, ". ".join((description, *face.warnings))
        self._content, self._photo = content, decode(content, SHOWN_SIDE)

    @classmethod
    def stored(cls, case: Case, face_id: int) -> "Exhibit":
        if not (record := browsing.stored_faces(case, [face_id]).get(face_id)):
            raise ElapseError("That face is no longer in the case.")
        file = browsing.original(case, record.photo)
        _, (face,) = analyse_at(file, [record.frame])
        return cls(
            file.read(),
            face,
            record.likely_age,
            ", ".join(filter(None, (record.name, record.photo_name, record.age_text))),
        )

    @classmethod
    def loose(cls, analysis: Analysis, number: int) -> "Exhibit":
        face = analysis.face(number)
        return cls(
            analysis.content, face, face.age, f"{analysis.file.path.name}, looks {face.age:.0f}"
        )

    def original(self) -> Shown:
        return Shown(
            self._photo.pixels,
            self.face.mesh / self._photo.shrink,
            "Made by Elapse" * self._photo.synthetic,
        )

    def at_age_of(self, other: "Exhibit") -> Shown:
        photo, aging = self.original(), Aging(self.age, min(OLDEST, max(YOUNGEST, other.age)))
        aged = Ager(photo.pixels, photo.mesh, self.face.code).aged(aging)
        return Shown(aged, photo.mesh, aging.caption)

    def in_pose_of(self, other: "Exhibit") -> Shown:
        view = (
            min(LARGEST_YAW, max(-LARGEST_YAW, other.face.yaw)),
            other.face.pitch,
            POSE_EXPORT_SIZE,
        )
        return Shown(
            self._subject.head().view(*view),
            self._subject.head().view_points(*view),
            pose_caption(view[0]),
        )

    @cached_property
    def _subject(self) -> Subject:
        return Subject(self._content, self.face, self._photo.size)
