"""One face of one photo, ready to be aged and turned. The window and the command both use this."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.face import Analysis, Face
from elapse.engine.faces.fitting import fit_at
from elapse.engine.models import shipped_models, with_models
from elapse.engine.photos.decoding import decode
from elapse.engine.synthesis.ages import Aging
from elapse.engine.synthesis.aging import Ager
from elapse.engine.synthesis.morphing import morphed
from elapse.engine.synthesis.portrait import Portrait

if TYPE_CHECKING:
    from elapse.rendering.head import Head

VIEW_SIZE = 512
TEXTURE_SIZE = 1024


class Subject:
    def __init__(
        self,
        content: bytes,
        face: Face,
        photo_size: tuple[int, int],
        others: Sequence["Subject"] = (),
    ) -> None:
        """`others` are more photos of the same person, for the sides that this one did not see."""
        self._content, self.face, self._photo_size, self.others = content, face, photo_size, others
        # A slight nod is kept, so that the head still sits on the photo's own neck.
        self.resting_pitch = min(12, max(-12, face.pitch))
        self._building = threading.Lock()
        self._photo_ager: Ager | None = None
        self._agers: dict[int, Ager] = {}
        self._portraits: dict[int, Portrait] = {}
        self._heads: dict[Aging | None, Head] = {}

    @classmethod
    def of(cls, analysis: Analysis, number: int = 1) -> "Subject":
        return cls(analysis.content, analysis.face(number), analysis.size)

    def with_others(self, others: Sequence["Subject"]) -> "Subject":
        return Subject(self._content, self.face, self._photo_size, others)

    def turned(
        self,
        yaw: float,
        nod: float = 0,
        size: int = VIEW_SIZE,
        style: str = "textured",
        aging: Aging | None = None,
    ) -> np.ndarray:
        """`nod` is in degrees up from the resting pitch."""
        return self.head(aging).view(yaw, self.resting_pitch + nod, size, style)

    def head(self, aging: Aging | None = None) -> "Head":
        from elapse.rendering.head import Head  # See Models.atlas.

        with self._building:
            if aging not in self._heads:
                shots = (
                    [self._aged_shot(aging)]
                    if aging
                    else [subject.portrait(TEXTURE_SIZE) for subject in (self, *self.others)]
                )
                # Only the latest aged head is kept, beside the photo's own.
                self._heads = {key: head for key, head in self._heads.items() if not key}
                self._heads[aging] = Head(shipped_models().atlas, shots)
            return self._heads[aging]

    def portrait(self, size: int = VIEW_SIZE) -> Portrait:
        if size not in self._portraits:
            self._portraits[size] = (
                self._cut() if size == TEXTURE_SIZE else self.portrait(TEXTURE_SIZE).resized(size)
            )
        return self._portraits[size]

    def upright_portrait(self, size: int = VIEW_SIZE) -> np.ndarray:
        return self.portrait(size).matted(self.portrait(size).pixels)

    def fit_over_portrait(self) -> np.ndarray:
        from elapse.rendering.head import draw_wires

        portrait, triangles = self.portrait(TEXTURE_SIZE), shipped_models().atlas.triangles
        pixels = portrait.matted(portrait.pixels)
        draw_wires(pixels, portrait.mesh[triangles[triangles.max(1) < len(portrait.mesh)], :2])
        return pixels

    def aged_photo(self, aging: Aging) -> np.ndarray:
        """The whole photo at its own resolution, with the face aged."""
        with self._building:
            if not self._photo_ager:
                self._photo_ager = Ager(
                    decode(self._content).pixels, self.face.mesh, self.face.code
                )
        return self._photo_ager.aged(aging)

    def aged_portrait(self, aging: Aging, size: int = VIEW_SIZE) -> np.ndarray:
        return self.portrait(size).matted(self._ager(size).aged(aging))

    def attention_over_portrait(self, aging: Aging) -> np.ndarray:
        return self.portrait().matted(self._ager(VIEW_SIZE).attention(aging))

    def blended(self, other: "Subject", share: float, ages: Sequence[float]) -> list[np.ndarray]:
        """A face with this share of the other's code and skip features, at each of these ages."""
        between = morphed(self.portrait(), other.portrait(), share)
        ager = Ager(between.pixels, between.mesh, self.face.code)
        ager.stand_between(self._ager(VIEW_SIZE), other._ager(VIEW_SIZE), share)
        source_age = (1 - share) * self.face.age + share * other.face.age
        return [ager.aged(Aging(source_age, age)) for age in ages]

    def _cut(self) -> Portrait:
        # The photo is decoded only as large as gives the portrait all the pixels that it can use.
        face_width = crops.frame_scale(crops.mesh_frame(self.face.mesh)) * crops.SHAPE_SIZE
        useful_side = max(self._photo_size) * TEXTURE_SIZE * crops.SHAPE_MARGIN / (2 * face_width)
        photo = decode(self._content, int(useful_side) + 1)
        mesh = self.face.mesh / photo.shrink
        return Portrait.of(photo.pixels, mesh, shipped_models().mean_face, TEXTURE_SIZE)

    def _ager(self, size: int) -> Ager:
        if size not in self._agers:
            portrait = self.portrait(size)
            self._agers[size] = Ager(
                portrait.pixels, portrait.mesh, self.face.code, portrait.inside
            )
        return self._agers[size]

    def _aged_shot(self, aging: Aging) -> Portrait:
        """Aging changes the shape too, so the face is fitted again."""
        portrait = self.portrait(TEXTURE_SIZE)
        pixels = self._ager(TEXTURE_SIZE).aged(aging)
        (fit,) = with_models(fit_at, [(pixels, crops.mesh_frame(portrait.mesh))])
        return replace(portrait, pixels=pixels, mesh=fit.mesh)
