"""Choosing, adding and calibrating recognisers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from elapse.app.window.dialogs import simple
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import STRETCH, button, choice, column, label, menu_button, row
from elapse.engine.matching.recognisers import add_ons
from elapse.engine.matching.recognisers.sources import HUB, add_recogniser
from elapse.engine.progress import Progress

ABOUT = (
    "Searches and accuracy use the recogniser chosen here. An add-on shows no error rates until it is "
    "calibrated on a folder of labelled photos. Downloading one is the only time that Elapse uses "
    "the network."
)


class RecognisersPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chosen = choice("Recogniser", [])
        self.chosen.activated.connect(lambda: session.set_recogniser(self.chosen.currentData()))
        downloads = {
            f"Download {found.title} ({found.licence})": partial(self.add, name)
            for name, found in HUB.items()
        }
        adding = menu_button("Add", {"From an ONNX file…": self._ask_file, **downloads})
        self._calibrate, self._remove = (
            button("Calibrate…", self._ask_folder),
            button("Remove", self._drop),
        )
        tools = row(adding, self._calibrate, self._remove, STRETCH)
        self.setLayout(column(label(ABOUT, "muted"), self.chosen, tools))
        session.recogniser_changed.connect(self._list)
        self._list()

    def add(self, source: str) -> None:
        self._change("Adding the recogniser", lambda _: add_recogniser(source).name)

    def calibrate(self, folder: Path) -> None:
        name = self._session.recogniser

        def work(progress: Progress) -> str:
            from elapse.engine.evaluation.add_on_calibration import calibrate_add_on

            calibrate_add_on(name, folder, progress)
            return name

        self._change("Calibrating", work)

    def _change(self, title: str, work: Callable[[Progress], str]) -> None:
        self._session.jobs.start(title, work, self._session.set_recogniser)

    def _drop(self) -> None:
        name = self._session.recogniser

        def work(progress: Progress) -> str:
            add_ons.remove(name)
            return ""

        self._change("Removing the recogniser", work)

    def _list(self) -> None:
        self.chosen.clear()
        self.chosen.addItem("AIM, built in", "")
        for found in add_ons.add_ons():
            self.chosen.addItem(f"{found.name}, {found.state}", found.name)
        self.chosen.setCurrentIndex(self.chosen.findData(self._session.recogniser))
        for control in (self._calibrate, self._remove):
            control.setEnabled(bool(self._session.recogniser))

    def _ask_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Choose a recogniser", "", "ONNX (*.onnx)")
        if name:
            self.add(name)

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of labelled photos"):
            self.calibrate(Path(folder))


def show_recognisers(parent: QWidget, session: Session) -> None:
    simple.ask(parent, "Recognisers", "", lambda: None, RecognisersPanel(session))
