"""One face of one photo, ready to be aged and turned. The window and the command both use this."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from elapse.engine.faces import crops
from elapse.engine.faces.face import Face
from elapse.engine.models import shipped_models
from elapse.engine.photos.decoding import decode
from elapse.engine.synthesis.aging import Ager
from elapse.engine.synthesis.portrait import Portrait

if TYPE_CHECKING:
    from elapse.rendering.head import Head

VIEW_SIZE = 512
TEXTURE_SIZE = 1024


class Subject:
    def __init__(self, content: bytes, face: Face, photo_size: tuple[int, int]) -> None:
        self._content, self.face = content, face
        # A slight nod is kept, so that the head still sits on the photo's own neck.
        self.resting_pitch = min(12, max(-12, face.pitch))
        # The photo's longer side at which the portrait has all the pixels that it can use.
        portrait_width = (
            2
            * crops.SHAPE_SIZE
            / crops.SHAPE_MARGIN
            * crops.frame_scale(crops.mesh_frame(face.mesh))
        )
        self._useful_side = int(max(photo_size) * TEXTURE_SIZE / portrait_width) + 1

    def turned(self, yaw: float, nod: float = 0, size: int = VIEW_SIZE) -> np.ndarray:
        """`nod` is in degrees up from the resting pitch."""
        return self.head.view(yaw, self.resting_pitch + nod, size)

    def aged_photo(self, source_age: float, age: float, sex: str | None = None) -> np.ndarray:
        """The whole photo at its own resolution, with the face aged."""
        return self._photo_ager.aged(source_age, age, sex)

    def upright_portrait(self) -> np.ndarray:
        return self.portrait.matted(self.portrait.pixels)

    def aged_portrait(self, source_age: float, age: float, sex: str | None = None) -> np.ndarray:
        return self.portrait.matted(self._portrait_ager.aged(source_age, age, sex))

    @cached_property
    def portrait(self) -> Portrait:
        return self._texture.resized(VIEW_SIZE)

    @cached_property
    def _texture(self) -> Portrait:
        photo = decode(self._content, self._useful_side)
        return Portrait.of(
            photo.pixels, self.face.mesh / photo.shrink, shipped_models().mean_face, TEXTURE_SIZE
        )

    @cached_property
    def head(self) -> "Head":
        from elapse.rendering.head import Head  # See Models.atlas.

        return Head(
            shipped_models().atlas, self._texture.pixels, self._texture.mesh, self._texture.inside
        )

    @cached_property
    def _portrait_ager(self) -> Ager:
        return Ager(self.upright_portrait(), self.portrait.mesh, self.face.code)

    @cached_property
    def _photo_ager(self) -> Ager:
        return Ager(decode(self._content).pixels, self.face.mesh, self.face.code)
