"""The viewer: one picture, with zoom and pan, and the mark that a synthetic one must carry."""

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from elapse.app.window.theme import AMBER, INK
from elapse.app.window.widgets.picture import Picture

MARK_HEIGHT = 24
_PAN_KEYS = {
    Qt.Key.Key_Left: (40, 0),
    Qt.Key.Key_Right: (-40, 0),
    Qt.Key.Key_Up: (0, 40),
    Qt.Key.Key_Down: (0, -40),
}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}


class Camera(QObject):
    """Views that share a camera zoom and pan together."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.zoom, self.pan = 1.0, QPointF()

    def place(self, zoom: float = 1, pan: QPointF | None = None) -> None:
        self.zoom, self.pan = zoom, pan or QPointF()
        self.moved.emit()


class PictureView(QWidget):
    def __init__(self, name: str, camera: Camera | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(96, 96)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.picture: Picture | None = None
        self.scene, self.message = QRectF(), ""
        self.camera = camera or Camera()
        self.camera.moved.connect(self.update)
        self._grabbed = QPointF()

    def show_picture(self, picture: Picture, scene: QRectF | None = None) -> None:
        self.picture, self.scene = picture, scene or picture.extent
        self.update()

    def show_message(self, message: str) -> None:
        self.picture, self.message = None, message
        self.update()

    def to_widget(self, picture: Picture) -> QTransform:
        room, scene = self._room(), self.scene
        scale = self.camera.zoom * min(room.width() / scene.width(), room.height() / scene.height())
        centre = room.center() + self.camera.pan
        view = QTransform.fromTranslate(centre.x(), centre.y()).scale(scale, scale)
        return picture.placement * view.translate(-scene.center().x(), -scene.center().y())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if not self.picture:
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self.message)
                return
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            self.paint_picture(painter, self.picture)
            self.paint_over(painter, self.picture)
            if self.mark():
                self._paint_mark(painter, self.picture)

    def mark(self) -> str:
        return self.picture.synthetic if self.picture else ""

    def paint_picture(self, painter: QPainter, picture: Picture) -> None:
        transform = self.to_widget(picture)
        width = (
            picture.extent.width() * abs(transform.determinant()) ** 0.5 * self.devicePixelRatio()
        )
        painter.setTransform(transform)
        painter.drawImage(picture.extent, picture.level_for(width))
        painter.resetTransform()

    def paint_over(self, painter: QPainter, picture: Picture) -> None:
        """For subclasses to draw on the picture."""

    def dragged(self, by: QPointF) -> None:
        self.camera.place(self.camera.zoom, self.camera.pan + by)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        by, self._grabbed = event.position() - self._grabbed, event.position()
        self.dragged(by)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.camera.place()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(1.0015 ** event.angleDelta().y(), event.position() - self._room().center())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _PAN_KEYS:
            self.dragged(QPointF(*_PAN_KEYS[key]))
        elif key in _ZOOM_KEYS:
            self._zoom(_ZOOM_KEYS[key], QPointF())
        elif key == Qt.Key.Key_0:
            self.camera.place()
        else:
            super().keyPressEvent(event)

    def _zoom(self, factor: float, about: QPointF) -> None:
        zoom = min(40, max(0.25, self.camera.zoom * factor))
        self.camera.place(zoom, about + (self.camera.pan - about) * (zoom / self.camera.zoom))

    def _room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, 0, 0, -MARK_HEIGHT)

    def _paint_mark(self, painter: QPainter, picture: Picture) -> None:
        shown = self.to_widget(picture).mapRect(picture.extent).intersected(self._room())
        mark = QRectF(shown.left(), shown.bottom(), shown.width(), MARK_HEIGHT)
        painter.fillRect(mark, AMBER)
        painter.setPen(INK)
        wordings = (
            f"SYNTHETIC, not a photograph. {self.mark()}",
            f"SYNTHETIC. {self.mark()}",
            "SYNTHETIC",
        )
        fitting = (
            text
            for text in wordings
            if painter.fontMetrics().horizontalAdvance(text) < mark.width()
        )
        painter.drawText(mark, Qt.AlignmentFlag.AlignCenter, next(fitting, wordings[-1]))
