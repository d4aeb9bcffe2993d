"""The face through the years."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog

from elapse.app.window.focus import Focus
from elapse.app.window.pages.synthesis import SynthesisPage
from elapse.app.window.panels.aging import AgingPanel
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import STRETCH, column, label, menu_button, row
from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import PictureView
from elapse.app.window.widgets.switch import Switch
from elapse.app.window.widgets.turntable import Turntable
from elapse.app.window.widgets.wipe_view import WipeView
from elapse.engine.photos.files import PhotoFile
from elapse.engine.synthesis.ages import STRIP_AGES, pose_caption

if TYPE_CHECKING:
    from elapse.engine.synthesis.subject import Subject

HINTS = {
    "Beside": "",
    "Wipe": "Drag the line. The photo is on its left.",
    "Strip": "Scroll to zoom.",
    "Attention": "Pink shows where the decoder attends, and so where it changes the skin.",
    "3D": "Drag the aged face to turn it.",
    "Blend": "From this face to the other down the rows. The faces between are nobody's.",
}
EXPORTS = {
    "Picture…": "picture",
    "Poster, with the photo beside it…": "poster",
    "Strip of ages…": "strip",
    "Animation…": "animation",
}


class AgePage(SynthesisPage):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__(session, focus)
        self.view = PictureView("Aged face")
        self.original = WipeView("Original face", self.view.camera)
        self.head, self.sheet = Turntable("Aged face in 3D"), PictureView("Sheet of ages")
        self.views = [self.view, self.original, self.head, self.sheet]
        self.modes, self.controls = Switch(*HINTS), AgingPanel(session, focus)
        self.slider, self._hint = self.controls.years.slider, label(role="muted")
        self.save = menu_button(
            "Save", {text: partial(self._save, k) for text, k in EXPORTS.items()}
        )
        self._other: Subject | None = None
        self._sheet_shows: object = None
        pictures = row(self.original, self.view, self.head, self.sheet)
        tools = row(self.modes, STRETCH, self.save)
        self.setLayout(column(tools, pictures, self._hint, self.controls, margin=10))
        self.modes.chosen.connect(self._switch)
        self.controls.changed.connect(self._redraw)
        self.head.turned.connect(self._redraw)
        focus.record_changed.connect(self.controls.use_known_age)
        self._arrange()

    def begin(self, subject: "Subject") -> None:
        self.view.camera.place()
        self._sheet_shows = None
        self.original.show_other(None)
        self.draw(self.original, lambda face: face.upright_portrait(), self.made_by_elapse)
        self.controls.begin(subject.face.age)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.controls.use_known_age()

    def blend_with(self, path: Path) -> None:
        def work() -> "Subject":
            from elapse.engine.faces.analysis import analyse
            from elapse.engine.synthesis.subject import Subject

            return Subject.of(next(analyse([PhotoFile(path)])))

        def opened(other: "Subject") -> None:
            self._other = other
            self._redraw()

        self.session.frames.replace("blend", work, opened, self.sheet.show_message)

    def _switch(self) -> None:
        self._arrange()
        self._sheet_shows = self._other = None
        self.sheet.show_message("Choose Blend again to pick the other face.")
        if self.modes.choice == "Blend":
            name, _ = QFileDialog.getOpenFileName(self, "Choose a photo of the other face")
            if name:
                self.blend_with(Path(name))
        self._redraw()

    def _arrange(self) -> None:
        mode = self.modes.choice
        self.session.frames.abandon(self.view)
        self.original.show_other(None)
        self.original.setVisible(mode not in ("Strip", "Blend"))
        self.view.setVisible(mode in ("Beside", "Attention"))
        self.head.setVisible(mode == "3D")
        self.sheet.setVisible(mode in ("Strip", "Blend"))
        self.controls.setVisible(mode != "Blend")
        self._hint.setText(HINTS[mode])
        self._hint.setVisible(bool(HINTS[mode]))

    def _redraw(self) -> None:
        if not self.subject:
            return
        mode, aging, other = self.modes.choice, self.controls.aging, self._other
        yaw, pitch = self.head.yaw, self.head.pitch
        if mode == "3D":
            caption = pose_caption(yaw, aging)
            self.draw(self.head, lambda face: face.turned(yaw, pitch, aging=aging), caption)
        elif mode == "Attention":
            self.draw(self.view, lambda face: face.attention_over_portrait(aging), aging.caption)
        elif mode not in ("Strip", "Blend"):
            self.draw(
                self.view, lambda face: face.aged_portrait(aging), aging.caption, self._show_aged
            )
        elif (wanted := (mode, other, replace(aging, age=0))) != self._sheet_shows:
            from elapse.engine.synthesis import sheets

            self._sheet_shows = wanted
            if mode == "Strip":
                self.draw(
                    self.sheet,
                    lambda face: sheets.strip(face, aging, STRIP_AGES, 4),
                    "Ages changed",
                )
            elif other:
                self.draw(self.sheet, lambda face: sheets.manifold(face, other), "Blended")

    def _show_aged(self, picture: Picture) -> None:
        self.view.show_picture(picture)
        if self.modes.choice == "Wipe":
            self.original.show_other(picture)

    def _save(self, kind: str) -> None:
        from elapse.engine.synthesis import exports

        aging, mode = self.controls.aging, self.modes.choice
        if not (subject := self.subject):
            return
        if kind == "picture" and self._other:
            self.export(exports.manifold_export(subject, self._other))
        elif kind == "picture" and mode == "3D":
            angles = [round(self.head.yaw)], kind, round(self.head.pitch)
            self.export(*exports.pose_exports(subject, *angles, aging=aging))
        else:
            unmoved = abs(aging.age - aging.source_age) < 1
            whole_life = kind == "strip" or (kind == "animation" and unmoved)
            ages = STRIP_AGES if whole_life else [aging.age]
            self.export(*exports.age_exports(subject, aging, ages, kind))
