"""A probe and a candidate side by side, and the examiner's decision."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QCheckBox, QWidget

from elapse.app.window.panels.decision import DecisionPanel
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import STRETCH, choice, column, label, row, slider
from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import Camera, PictureView
from elapse.app.window.widgets.switch import Switch
from elapse.app.window.widgets.wipe_view import WipeView
from elapse.engine.cases.searching.results import Candidate, Probe, Search

if TYPE_CHECKING:
    from elapse.engine.synthesis.exhibits import Exhibit, Shown

AIDS = ("Originals", "Match age", "Match pose")
EMPTY = "Search the gallery, then open a candidate to compare it here."


class ComparePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._camera = session, Camera()
        self._probes: list[Exhibit] = []
        self._candidate: Exhibit | None = None
        self.left, self.right = (
            WipeView("Probe", self._camera),
            PictureView("Candidate", self._camera),
        )
        self._captions = label(role="muted"), label(role="muted")
        self.aids = Switch(*AIDS)
        self.which = choice("Probe photo", [])
        self.aligned, self.wipe = QCheckBox("Align eyes"), QCheckBox("Wipe")
        self.aligned.setChecked(True)
        self.wipe_position = slider("Wipe position", 0, 1000, 100)
        self.wipe_position.setValue(500)
        self.wipe_position.hide()
        self.wipe_position.valueChanged.connect(self._move_wipe)
        for changed in (
            self.aids.chosen,
            self.aligned.toggled,
            self.wipe.toggled,
            self.which.activated,
        ):
            changed.connect(self._draw)
        self.decision = DecisionPanel(session)
        controls = row(self.aids, self.which, STRETCH, self.aligned, self.wipe)
        self.setLayout(
            row(
                column(
                    controls, row(self.left, self.right), self.wipe_position, row(*self._captions)
                ),
                self.decision,
                margin=10,
            )
        )
        for forgotten in (session.case_opened, session.purged):
            forgotten.connect(lambda: self._clear(EMPTY))
        self._clear(EMPTY)

    def examine(self, search: Search, candidate: Candidate, probe: Probe) -> None:
        """`probe` is used if the case has no copy of it."""
        case = self._session.case

        def work() -> tuple[list["Exhibit"], "Exhibit"]:
            from elapse.engine.synthesis.exhibits import Exhibit

            stored = [Exhibit.stored(case, face) for face in search.probes] if case else []
            return stored or [Exhibit.loose(*face) for face in probe], Exhibit.stored(
                candidate.case, candidate.face
            )

        def opened(exhibits: tuple[list["Exhibit"], "Exhibit"]) -> None:
            self._probes, self._candidate = exhibits
            self.which.addItems([f"Probe {number + 1}" for number in range(len(self._probes))])
            self.which.setVisible(len(self._probes) > 1)
            self.setEnabled(True)
            self.aids.buttons[AIDS[0]].click()
            self.decision.examine(search, candidate)

        self._clear("Opening the originals…")
        self._session.frames.submit(work, opened, self, self._clear)

    def _clear(self, message: str) -> None:
        self._session.frames.abandon(self)
        self._probes, self._candidate, self.left.other = [], None, None
        self._camera.place()
        self.which.clear()
        self.which.hide()
        self.setEnabled(False)
        self.decision.clear()
        for view, caption in zip((self.left, self.right), self._captions, strict=True):
            view.show_message(message if view is self.left else "")
            caption.clear()

    def _draw(self) -> None:
        if not (candidate := self._candidate):
            return
        probe, aid, aligned = (
            self._probes[self.which.currentIndex()],
            AIDS.index(self.aids.choice),
            self.aligned.isChecked(),
        )

        def work() -> list[Picture]:
            shown = (
                probe.original,
                lambda: probe.at_age_of(candidate),
                lambda: probe.in_pose_of(candidate),
            )[aid]()
            return [_placed(side, aligned) for side in (shown, candidate.original())]

        def show(pictures: list[Picture]) -> None:
            wiping = self.wipe.isChecked()
            self.left.other = pictures[1] if wiping else None
            self.right.setVisible(not wiping)
            self.wipe_position.setVisible(wiping)
            for view, picture in zip((self.left, self.right), pictures, strict=True):
                view.show_picture(picture, QRectF(0, 0, 1, 1))

        self._captions[0].setText(f"Probe: {probe.description}")
        self._captions[1].setText(f"Candidate: {candidate.description}")
        self._session.frames.replace(self, work, show)

    def _move_wipe(self, position: int) -> None:
        self.left.wipe_to(position / self.wipe_position.maximum())


def _placed(shown: "Shown", aligned: bool) -> Picture:
    (a, c, x), (b, d, y) = shown.placement(aligned).tolist()
    return replace(
        Picture.of(shown.pixels, synthetic=shown.synthetic), placement=QTransform(a, b, c, d, x, y)
    )
