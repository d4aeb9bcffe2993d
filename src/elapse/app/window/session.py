"""What the window is working on: the open case, and photos that are not in it yet."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from elapse.app.window.workers import Jobs, Lane
from elapse.engine.cases import browsing
from elapse.engine.cases.case import READ_ONLY_NOTICE, Case, default_examiner
from elapse.engine.cases.organising import people
from elapse.engine.cases.organising.purging import finish_erasing
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.matching.recognisers.add_ons import recogniser
from elapse.engine.photos.files import PhotoFile
from elapse.engine.progress import Progress

T = TypeVar("T")
RECENT_CASES = 8
_WATCH_MILLISECONDS = 2000
NO_CASE = browsing.Overview([], 0, 0, [], [], 0, "")


class Session(QObject):
    case_opened = Signal()
    """Also when the case is closed."""
    case_changed = Signal()
    purged = Signal()
    recogniser_changed = Signal()
    loose_changed = Signal()
    laid_out = Signal(object)
    told = Signal(str, object, bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Elapse", "Elapse"
        )
        self.jobs = Jobs(self)
        self.queries, self.frames, self.thumbnails = (
            Lane(name, self) for name in ("queries", "frames", "thumbnails")
        )
        self.lanes = (self.jobs, self.queries, self.frames, self.thumbnails)
        for lane in self.lanes:
            lane.failed.connect(self.complain)
        self.case: Case | None = None
        self.contents = NO_CASE
        self.recogniser = ""
        """The name of an add-on, or empty for AIM."""
        self.loose: list[PhotoFile] = []
        self.undoable: list[people.Change] = []
        self.redoable: list[people.Change] = []
        self._gallery: Gallery | None = None
        # The command line may be writing to the same case.
        self._watch = QTimer(self, interval=_WATCH_MILLISECONDS)
        self._watch.timeout.connect(self._look_for_changes)
        self._watch.start()

    @property
    def idle(self) -> bool:
        return all(lane.idle for lane in self.lanes)

    @property
    def editable(self) -> bool:
        return bool(self.case and not self.case.read_only)

    @property
    def examiner(self) -> str:
        return str(self.settings.value("examiner") or default_examiner())

    @property
    def recent_cases(self) -> list[str]:
        return [str(path) for path in self.settings.value("recent", [], list)]  # type: ignore[attr-defined]

    def set_examiner(self, name: str) -> None:
        self.settings.setValue("examiner", name)
        if self.case:
            self.case.examiner = self.examiner
        self.case_changed.emit()

    def set_recogniser(self, name: str) -> None:
        self.recogniser, self._gallery = name, None
        self.recogniser_changed.emit()

    def tell(self, message: str, details: Sequence[str] = (), problem: bool = False) -> None:
        self.told.emit(message, details, problem)

    def complain(self, message: str) -> None:
        self.tell(message, problem=True)

    def lay_out(self, files: Sequence[PhotoFile]) -> None:
        """Show photos at the side, without putting them in a case."""
        self.loose = list(dict.fromkeys([*files, *self.loose]))
        self.loose_changed.emit()
        self.laid_out.emit(files[0])

    def put_away(self, files: Sequence[PhotoFile]) -> None:
        gone = set(files)
        self.loose = [file for file in self.loose if file not in gone]
        self.loose_changed.emit()

    def open_case(
        self, folder: Path, create: bool = False, then: Callable[[], object] = lambda: None
    ) -> None:
        examiner = self.examiner

        def work(progress: Progress) -> tuple[Case, browsing.Overview]:
            case = Case(folder, create, examiner)
            finish_erasing(case)
            return case, browsing.overview(case)

        def opened(result: tuple[Case, browsing.Overview]) -> None:
            case = result[0]
            recent = dict.fromkeys([str(case.folder), *self.recent_cases])
            self.settings.setValue("recent", list(recent)[:RECENT_CASES])
            self._switch(*result)
            if case.read_only:
                self.complain(READ_ONLY_NOTICE)
            # Loading now encodes faces again after a model update, and makes the first search quick.
            self.jobs.start(
                "Loading the gallery",
                lambda progress: self.gallery(case, progress).ranker,
                lambda _: None,
            )
            then()

        self.jobs.start("Opening the case", work, opened)

    def close_case(self) -> None:
        self._switch(None, NO_CASE)

    def gallery(self, case: Case, progress: Progress) -> Gallery:
        """For work in `jobs` only."""
        gallery, name = self._gallery, self.recogniser
        if not (gallery and gallery.case is case and gallery.is_current()):
            # A million faces must not be held twice.
            gallery = self._gallery = None
            gallery = Gallery(case, progress, recogniser(name))
            self._gallery = gallery if name == self.recogniser else None
        return gallery

    def query(self, key: str, work: Callable[[Case], T], done: Callable[[T], object]) -> None:
        """Read from the open case. Only the latest answer for a key arrives, and only for that case."""
        if case := self.case:
            self.queries.replace(
                key, lambda: work(case), lambda result: case is self.case and done(result)
            )

    def write(
        self, work: Callable[[Case], T], done: Callable[[T], object] = lambda _: None
    ) -> None:
        def written(result: T) -> None:
            if case is self.case:
                done(result)
                self.refresh()

        if case := self.case:
            self.queries.submit(lambda: work(case), written)

    def edit(self, work: Callable[[Case], people.Change]) -> None:
        def edited(change: people.Change) -> None:
            if change.after:
                self.undoable.append(change)
                self.redoable.clear()

        self.write(work, edited)

    def undo(self) -> None:
        self._reverse(self.undoable, self.redoable)

    def redo(self) -> None:
        self._reverse(self.redoable, self.undoable)

    def after_purge(self) -> None:
        """Undo must not bring back what was purged."""
        self._forget()
        self.purged.emit()
        self.refresh()

    def refresh(self) -> None:
        self.query("contents", browsing.overview, self._show_contents)

    def close(self) -> None:
        self._watch.stop()
        for lane in self.lanes:
            lane.close()

    def _reverse(self, source: list[people.Change], target: list[people.Change]) -> None:
        if source:
            change = source.pop()
            self.write(lambda case: people.undo(case, change), target.append)

    def _forget(self) -> None:
        self._gallery = None
        self.undoable.clear()
        self.redoable.clear()

    def _switch(self, case: Case | None, contents: browsing.Overview) -> None:
        self.case, self.contents = case, contents
        self._forget()
        self.case_opened.emit()
        self.case_changed.emit()

    def _show_contents(self, contents: browsing.Overview) -> None:
        self.contents = contents
        self.case_changed.emit()

    def _look_for_changes(self) -> None:
        def compare(revision: int) -> None:
            if revision != self.contents.audit_entries:
                self.refresh()

        if (case := self.case) and self.queries.idle:
            self.queries.submit(lambda: browsing.revision(case), compare, "watch", lambda _: None)
