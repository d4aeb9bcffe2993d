"""What to search for: the probe's faces, the filters and any other cases."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import button, column, label, line_edit, row, word_choice
from elapse.engine.cases.dates import tidy_date
from elapse.engine.cases.searching.gallery import Filters
from elapse.engine.cases.searching.results import Probe
from elapse.engine.cases.statuses import STATUSES


class QueryPanel(QWidget):
    def __init__(self, session: Session, focus: Focus, search: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self._kept: Probe = ()
        self.other_cases: list[Path] = []
        self.go = button("Search gallery", search, "primary")
        self.keep = button("Add another photo", lambda: self.keep_faces(self.probe()))
        self.keep.setToolTip("Keep this face in the probe, then pick another photo of the person.")
        self._others = button("Other cases…", self._add_other_case)
        self._extras, self._clear = label(role="muted"), button("Clear", self.clear)
        self.status = word_choice("Status", "Any status", STATUSES)
        self.born = line_edit("Born", "Born, such as 1985-1990")
        self.taken = line_edit("Taken", "Taken, such as c. 2004")
        for field in (self.status, self.born, self.taken):
            field.setToolTip("People whose value is unknown are always kept.")
        asking = row(self.go, self.keep, self._others, self._extras, self._clear)
        asking.setStretch(3, 1)
        self.setLayout(column(asking, row(self.status, self.born, self.taken)))
        focus.face_changed.connect(self._describe)
        session.recogniser_changed.connect(self._describe)

    def probe(self) -> Probe:
        """The kept faces, and the picked one."""
        focus = self._focus
        picked = [(focus.analysis, focus.number)] if focus.analysis and focus.subject else []
        distinct = {(face[0].sha256, face[1]): face for face in (*self._kept, *picked)}
        return list(distinct.values())

    def filters(self) -> Filters:
        return Filters(
            self.status.currentData(), tidy_date(self.born.text()), tidy_date(self.taken.text())
        )

    def keep_faces(self, faces: Probe) -> None:
        self._kept = faces
        self._describe()

    def clear(self) -> None:
        self.other_cases = []
        self.keep_faces(())

    def _describe(self) -> None:
        count, extras = len(self.probe()), []
        if self._kept:
            first = "Face kept. Now pick another photo of the same person."
            extras.append(f"The probe is {count} faces of one person." if count > 1 else first)
        if self.other_cases:
            extras.append(f"Also searching {', '.join(case.name for case in self.other_cases)}.")
        if self._session.recogniser:
            extras.append(f"Using the recogniser {self._session.recogniser}.")
        self._extras.setText(" ".join(extras))
        self._clear.setVisible(bool(self._kept or self.other_cases))
        self.go.setEnabled(bool(self._session.case and count))
        self.keep.setEnabled(bool(self._focus.subject))
        self._others.setEnabled(bool(self._session.case))

    def _add_other_case(self) -> None:
        folder, case = (
            QFileDialog.getExistingDirectory(self, "Search this case too"),
            self._session.case,
        )
        if folder and case and Path(folder) not in (case.folder, *self.other_cases):
            self.other_cases.append(Path(folder))
            self._describe()
