"""Using the real window the way a person does."""

import time

import shiboken6
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QLineEdit

from elapse.app.window.main_window import MainWindow

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self):
        self.window = MainWindow()
        self.window.show()
        QTest.qWaitForWindowExposed(self.window)

    def settle(self, seconds=180):
        for _ in range(seconds * 2000):
            QApplication.processEvents()
            if self.window.session.idle:
                QApplication.processEvents()
                if self.window.session.idle:
                    return
            time.sleep(0.0005)
        raise TimeoutError("The window is still busy")

    def close(self):
        if not shiboken6.isValid(self.window):
            return
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def drop(self, *paths, settle=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        actions, point = (
            Qt.DropAction.CopyAction | Qt.DropAction.MoveAction,
            self.window.rect().center(),
        )
        enter = QDragEnterEvent(point, actions, data, LEFT, NO_KEY)
        QApplication.sendEvent(self.window, enter)
        assert enter.isAccepted()
        drop = QDropEvent(QPointF(point), actions, data, LEFT, NO_KEY)
        QApplication.sendEvent(self.window, drop)
        assert drop.dropAction() == Qt.DropAction.CopyAction
        if settle:
            self.settle()

    def click(self, widget, point=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT, NO_KEY, point or widget.rect().center())
        self.settle()

    def drag(self, widget, across, down=0, start=None):
        start, move = start or widget.rect().center(), QPoint(across, down)
        QTest.mousePress(widget, LEFT, NO_KEY, start)
        for step in range(1, 11):
            QTest.mouseMove(widget, start + move * step / 10)
        QTest.mouseRelease(widget, LEFT, NO_KEY, start + move)
        self.settle()

    def choose(self, menu_button, text):
        (action,) = [x for x in menu_button.menu().actions() if x.text().startswith(text)]
        action.trigger()
        self.settle()

    def click_card(self, grid, place, modifier=NO_KEY):
        index = grid.model().index(*divmod(place, grid.model().columnCount()))
        grid.scrollTo(index)
        QTest.mouseClick(grid.viewport(), LEFT, modifier, grid.visualRect(index).center())
        self.settle()

    def open_tab(self, page):
        bar = self.window.tabs.tabBar()
        self.click(bar, bar.tabRect(self.window.tabs.indexOf(page)).center())

    def dialog(self):
        (dialog,) = [found for found in self.window.findChildren(QDialog) if found.isVisible()]
        return dialog

    def answer(self, text=None):
        """Accept the open dialog, after typing in its field."""
        dialog = self.dialog()
        if text is not None:
            field = dialog.findChild(QLineEdit)
            field.clear()
            QTest.keyClicks(field, text)
            if field.completer():
                field.completer().popup().hide()
        self.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))

    def lines(self, grid):
        return [grid.card(key).lines[0] for key in grid.keys]

    @property
    def news(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""
