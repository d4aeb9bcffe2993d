"""What analysis says about a photo and each of its faces."""

from dataclasses import dataclass, field

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.photos.files import PhotoFile

TURNED = "Turned far from the camera"
NO_FACE = "No face was found in the photo."


@dataclass(frozen=True, eq=False)
class Face:
    box: tuple[int, int, int, int]
    """x, y, width and height in pixels of the upright photo."""
    mesh: np.ndarray = field(repr=False)
    """468 points: x and y in the same pixels, and depth."""
    yaw: float
    pitch: float
    roll: float
    age: float
    age_range: tuple[float, float]
    code: np.ndarray = field(repr=False)
    """AIM's identity code f, of unit length."""
    warnings: tuple[str, ...]
    hard: bool
    """Small, blurred or side-on. Such faces resemble each other more, so they have their own error rates."""
    thumbnail: bytes = field(repr=False)

    @property
    def turned(self) -> bool:
        return TURNED in self.warnings


@dataclass(frozen=True, eq=False)
class Analysis:
    file: PhotoFile
    faces: tuple[Face, ...] = ()
    """The main face first."""
    error: str | None = None
    content: bytes = field(default=b"", repr=False)
    sha256: str = ""
    size: tuple[int, int] = (0, 0)
    suffix: str = ""
    synthetic: bool = False

    def face(self, number: int = 1) -> Face:
        """The face with this number, counted from 1."""
        if self.error:
            raise ElapseError(self.error)
        check_face_number(number, len(self.faces))
        return self.faces[number - 1]


def check_face_number(number: int, found: int) -> None:
    if not 1 <= number <= found:
        raise ElapseError(f"There is no face {number}: the photo has {found}.")
