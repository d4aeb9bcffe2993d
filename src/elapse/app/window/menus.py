"""The menus, their shortcuts and the toolbar."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from elapse.app.window.dialogs import simple
from elapse.app.window.dialogs.guide import show_guide
from elapse.app.window.dialogs.recognisers import show_recognisers
from elapse.app.window.theme import THEMES
from elapse.app.window.widgets.parts import label
from elapse.engine.cases.importing.lists import LIST_SUFFIXES
from elapse.engine.cases.verifying import Verification, verify
from elapse.engine.photos.files import VIDEO_SUFFIXES
from elapse.engine.progress import Progress

if TYPE_CHECKING:
    from elapse.app.window.main_window import MainWindow

KEY = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._session = window, window.session
        session, importer, bar = window.session, window.importer, window.menuBar()

        menu = bar.addMenu("&File")
        self.open_photos = _add(
            menu, "&Open photos…", partial(self._open_files, "Open photos", ()), KEY.Open
        )
        _add(menu, "Open a &folder of photos…", self._open_folder)
        _add(
            menu,
            "Pick stills from a &video…",
            partial(self._open_files, "Open a video", VIDEO_SUFFIXES),
        )
        _add(
            menu,
            "Import a &list…",
            partial(self._open_files, "Import a list of photos", LIST_SUFFIXES),
            "Ctrl+L",
        )
        menu.addSeparator()
        self.new_case = _add(menu, "&New case…", importer.new_case, KEY.New)
        self.open_case = _add(menu, "Open &case…", self._open_case, "Ctrl+Shift+O")
        self.recent = menu.addMenu("&Recent cases")
        self._close = _add(menu, "Clos&e case", session.close_case, KEY.Close)
        menu.addSeparator()
        _add(menu, "&Quit", window.close, "Ctrl+Q")

        menu = bar.addMenu("&Edit")
        self.undo, self.redo = (
            _add(menu, "", session.undo, KEY.Undo),
            _add(menu, "", session.redo, KEY.Redo),
        )
        self.paste = _add(
            menu,
            "&Paste a picture",
            lambda: importer.receive(QGuiApplication.clipboard().mimeData()),
            KEY.Paste,
        )

        menu = bar.addMenu("&Case")
        self._add_photos = _add(menu, "&Add to case…", importer.add_loose, "Ctrl+D")
        search = _add(menu, "&Search gallery", window.search, KEY.Find)
        menu.addSeparator()
        self.report = _add(menu, "&Report…", partial(self._report, "pdf"), KEY.Print)
        self.table = _add(menu, "Report as &CSV…", partial(self._report, "csv"))
        self.verify = _add(menu, "&Verify", self._verify)
        _add(menu, "&Examiner…", self._ask_examiner)
        _add(menu, "Reco&gnisers…", partial(show_recognisers, window, session))

        menu = bar.addMenu("&View")
        for index in range(window.tabs.count()):
            _add(
                menu,
                window.tabs.tabText(index),
                partial(window.tabs.setCurrentIndex, index),
                f"Ctrl+{index + 1}",
            )
        menu.addSeparator()
        themes = QActionGroup(window)
        for name in THEMES:
            action = themes.addAction(_add(menu, f"{name} theme", partial(window.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == window.theme)

        menu = bar.addMenu("&Help")
        self.guide = _add(menu, "&Guide", partial(show_guide, window), KEY.HelpContents)
        _add(menu, "&About Elapse", self._about)

        tools = window.addToolBar("Tools")
        tools.setObjectName("tools")
        tools.setMovable(False)
        for group in (
            (self.open_photos,),
            (self.new_case, self.open_case),
            (self._add_photos, search, self.report),
        ):
            if tools.actions():
                tools.addSeparator()
            tools.addActions(group)
        session.case_opened.connect(self._list_recent)
        session.case_changed.connect(self._enable)
        session.loose_changed.connect(self._enable)
        self._list_recent()
        self._enable()

    def _enable(self) -> None:
        session = self._session
        for action in (self._close, self.report, self.table, self.verify):
            action.setEnabled(bool(session.case))
        self._add_photos.setEnabled(bool(session.loose))
        for action, verb, changes in (
            (self.undo, "&Undo", session.undoable),
            (self.redo, "&Redo", session.redoable),
        ):
            action.setEnabled(bool(changes))
            action.setText(f"{verb} {changes[-1].action}" if changes else verb)

    def _list_recent(self) -> None:
        self.recent.clear()
        for folder in map(Path, self._session.recent_cases):
            _add(
                self.recent,
                folder.name.replace("&", "&&"),
                partial(self._session.open_case, folder),
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _open_files(self, title: str, suffixes: tuple[str, ...]) -> None:
        kinds = f"({' '.join(f'*{suffix}' for suffix in suffixes)})" if suffixes else ""
        names, _ = QFileDialog.getOpenFileNames(self._window, title, "", kinds)
        self._window.importer.open_paths([*map(Path, names)])

    def _open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of photos"):
            self._window.importer.open_paths([Path(folder)])

    def _open_case(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a case's folder"):
            self._session.open_case(Path(folder))

    def _report(self, kind: str) -> None:
        session, case = self._session, self._session.case
        path = case and simple.ask_save_path(
            self._window,
            "Save the report",
            f"{case.name} report.{kind}",
            f"{kind.upper()} (*.{kind})",
        )
        if not (case and path):
            return

        def work(progress: Progress) -> None:
            from elapse.app.reporting import write_report

            write_report(case, path, progress=progress)

        session.jobs.start("Writing the report", work, lambda _: session.tell(f"Wrote {path}"))

    def _verify(self) -> None:
        def show(result: Verification) -> None:
            self._session.tell(result.summary, result.problems, bool(result.problems))

        if case := self._session.case:
            self._session.jobs.start("Verifying", partial(verify, case), show)

    def _ask_examiner(self) -> None:
        prompt = "Searches, changes and decisions are recorded under this name."
        simple.ask_name(
            self._window,
            "Examiner",
            prompt,
            self._session.set_examiner,
            text=self._session.examiner,
        )

    def _about(self) -> None:
        about = (
            "Face search across age and pose, offline. Its models were trained on photos "
            "licensed for research; see the model card before other use."
        )
        simple.ask(
            self._window,
            "About Elapse",
            "",
            lambda: None,
            label(f"Elapse {version('elapse')}", "title"),
            label(about),
        )


def _add(
    menu: QMenu,
    text: str,
    triggered: Callable[[], object],
    keys: QKeySequence.StandardKey | str = "",
) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: triggered())
    return action
