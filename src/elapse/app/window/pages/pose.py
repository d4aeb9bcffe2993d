"""The fitted face, turned in 3D."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from elapse.app.window.focus import Focus
from elapse.app.window.pages.synthesis import SynthesisPage
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import button, column, holder, label, row, slider
from elapse.app.window.widgets.picture_view import PictureView
from elapse.engine.synthesis.ages import LARGEST_YAW, POSE_EXPORT_SIZE, pose_caption

if TYPE_CHECKING:
    from elapse.engine.synthesis.subject import Subject

STANDARD_YAWS = (0, 45, 75)
LARGEST_PITCH = 30
_DEGREES_A_PIXEL = 0.3


class _Turntable(PictureView):
    turned = Signal(QPointF)

    def dragged(self, by: QPointF) -> None:
        self.turned.emit(by * _DEGREES_A_PIXEL)


class _Preset(PictureView):
    clicked = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def dragged(self, by: QPointF) -> None:
        pass


class PosePage(SynthesisPage):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__(session, focus)
        self.yaw, self.pitch = 0.0, 0.0
        self.view = _Turntable("3D face")
        self.view.setCursor(Qt.CursorShape.OpenHandCursor)
        self.view.turned.connect(lambda by: self.turn(self.yaw + by.x(), self.pitch - by.y()))
        self.presets = [_Preset(f"3D face at {yaw} degrees") for yaw in STANDARD_YAWS]
        for yaw, preset in zip(STANDARD_YAWS, self.presets, strict=True):
            preset.setCursor(Qt.CursorShape.PointingHandCursor)
            preset.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            preset.clicked.connect(partial(self.turn, yaw, 0))
        self.views = [self.view, *self.presets]
        self.slider = slider("Yaw", -LARGEST_YAW, LARGEST_YAW, 15)
        self.slider.valueChanged.connect(
            lambda yaw: None if yaw == round(self.yaw) else self.turn(yaw, self.pitch)
        )
        self._reading = label(role="heading", wrap=False)
        self._reading.setMinimumWidth(90)
        hint = label(
            "Drag the face to turn it. What the camera did not see is mirrored or filled in.",
            "muted",
        )
        controls = row(self._reading, self.slider, button("Save picture…", self._save))
        self.setLayout(
            column(row(self.view, holder(column(*self.presets), 180)), controls, hint, margin=10)
        )

    def begin(self, subject: "Subject") -> None:
        self.turn(20, 0)
        for yaw, preset in zip(STANDARD_YAWS, self.presets, strict=True):
            self.draw(
                preset,
                partial(lambda subject, yaw: subject.turned(yaw, 0, 360), yaw=yaw),
                f"{yaw}°",
            )

    def turn(self, yaw: float, pitch: float) -> None:
        self.yaw = yaw = max(-LARGEST_YAW, min(LARGEST_YAW, yaw))
        self.pitch = pitch = max(-LARGEST_PITCH, min(LARGEST_PITCH, pitch))
        self.slider.setValue(round(yaw))
        self._reading.setText(f"Yaw {round(yaw)}°")
        self.draw(self.view, lambda subject: subject.turned(yaw, pitch), pose_caption(yaw))

    def _save(self) -> None:
        yaw, pitch = self.yaw, self.pitch
        self.export(
            f"yaw{round(yaw)}",
            lambda subject: subject.turned(yaw, pitch, POSE_EXPORT_SIZE),
            pose_caption(yaw),
        )
