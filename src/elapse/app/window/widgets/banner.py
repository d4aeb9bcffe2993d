"""The line of news above the pages."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from elapse.app.window.dialogs.simple import show_lines
from elapse.app.window.widgets.parts import button, label, row

_NEWS_MILLISECONDS = 15_000


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.text = label()
        self.details: Sequence[str] = ()
        self._more = button("Details…", lambda: show_lines(self, "Details", self.details))
        layout = row(self.text, self._more, button("Dismiss", self.hide), margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._fading = QTimer(self, singleShot=True, interval=_NEWS_MILLISECONDS)
        self._fading.timeout.connect(self.hide)
        self.hide()

    def tell(self, message: str, details: Sequence[str], problem: bool) -> None:
        self.text.setText(message)
        self.details = details
        self._more.setVisible(bool(details))
        self.setProperty("problem", problem)
        self.style().polish(self)
        self.show()
        self._fading.stop()
        if not (problem or details):
            self._fading.start()
