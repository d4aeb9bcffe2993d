"""What a user has said about the faces in a photo, where the finder was wrong."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Literal

Point = tuple[float, float]


@dataclass(frozen=True)
class Correction:
    kind: Literal["box", "points", "dismiss"]
    points: tuple[Point, ...]
    """In the upright photo's pixels: a box's two corners, the five seed points, or a false face's middle."""

    @property
    def middle(self) -> Point:
        x, y = map(fmean, zip(*self.points, strict=True))
        return x, y


def to_json(corrections: Sequence[Correction]) -> str:
    return json.dumps([*map(asdict, corrections)])


def from_json(text: str) -> tuple[Correction, ...]:
    return tuple(
        Correction(item["kind"], tuple((x, y) for x, y in item["points"]))
        for item in json.loads(text)
    )
