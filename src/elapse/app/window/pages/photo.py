"""The photo as it is, with a box on each face, and the means to correct them."""

from PySide6.QtWidgets import QPushButton, QWidget

from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.app.window.widgets.face_picker import FacePicker
from elapse.app.window.widgets.parts import STRETCH, button, column, label, row
from elapse.engine.photos.corrections import Correction

HINTS = {
    "box": "Drag a box around the face, from forehead to chin.",
    "points": "Drag the points to the eyes, the tip of the nose and the corners of the mouth.",
}


class PhotoPage(QWidget):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus, self._tool = session, focus, ""
        self.view, self.caption = FacePicker(focus), label(role="muted")
        self.draw_box = button("Add a missed face", lambda: self._use("box"))
        self.seed = button("Adjust points", lambda: self._use("points"))
        self.dismiss = button("Not a face", self._dismiss)
        self.undo = button("Undo correction", lambda: focus.correct(focus.corrections[:-1]))
        self.apply = button("Apply", self._apply_points, "primary")
        self.cancel = button("Cancel", lambda: self._use(""))
        tools = row(self.draw_box, self.seed, self.dismiss, self.undo, STRETCH)
        self.setLayout(
            column(self.view, self.caption, row(tools, self.cancel, self.apply), margin=10)
        )
        self.view.corrected.connect(self._add)
        focus.photo_changed.connect(self._show)
        focus.face_changed.connect(lambda: self._use(""))
        focus.record_changed.connect(self._enable)
        self._show()
        self._use("")

    def _show(self) -> None:
        self.view.camera.place()
        if self._focus.picture and self._focus.analysis:
            self.view.show_picture(self._focus.picture)
        else:
            self.view.show_message(self._focus.message)

    def _use(self, tool: str) -> None:
        self._tool = tool
        self.view.use(tool)
        if tool == "points":
            self.view.zoom_to_face()
        self.caption.setText(HINTS.get(tool) or self._description())
        self.cancel.setVisible(bool(tool))
        self.apply.setVisible(tool == "points")
        self._enable()

    def _enable(self) -> None:
        focus = self._focus
        free = not self._tool and bool(focus.picture)
        free &= self._session.editable or not isinstance(focus.key, int)
        usable: dict[QPushButton, object] = {
            self.draw_box: True,
            self.seed: focus.subject,
            self.dismiss: focus.subject,
            self.undo: focus.corrections,
        }
        for control, needs in usable.items():
            control.setEnabled(free and bool(needs))

    def _description(self) -> str:
        if not (self._focus.picture and (analysis := self._focus.analysis)):
            return ""
        count, (width, height) = len(analysis.faces), analysis.size
        found = "1 face." if count == 1 else f"{count} faces: click one to pick it."
        return self._focus.message or (
            f"{analysis.file.path.name}, {width:,} by {height:,} px. {found} Scroll to zoom."
        )

    def _dismiss(self) -> None:
        if subject := self._focus.subject:
            x, y = subject.face.mesh[:, :2].mean(0).tolist()
            self._add(Correction("dismiss", ((x, y),)))

    def _apply_points(self) -> None:
        self._add(Correction("points", self.view.drawn()))

    def _add(self, correction: Correction) -> None:
        self._focus.correct((*self._focus.corrections, correction), correction)
