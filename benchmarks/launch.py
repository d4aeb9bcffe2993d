"""Opens the window and exits once it is painted."""

from PySide6.QtWidgets import QApplication

from tests.driver import Driver

application = QApplication([])
user = Driver()
user.settle()
