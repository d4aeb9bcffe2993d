"""A view in which dragging turns a head."""

from PySide6.QtCore import QPointF, Qt, Signal

from elapse.app.window.widgets.picture_view import PictureView
from elapse.engine.synthesis.ages import LARGEST_PITCH, LARGEST_YAW

_DEGREES_A_PIXEL = 0.3


class Turntable(PictureView):
    turned = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.yaw, self.pitch = 20.0, 0.0
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw = max(-LARGEST_YAW, min(LARGEST_YAW, yaw))
        self.pitch = max(-LARGEST_PITCH, min(LARGEST_PITCH, pitch))
        self.turned.emit()

    def dragged(self, by: QPointF) -> None:
        self.turn(self.yaw + by.x() * _DEGREES_A_PIXEL, self.pitch - by.y() * _DEGREES_A_PIXEL)
