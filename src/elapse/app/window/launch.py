"""Starting the window."""

import os
import sys
from argparse import Namespace

from elapse.app import system_libraries
from elapse.engine.errors import ElapseError


def open_window(options: Namespace) -> bool:
    # Qt aborts the process, with no usable message, if it lacks a library or a display.
    if sys.platform == "linux" and os.environ.get("QT_QPA_PLATFORM", "xcb").startswith(
        ("xcb", "wayland")
    ):
        if advice := system_libraries.advice():
            raise ElapseError(advice)
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise ElapseError(
                "There is no display to open the window on. See `elapse --help` for the commands."
            )
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from elapse.app.window.main_window import MainWindow

    application = QApplication(["elapse"])
    window = MainWindow()
    window.show()
    QTimer.singleShot(0, window.warm_up)
    window.importer.open_paths(options.paths)
    return application.exec() == 0
