"""Small builders for the window's ordinary parts. Whatever text they are given stays text."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
STRETCH = None
Item = QWidget | QLayout | None


def named(widget: Widget, name: str) -> Widget:
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    if wrap:
        # A long file name must not widen the window.
        made.setMinimumWidth(40)
    return made


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", role)
    made.clicked.connect(lambda: pressed())
    return made


def menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    made = QPushButton(text)
    made.setMenu(menu := QMenu(made))
    for name, chosen in actions.items():
        menu.addAction(name, chosen)
    return made


def line_edit(name: str, hint: str = "") -> QLineEdit:
    return named(QLineEdit(placeholderText=hint), name)


def notes_edit(name: str) -> QPlainTextEdit:
    made = named(QPlainTextEdit(placeholderText=name, tabChangesFocus=True), name)
    made.setFixedHeight(64)
    return made


def choice(name: str, options: Iterable[tuple[str, object]]) -> QComboBox:
    made = named(QComboBox(), name)
    for text, value in options:
        made.addItem(text, value)
    return made


def word_choice(name: str, none: str, words: Iterable[str]) -> QComboBox:
    """A choice of one of these words, or of the empty string."""
    return choice(name, [(none, ""), *((word.capitalize(), word) for word in words)])


def slider(name: str, least: int, most: int, page: int) -> QSlider:
    made = named(QSlider(Qt.Orientation.Horizontal), name)
    made.setRange(least, most)
    made.setPageStep(page)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


def row(*items: Item, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin)


def form(*rows: tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    for text, field in rows:
        layout.addRow(text, field)
    return layout


def holder(layout: QLayout, width: int | None = None) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    if width:
        widget.setFixedWidth(width)
    return widget


def _filled(layout: Box, items: Iterable[Item], margin: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(8)
    for item in items:
        if isinstance(item, QWidget):
            layout.addWidget(item)
        elif item is STRETCH:
            layout.addStretch(1)
        else:
            layout.addLayout(item)
    return layout
