"""The main window: it only arranges the panels and pages, and wires them to each other."""

import gc
from typing import cast

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QStackedWidget, QTabWidget

from elapse.app.window.focus import Focus
from elapse.app.window.importing import Importer
from elapse.app.window.menus import Menus
from elapse.app.window.pages.accuracy import AccuracyPage
from elapse.app.window.pages.age import AgePage
from elapse.app.window.pages.compare import ComparePage
from elapse.app.window.pages.gallery import GalleryPage
from elapse.app.window.pages.photo import PhotoPage
from elapse.app.window.pages.pose import PosePage
from elapse.app.window.pages.search import SearchPage
from elapse.app.window.pages.welcome import WelcomePage
from elapse.app.window.panels.face import FacePanel
from elapse.app.window.panels.photos import PhotosPanel
from elapse.app.window.preloading import preload_torch
from elapse.app.window.session import Session
from elapse.app.window.theme import THEMES, apply_theme
from elapse.app.window.widgets.banner import Banner
from elapse.app.window.widgets.job_status import JobStatus
from elapse.app.window.widgets.parts import column, holder, label, row
from elapse.engine.cases.searching.results import Candidate, Probe, Search
from elapse.resources import FOLDER


class MainWindow(QMainWindow):
    fell_back = Signal(str)
    """The GPU ran out of memory."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session = Session(self)
        saved_theme = str(session.settings.value("theme"))
        self.set_theme(saved_theme if saved_theme in THEMES else "Dark")
        self.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
        self.focus = focus = Focus(session)
        self.importer = Importer(self, session, focus)

        self.photo, self.pose, self.age = (
            PhotoPage(session, focus),
            PosePage(session, focus),
            AgePage(session, focus),
        )
        self.searching, self.compare = SearchPage(session, focus), ComparePage(session)
        self.gallery, self.accuracy = GalleryPage(session), AccuracyPage(session)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        pages = {"Photo": self.photo, "Pose": self.pose, "Age": self.age, "Search": self.searching}
        self._face_pages = list(pages.values())
        for name, page in {
            **pages,
            "Compare": self.compare,
            "Gallery": self.gallery,
            "Accuracy": self.accuracy,
        }.items():
            self.tabs.addTab(page, name)
        self.photos = PhotosPanel(session, focus, self.importer.add_loose)
        self.face = FacePanel(session, focus, self.search, self.importer.name_face)
        self.menus = Menus(self)
        self.welcome = WelcomePage(
            self.windowIcon(), (self.menus.open_photos, self.menus.new_case, self.menus.open_case)
        )
        self.banner, self.job, self.device = (
            Banner(),
            JobStatus(session.jobs),
            label("Loading the models…", "muted", wrap=False),
        )
        self._arrange()

        self.fell_back.connect(session.complain)
        self.fell_back.connect(lambda: self.device.setText("Running on CPU"))
        session.told.connect(self.banner.tell)
        session.case_opened.connect(self.banner.hide)
        for changed in (session.case_changed, session.loose_changed):
            changed.connect(self._show_state)
        session.laid_out.connect(self._show_focus)
        self.photos.grid.chosen.connect(self._show_focus)
        self.tabs.currentChanged.connect(
            lambda: self.face.setVisible(self.tabs.currentWidget() in self._face_pages)
        )
        self.searching.examine.connect(self._examine)
        self.gallery.open_face.connect(focus.show)
        self.gallery.open_face.connect(self._show_focus)
        self._show_state()

    def warm_up(self) -> None:
        """Load the models while the user finds a photo."""

        def work() -> str:
            preload_torch()
            from elapse.engine.models import fallback_watchers, shipped_models

            fallback_watchers.append(self.fell_back.emit)
            models = shipped_models().warmed()
            # Otherwise each full collection walks all of torch's objects, and stalls the window.
            gc.freeze()
            return models.device.label

        self.session.frames.submit(
            work, lambda device: self.device.setText(f"Running on {device}"), "warm up"
        )

    def search(self) -> None:
        self.tabs.setCurrentWidget(self.searching)
        self.searching.search()

    def set_theme(self, name: str) -> None:
        self.theme = name
        self.session.settings.setValue("theme", name)
        apply_theme(cast(QApplication, QApplication.instance()), name)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            # Never the proposed action: a file manager would delete what it thinks was moved.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.importer.receive(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.settings.setValue("geometry", self.saveGeometry())
        self.session.settings.setValue("splitter", self._splitter.saveState())
        self.hide()
        self.session.close()

    def _arrange(self) -> None:
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self.photos)
        self._splitter.addWidget(holder(row(self.tabs, self.face)))
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([244, 1100])
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        self._stack.addWidget(self._splitter)
        layout = column(self.banner, self._stack)
        layout.setStretch(1, 1)
        self.setCentralWidget(holder(layout))
        self.statusBar().addWidget(self.job)
        self.statusBar().addPermanentWidget(self.device)
        self.resize(1360, 820)
        for name, restore in (
            ("geometry", self.restoreGeometry),
            ("splitter", self._splitter.restoreState),
        ):
            if isinstance(state := self.session.settings.value(name), QByteArray):
                restore(state)

    def _show_state(self) -> None:
        session = self.session
        self.setWindowTitle(f"{session.case.name} - Elapse" if session.case else "Elapse")
        self._stack.setCurrentIndex(bool(session.case or session.loose))
        if not session.case:
            self.welcome.offer(self.menus.recent.actions())

    def _show_focus(self) -> None:
        if self.tabs.currentWidget() not in self._face_pages:
            self.tabs.setCurrentWidget(self.photo)

    def _examine(self, search: Search, candidate: Candidate, probe: Probe) -> None:
        self.compare.examine(search, candidate, probe)
        self.tabs.setCurrentWidget(self.compare)
