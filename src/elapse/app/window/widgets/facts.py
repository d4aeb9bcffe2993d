"""Named values, and tables of them. Whatever text they are given stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QTextBrowser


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


class Table(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """The first row is the headings."""
        lines = (
            f"<tr><td>{escape(name)}</td>"
            + "".join(
                f"<td align=right><nobr>{f'<b>{escape(x)}</b>' if place else escape(x)}</nobr></td>"
                for x in cells
            )
            for place, (name, *cells) in enumerate(rows)
        )
        self.setHtml(f"<table width=100% cellpadding=4>{''.join(lines)}</table>")
