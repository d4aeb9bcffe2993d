"""A list of named values."""

from collections.abc import Iterable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


class Facts(QLabel):
    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.setMinimumWidth(40)

    def show_facts(self, facts: Iterable[tuple[str, object]]) -> None:
        self.setText(
            "".join(
                f"<p>{escape(name)}<br><b>{escape(str(value))}</b></p>" for name, value in facts
            )
        )
