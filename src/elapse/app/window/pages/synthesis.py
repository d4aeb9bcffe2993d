"""What the pose and age pages share: following the picked face, and saving a marked picture."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from elapse.app.window.dialogs import simple
from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import PictureView
from elapse.engine.cases import audit
from elapse.engine.progress import Progress

if TYPE_CHECKING:
    from numpy import ndarray

    from elapse.engine.synthesis.exports import Export
    from elapse.engine.synthesis.subject import Subject


class SynthesisPage(QWidget):
    """Nothing is drawn until the page is seen."""

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self.session, self.focus = session, focus
        self.views: list[PictureView] = []
        self._drawn = False
        focus.face_changed.connect(self._face_changed)

    def begin(self, subject: "Subject") -> None:
        """Draw everything for a new face."""
        raise NotImplementedError

    @property
    def subject(self) -> "Subject | None":
        return self.focus.subject

    @property
    def made_by_elapse(self) -> str:
        """The mark for the photo itself, if it is one of our own exports."""
        return "Made by Elapse" if self.focus.analysis and self.focus.analysis.synthetic else ""

    def draw(
        self,
        view: PictureView,
        pixels: Callable[["Subject"], "ndarray"],
        synthetic: str,
        show: Callable[[Picture], object] | None = None,
    ) -> None:
        if subject := self.subject:
            self.session.frames.submit(
                lambda: Picture.of(pixels(subject), synthetic=synthetic),
                show or view.show_picture,
                view,
                view.show_message,
            )

    def export(self, export: "Export") -> None:
        analysis, case, suffix = self.focus.analysis, self.session.case, Path(export.ending).suffix
        if not analysis:
            return
        name, kinds = f"{analysis.file.stem}_{export.ending}", f"{suffix[1:].upper()} (*{suffix})"
        if not (path := simple.ask_save_path(self, "Save, marked as synthetic", name, kinds)):
            return

        def work(progress: Progress) -> None:
            export.save(analysis.sha256, path)
            if case:
                audit.record_export(
                    case, "synthetic picture", path.read_bytes(), photo=analysis.sha256
                )

        self.session.jobs.start(
            "Saving", work, lambda _: self.session.tell(f"Saved {path}, marked as synthetic.")
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_if_seen()

    def _face_changed(self) -> None:
        self._drawn = False
        for view in self.views:
            self.session.frames.abandon(view)
        self._draw_if_seen()

    def _draw_if_seen(self) -> None:
        if self.isVisible() and not self._drawn:
            self._drawn, subject = True, self.focus.subject
            self.setEnabled(bool(subject))
            for view in self.views:
                view.show_message("Working…" if subject else self.focus.message)
            if subject:
                self.begin(subject)
