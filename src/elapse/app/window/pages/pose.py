"""The fitted face, turned in 3D."""

from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox

from elapse.app.window.focus import Focus
from elapse.app.window.pages.synthesis import SynthesisPage
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import (
    STRETCH,
    choice,
    column,
    holder,
    label,
    menu_button,
    row,
    slider,
)
from elapse.app.window.widgets.picture_view import PictureView
from elapse.app.window.widgets.switch import Switch
from elapse.app.window.widgets.turntable import Turntable
from elapse.engine.synthesis.ages import LARGEST_YAW, pose_caption

if TYPE_CHECKING:
    from elapse.engine.synthesis.subject import Subject

STANDARD_YAWS = (0, 45, 75)
STYLES = {
    "Textured": "textured",
    "Filled-in regions": "filled",
    "Shaded": "shaded",
    "Wireframe": "wireframe",
}
HINTS = {
    "Turn": "Drag the face to turn it. What the camera did not see is mirrored or filled in.",
    "Grid": "Scroll to zoom.",
    "Fit": "The fitted shape over the photo. If it is off, use Adjust points in the Photo tab.",
    "filled": "Blue is mirrored from the other side, and pink is a guess. The rest is from a photo.",
}


class _Preset(PictureView):
    clicked = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def dragged(self, by: QPointF) -> None:
        pass


class PosePage(SynthesisPage):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__(session, focus)
        self.view, self.sheet = Turntable("3D face"), PictureView("Grid or fit")
        self.presets = [_Preset(f"3D face at {yaw} degrees") for yaw in STANDARD_YAWS]
        for yaw, preset in zip(STANDARD_YAWS, self.presets, strict=True):
            preset.setCursor(Qt.CursorShape.PointingHandCursor)
            preset.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            preset.clicked.connect(partial(self.view.turn, yaw, 0))
        self.views = [self.view, self.sheet, *self.presets]
        self.modes, self.looks = Switch("Turn", "Grid", "Fit"), choice("Style", STYLES.items())
        self.together = QCheckBox()
        self.together.setChecked(True)
        self.together.setToolTip(
            "Each region comes from the photo, of like age, that sees it best."
        )
        self._combined: Subject | None = None
        self._person: int | None = None
        self.slider = slider("Yaw", -LARGEST_YAW, LARGEST_YAW, 15)
        self.slider.valueChanged.connect(self._slid)
        self._reading, self._hint = label(role="heading", wrap=False), label(role="muted")
        self._reading.setMinimumWidth(180)
        kinds = {"Picture…": "picture", "Grid…": "grid", "3D mesh, for Blender or MeshLab…": "mesh"}
        self.save = menu_button("Save", {text: partial(self._save, k) for text, k in kinds.items()})
        self._turning = holder(
            column(
                row(self.view, holder(column(*self.presets), 170)), row(self._reading, self.slider)
            )
        )
        tools = row(self.modes, self.looks, self.together, STRETCH, self.save)
        self.setLayout(column(tools, self._turning, self.sheet, self._hint, margin=10))
        self.sheet.hide()
        self.together.hide()
        self.view.turned.connect(self._draw_head)
        for changed in (self.modes.chosen, self.looks.currentIndexChanged, self.together.toggled):
            changed.connect(self._draw_all)
        focus.record_changed.connect(self._find_other_photos)

    @property
    def subject(self) -> "Subject | None":
        return (self.together.isChecked() and self._combined) or self.focus.subject

    def begin(self, subject: "Subject") -> None:
        self._combined = self._person = None
        self.session.frames.abandon("other photos")
        self.together.hide()
        self.view.yaw, self.view.pitch = 20, 0
        self._draw_all()
        self._find_other_photos()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._find_other_photos()

    def _draw_all(self) -> None:
        mode, style = self.modes.choice, self.looks.currentData()
        self._turning.setVisible(mode == "Turn")
        self.sheet.setVisible(mode != "Turn")
        self.looks.setEnabled(mode != "Fit")
        self._hint.setText((mode != "Fit" and HINTS.get(style)) or HINTS[mode])
        self.sheet.camera.place()
        self.sheet.show_message("Working…")
        if mode == "Grid":
            from elapse.engine.synthesis.sheets import pose_grid

            self.draw(self.sheet, partial(pose_grid, style=style), "Turned in 3D")
        elif mode == "Fit":
            self.draw(self.sheet, lambda subject: subject.fit_over_portrait(), self.made_by_elapse)
        else:
            self._draw_head()
            for yaw, preset in zip(STANDARD_YAWS, self.presets, strict=True):
                self.draw(preset, methodcaller("turned", yaw, 0, 300, style), f"{yaw}°")

    def _draw_head(self) -> None:
        yaw, pitch, style = self.view.yaw, self.view.pitch, self.looks.currentData()
        self.slider.setValue(round(yaw))
        self._reading.setText(f"Yaw {round(yaw)}°, pitch {round(pitch)}°")
        self.draw(self.view, lambda face: face.turned(yaw, pitch, style=style), pose_caption(yaw))

    def _slid(self, yaw: int) -> None:
        if yaw != round(self.view.yaw):
            self.view.turn(yaw, self.view.pitch)

    def _find_other_photos(self) -> None:
        subject, record, case = self.focus.subject, self.focus.record, self.session.case
        if not (subject and record and case and self.isVisible()) or record.person == self._person:
            return
        self._person = record.person

        def work() -> "Subject":
            from elapse.engine.synthesis.exhibits import other_photos

            return subject.with_others(other_photos(case, record))

        def found(combined: "Subject") -> None:
            if subject is self.focus.subject and (combined.others or self._combined):
                self._combined = combined if combined.others else None
                self.together.setText(f"Use {len(combined.others) + 1} photos of this person")
                self.together.setVisible(bool(combined.others))
                self._draw_all()

        self.session.frames.replace("other photos", work, found)

    def _save(self, kind: str) -> None:
        from elapse.engine.synthesis.exports import pose_exports

        if subject := self.subject:
            angles = [round(self.view.yaw)], kind, round(self.view.pitch)
            self.export(*pose_exports(subject, *angles, self.looks.currentData()))
