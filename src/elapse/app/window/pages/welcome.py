"""What the window shows before there is anything to work on."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QFrame, QWidget

from elapse.app.window.widgets.parts import STRETCH, button, column, label, row


class WelcomePage(QWidget):
    def __init__(self, icon: QIcon, actions: Sequence[QAction]) -> None:
        super().__init__()
        emblem = label()
        emblem.setPixmap(icon.pixmap(84))
        lines = [
            emblem,
            label("Drop a photo or a folder here", "title"),
            label(
                "Pick a face, turn it in 3D, slide it through the years, and search a case "
                "for the same person.",
                "muted",
            ),
        ]
        footnote = label("Everything stays on this computer.", "muted")
        for line in (*lines, footnote):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [
            button(action.text().replace("&", ""), action.trigger, "" if place else "primary")
            for place, action in enumerate(actions)
        ]
        self._recent = column()
        zone = QFrame()
        zone.setObjectName("dropZone")
        zone.setLayout(
            column(
                STRETCH,
                *lines,
                row(STRETCH, *buttons, STRETCH, margin=14),
                row(STRETCH, self._recent, STRETCH),
                STRETCH,
                footnote,
                margin=20,
            )
        )
        self.setLayout(column(zone, margin=28))

    def offer(self, recent: Sequence[QAction]) -> None:
        while (item := self._recent.takeAt(0)) and (widget := item.widget()):
            widget.deleteLater()
        for action in recent[:3]:
            self._recent.addWidget(button(f"Reopen {action.text()}", action.trigger))
