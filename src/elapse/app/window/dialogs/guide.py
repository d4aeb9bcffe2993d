"""The short illustrated guide."""

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QTextBrowser, QWidget

from elapse.app.window.dialogs.simple import ask
from elapse.app.window.widgets.parts import named
from elapse.resources import FOLDER


def show_guide(parent: QWidget) -> None:
    page = named(QTextBrowser(openLinks=False), "Guide")
    page.setSource(QUrl.fromLocalFile(FOLDER / "guide" / "guide.md"))
    ask(parent, "Guide", "", lambda: None, page).resize(980, 700)
