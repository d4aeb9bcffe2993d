"""Asking who is in the photos that are about to be added."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QRadioButton, QWidget

from elapse.app.window.dialogs.simple import ask, name_edit
from elapse.app.window.widgets.parts import label, row

_NOTE = (
    "Originals are copied into the case untouched. "
    "Where a photo has several faces, you will choose who gets the name."
)


def ask_who(
    parent: QWidget,
    by_folder: Sequence[str],
    known: Sequence[str],
    add: Callable[[Sequence[str]], None],
) -> None:
    """`by_folder` is each photo's name by its folder. `add` gets each photo's chosen name."""
    unnamed = QRadioButton("I don't know yet: label each face with its file's name")
    unnamed.setChecked(True)
    one, folders = (
        QRadioButton("One person"),
        QRadioButton("Each folder is one person, and gives the name"),
    )
    name = name_edit(known)
    name.textEdited.connect(lambda: one.click())
    # The names are shown first, since a folder such as "2005" would make strangers one person.
    found = [*filter(None, dict.fromkeys(by_folder))]
    preview = label(
        ", ".join(found[:4]) + f" and {len(found) - 4:,} more" * (len(found) > 4), "muted"
    )
    preview.setIndent(22)
    folders.setEnabled(bool(found))

    def answered() -> None:
        add(by_folder if folders.isChecked() else [name.text() * one.isChecked()] * len(by_folder))

    photos = "this photo" if len(by_folder) == 1 else f"these {len(by_folder):,} photos"
    question = label(f"Who is in {photos}?", "heading")
    ask(
        parent,
        "Add to case",
        "Add",
        answered,
        question,
        unnamed,
        row(one, name),
        folders,
        preview,
        label(_NOTE, "muted"),
    )
