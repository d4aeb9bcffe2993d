"""Two pictures in one place, parted by a line."""

from PySide6.QtGui import QMouseEvent, QPainter, QPen

from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import PictureView

_GRIP = 14


class WipeView(PictureView):
    """Shows `other` to the right of a line, which can be dragged."""

    other: Picture | None = None
    share = 0.5
    _wiping = False

    def show_other(self, picture: Picture | None) -> None:
        self.other = picture
        self.update()

    def wipe_to(self, share: float) -> None:
        self.share = min(1, max(0, share))
        self.update()

    def mark(self) -> str:
        return super().mark() or (self.other.synthetic if self.other else "")

    def paint_over(self, painter: QPainter, picture: Picture) -> None:
        if self.other:
            edge = round(self.width() * self.share)
            painter.setClipRect(self.rect().adjusted(edge, 0, 0, 0))
            painter.fillRect(self.rect(), self.palette().base())
            self.paint_picture(painter, self.other)
            painter.setClipping(False)
            painter.setPen(QPen(self.palette().highlight(), 2))
            painter.drawLine(edge, 0, edge, self.height())
            painter.setBrush(self.palette().highlight())
            painter.drawRoundedRect(edge - 5, self.height() // 2 - 20, 10, 40, 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        on_line = abs(event.position().x() - self.width() * self.share) < _GRIP
        self._wiping = bool(self.other) and on_line

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wiping:
            self.wipe_to(event.position().x() / self.width())
        else:
            super().mouseMoveEvent(event)
