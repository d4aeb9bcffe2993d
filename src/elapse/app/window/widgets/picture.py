"""A picture made ready for painting, off the GUI thread."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QTransform

if TYPE_CHECKING:
    from numpy import ndarray

_SMALLEST_LEVEL = 700


@dataclass(frozen=True)
class Picture:
    levels: list[QImage]
    """Ever smaller copies, so that a large photo paints quickly and without aliasing."""
    extent: QRectF
    """In the photo's own pixels."""
    synthetic: str = ""
    """What was done to it, if it is not a photograph."""
    placement: QTransform = field(default_factory=QTransform)
    """From the photo's pixels to the scene that a view shows."""

    @classmethod
    def of(cls, pixels: "ndarray", shrink: int = 1, synthetic: str = "") -> "Picture":
        height, width = pixels.shape[:2]
        borrowed = QImage(
            pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888
        )
        levels = [borrowed.convertToFormat(QImage.Format.Format_RGB32)]
        while levels[-1].width() > _SMALLEST_LEVEL:
            levels.append(
                levels[-1].scaledToWidth(
                    levels[-1].width() // 2, Qt.TransformationMode.SmoothTransformation
                )
            )
        return cls(levels, QRectF(0, 0, width * shrink, height * shrink), synthetic)

    def level_for(self, painted_width: float) -> QImage:
        return next(
            (level for level in reversed(self.levels) if level.width() >= painted_width),
            self.levels[0],
        )
