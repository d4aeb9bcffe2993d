"""The photo with a box on each face, where faces are picked and corrected."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from elapse.app.window.focus import Focus
from elapse.app.window.theme import AMBER, INK
from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import PictureView
from elapse.engine.faces.crops import key_points
from elapse.engine.photos.corrections import Correction

_GRIP = 12
_SMALLEST_BOX = 8


class FacePicker(PictureView):
    corrected = Signal(object)

    def __init__(self, focus: Focus) -> None:
        super().__init__("Photo")
        self._focus = focus
        self._tool = ""
        self._held: int | None = None
        self.points: list[QPointF] = []
        """In the photo's pixels: the seed points, or the corners of the box being drawn."""

    def use(self, tool: str) -> None:
        """`box`, `points`, or nothing."""
        self._tool, subject = tool, self._focus.subject
        seeds = key_points(subject.face.mesh).tolist() if subject and tool == "points" else []
        self.points = [QPointF(*seed) for seed in seeds]
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def boxes(self) -> list[QRectF]:
        if not (self.picture and self._focus.analysis):
            return []
        return [
            self.to_widget(self.picture).mapRect(QRectF(*face.box))
            for face in self._focus.analysis.faces
        ]

    def zoom_to_face(self) -> None:
        self.camera.place()
        box = self.boxes()[self._focus.number - 1]
        zoom = min(40, 0.55 * min(self.width(), self.height()) / max(box.width(), box.height(), 1))
        self.camera.place(zoom, (self._room().center() - box.center()) * zoom)

    def paint_over(self, painter: QPainter, picture: Picture) -> None:
        for number, box in enumerate(self.boxes(), 1):
            picked = number == self._focus.number
            colour = self.palette().highlight() if picked else self.palette().highlightedText()
            painter.setPen(QPen(colour, 3 if picked else 1.5))
            painter.drawRoundedRect(box, 3, 3)
            tag = QRectF(box.left() - 1, box.bottom(), 24, 18)
            painter.fillRect(tag, colour)
            painter.setPen(Qt.GlobalColor.white if picked else Qt.GlobalColor.black)
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, str(number))
        points = [self.to_widget(picture).map(point) for point in self.points]
        if self._tool == "box" and points:
            painter.setPen(QPen(AMBER, 2, Qt.PenStyle.DashLine))
            painter.drawRect(QRectF(*points))
        elif points:
            painter.setPen(INK)
            painter.setBrush(AMBER)
            for point in points:
                painter.drawEllipse(point, 5, 5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if not self.picture:
            return
        if self._tool == "box":
            self.points, self._held = [self._in_photo(event)] * 2, 1
            return
        shown = map(self.to_widget(self.picture).map, self.points)
        apart = [(point - event.position()).manhattanLength() for point in shown]
        self._held = apart.index(min(apart)) if apart and min(apart) < 2 * _GRIP else None
        for number, box in enumerate(self.boxes(), 1):
            if self._held is None and box.contains(event.position()):
                self._focus.pick(number)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            super().mouseMoveEvent(event)
        else:
            self.points[self._held] = self._in_photo(event)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held is not None and self._tool == "box":
            box = QRectF(*self.points).normalized()
            if min(box.width(), box.height()) >= _SMALLEST_BOX:
                self.corrected.emit(Correction("box", self.drawn()))
            self.points = []
        self._held = None
        self.update()

    def drawn(self) -> tuple[tuple[float, float], ...]:
        return tuple((point.x(), point.y()) for point in self.points)

    def _in_photo(self, event: QMouseEvent) -> QPointF:
        assert self.picture
        point, extent = self.to_widget(self.picture).inverted()[0].map(event.position()), self.scene
        return QPointF(
            min(extent.right(), max(0, point.x())), min(extent.bottom(), max(0, point.y()))
        )
