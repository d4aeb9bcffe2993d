"""The photo as it is, with a box on each face."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QWidget

from elapse.app.window.focus import Focus
from elapse.app.window.widgets.parts import column, label
from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import PictureView


class FacePicker(PictureView):
    def __init__(self, focus: Focus) -> None:
        super().__init__("Photo")
        self._focus = focus

    def boxes(self) -> list[QRectF]:
        if not (self.picture and self._focus.analysis):
            return []
        return [
            self.to_widget(self.picture).mapRect(QRectF(*face.box))
            for face in self._focus.analysis.faces
        ]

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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        for number, box in enumerate(self.boxes(), 1):
            if box.contains(event.position()):
                self._focus.pick(number)


class PhotoPage(QWidget):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.view, self.caption = FacePicker(focus), label(role="muted")
        self.setLayout(column(self.view, self.caption, margin=10))
        focus.photo_changed.connect(self._show)
        focus.face_changed.connect(self.view.update)
        self._show()

    def _show(self) -> None:
        focus = self._focus
        self.view.camera.place()
        self.caption.clear()
        if not (focus.picture and focus.analysis):
            self.view.show_message(focus.message)
            return
        self.view.show_picture(focus.picture)
        count, (width, height) = len(focus.analysis.faces), focus.analysis.size
        found = "1 face." if count == 1 else f"{count} faces: click one to pick it."
        self.caption.setText(
            focus.message
            or f"{focus.analysis.file.path.name}, {width:,} by {height:,} px. {found} Scroll to zoom."
        )
