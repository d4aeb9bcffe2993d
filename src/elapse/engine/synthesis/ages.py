"""What a face can be aged and turned to, and the captions that say what was done to it."""

from dataclasses import dataclass
from datetime import date

from elapse.engine.cases import dates
from elapse.engine.errors import ElapseError

YOUNGEST, OLDEST = 1, 85
STRIP_AGES = (5, 10, 18, 30, 45, 60, 75)
LARGEST_YAW, LARGEST_PITCH = 90, 45
GRID_YAWS, GRID_PITCHES = (-75, -45, -20, 0, 20, 45, 75), (20, 0, -20)
STYLES = ("textured", "filled", "shaded", "wireframe")
POSE_EXPORT_SIZE = 768
SEXES: dict[str | None, int] = {None: 0, "female": -1, "male": 1}


@dataclass(frozen=True)
class Aging:
    source_age: float
    age: float
    sex: str | None = None

    @property
    def caption(self) -> str:
        return f"Age changed from {self.source_age:.0f} to {self.age:.0f}"


def pose_caption(yaw: float, aging: Aging | None = None) -> str:
    return f"Turned in 3D to {round(yaw)}°" + (f" at age {aging.age:.0f}" if aging else "")


def age_today(source_age: float, born: str, taken: str) -> float:
    """From the birth date, or else the years since the photo. Dates are in the stored spelling."""
    if not (born or taken):
        raise ElapseError("The age today needs a birth date, or the date of the photo.")
    now, then = (sum(dates.year_span(x)) / 2 for x in (date.today().isoformat(), born or taken))
    age = now - then + (0 if born else source_age)
    if then > now + 1 or not YOUNGEST <= int(age) <= OLDEST:
        raise ElapseError(
            f"That makes the age today {age:.0f}. Faces can be aged from {YOUNGEST} to {OLDEST}."
        )
    return int(age)
