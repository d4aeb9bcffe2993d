"""The running job's progress, and its Cancel button."""

from PySide6.QtWidgets import QProgressBar, QWidget

from elapse.app.window.widgets.parts import STRETCH, button, label, named, row
from elapse.app.window.workers import Jobs


class JobStatus(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._title, self._bar = (
            label(wrap=False),
            named(QProgressBar(textVisible=False), "Progress"),
        )
        self._bar.setFixedSize(200, 10)
        self.cancel = button("Cancel", jobs.cancel)
        self.cancel.setStyleSheet("padding: 1px 10px")
        self.setLayout(row(self._title, self._bar, self.cancel, STRETCH))
        self.hide()
        jobs.progressed.connect(self._show)
        jobs.drained.connect(self.hide)

    def _show(self, title: str, done: int, total: int) -> None:
        self._title.setText(f"{title}: {done:,} of {total:,}" if total else f"{title}…")
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        self.show()
