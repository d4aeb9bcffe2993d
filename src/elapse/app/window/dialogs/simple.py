"""Dialogs that ask one thing. They call back when answered, and never block the window's work."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from elapse.app.window.widgets.parts import Item, column, label, line_edit, named

_BUTTON = QDialogButtonBox.StandardButton


def ask(
    parent: QWidget,
    title: str,
    verb: str,
    accepted: Callable[[], object],
    *items: Item,
    grave: bool = False,
) -> QDialog:
    """With `grave`, Enter cancels, so that a stray key cannot do the deed."""
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setMinimumWidth(440)
    buttons = QDialogButtonBox(_BUTTON.Ok | _BUTTON.Cancel if verb else _BUTTON.Close)
    dialog.setLayout(column(*items, buttons, margin=16))
    if verb:
        buttons.button(_BUTTON.Ok).setText(verb)
        buttons.button(_BUTTON.Cancel if grave else _BUTTON.Ok).setDefault(True)
    if grave:
        buttons.button(_BUTTON.Cancel).setFocus()
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(accepted)
    dialog.open()
    return dialog


def name_edit(known: Sequence[str] = (), text: str = "") -> QLineEdit:
    field = line_edit("Name", "Name")
    completer = QCompleter(list(known), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    field.setCompleter(completer)
    field.setText(text)
    return field


def ask_name(
    parent: QWidget,
    title: str,
    prompt: str,
    given: Callable[[str], object],
    known: Sequence[str] = (),
    text: str = "",
) -> None:
    field = name_edit(known, text)
    ask(parent, title, "OK", lambda: given(field.text().strip()), label(prompt), field)
    field.setFocus()


def show_lines(parent: QWidget, title: str, lines: Sequence[str]) -> None:
    text = named(QPlainTextEdit(readOnly=True), title)
    text.setPlainText("\n".join(lines))
    ask(parent, title, "", lambda: None, text).resize(720, 420)


def ask_save_path(parent: QWidget, title: str, suggestion: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent.window(), title, suggestion, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # Added by the dialog, so that its overwrite question is about the real name.
    dialog.setDefaultSuffix(Path(suggestion).suffix)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None
