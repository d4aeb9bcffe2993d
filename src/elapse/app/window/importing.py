"""Getting photos into the window, and from there into the case."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from elapse.app.window.dialogs import simple
from elapse.app.window.dialogs.video import pick_stills
from elapse.app.window.dialogs.who import ask_who
from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.engine.cases.case import is_case
from elapse.engine.cases.importing.entries import Entry, folder_names
from elapse.engine.cases.importing.lists import LIST_SUFFIXES, read_list
from elapse.engine.cases.organising import people
from elapse.engine.cases.searching import searches
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.photos.files import CASE_DATABASE, VIDEO_SUFFIXES, PhotoFile, photo_files
from elapse.engine.progress import Progress, unwatched

if TYPE_CHECKING:
    from elapse.engine.cases.importing.enrolment import Enrolment


class Importer:
    def __init__(self, window: QWidget, session: Session, focus: Focus) -> None:
        self._window, self._session, self._focus = window, session, focus
        self._folders: list[Path] = []

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Cases, lists, videos, photos and folders, as dropped or named on the command line."""
        photos = []
        for path in paths:
            if is_case(path) or path.name == CASE_DATABASE:
                self._session.open_case(path if path.is_dir() else path.parent)
            elif path.suffix.lower() in LIST_SUFFIXES:
                self.add_list(path)
            elif path.suffix.lower() in VIDEO_SUFFIXES:
                pick_stills(self._window, self._session, path)
            else:
                photos.append(path)
        if photos:
            self._folders = [path for path in photos if path.is_dir()] + self._folders
            self._session.queries.submit(lambda: photo_files(photos), self._session.lay_out)

    def receive(self, data: QMimeData) -> None:
        """Whatever was dropped or pasted."""
        if paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
            self.open_paths(paths)
        elif data.hasImage():
            image = QImage(data.imageData())
            self._session.queries.submit(lambda: [_pasted(image)], self._session.lay_out)
        else:
            self._session.complain("That is not a picture, or a file on this computer.")

    def new_case(self, then: Callable[[], object] = lambda: None) -> None:
        options = QFileDialog.Option.DontConfirmOverwrite
        folder, _ = QFileDialog.getSaveFileName(
            self._window, "Name a folder for the new case", "New case", options=options
        )
        if folder:
            self._session.open_case(Path(folder), create=True, then=then)

    def add_loose(self) -> None:
        files, folders = list(self._session.loose), list(self._folders)
        ask = partial(self._ask_who, files)
        self._with_case(
            lambda: self._session.queries.submit(lambda: folder_names(files, folders), ask)
        )

    def add_list(self, path: Path) -> None:
        self._with_case(lambda: self._enrol(lambda: read_list(path)))

    def name_face(self) -> None:
        self._with_case(self._ask_name)

    def _with_case(self, then: Callable[[], object]) -> None:
        if self._session.case:
            then()
        else:
            self.new_case(then)

    def _ask_who(self, files: list[PhotoFile], by_folder: list[str]) -> None:
        def add(names: Sequence[str]) -> None:
            self._enrol(lambda: [*map(Entry, files, names)])

        ask_who(self._window, by_folder, self._session.contents.names, add)

    def _ask_name(self) -> None:
        analysis, record, number = self._focus.analysis, self._focus.record, self._focus.number

        def named(name: str) -> None:
            if record and record.person:
                self._session.edit(lambda case: people.move_faces(case, [record.id], name))
            elif analysis:
                self._enrol(
                    lambda: [Entry(analysis.file, name, record.number if record else number)]
                )

        prompt = "Who is this? Choose someone in the case, or type a new name."
        if not (record and record.person):
            prompt += " Leave it empty to add the face unnamed."
        simple.ask_name(
            self._window,
            "Name this face",
            prompt,
            named,
            self._session.contents.names,
            record.claimed_name if record else "",
        )

    def _enrol(self, entries: Callable[[], list[Entry]]) -> None:
        session, case = self._session, self._session.case
        if not case:
            return

        def work(progress: Progress) -> tuple[list[Entry], "Enrolment", int]:
            from elapse.engine.cases.importing.enrolment import enrol

            result = enrol(case, listed := entries(), progress)
            # Saved searches are AIM's, so the window's gallery serves them only if it is too.
            load = Gallery if session.recogniser else partial(session.gallery, progress=unwatched)
            return listed, result, len(searches.rerun_saved(case, load)) if result.added else 0

        session.jobs.start("Adding photos", work, lambda outcome: self._enrolled(*outcome))

    def _enrolled(self, entries: list[Entry], result: "Enrolment", flagged: int) -> None:
        handled = {added.photo for added in result.added} | {
            skip.photo for skip in result.skipped if not skip.failed
        }
        self._session.put_away([entry.file for entry in entries if entry.file.label in handled])
        self._session.refresh()
        news = [f"Faces added: {len(result.added):,}."]
        news += [f"Photos skipped: {len(result.skipped):,}."] * bool(result.skipped)
        news += ["Cancelled: add the same photos again to resume."] * result.cancelled
        news += [
            f"Names to place: {len(result.questions):,}. In the gallery, show “Name not "
            "placed” and pick the face."
        ] * bool(result.questions)
        news += [f"New credible candidates in saved searches: {flagged:,}."] * bool(flagged)
        details = [f"{skipped.photo}: {skipped.reason}" for skipped in result.skipped]
        details += [f"{asked.photo}: which face is {asked.person}?" for asked in result.questions]
        if len(result.skipped) == 1:
            news.append(f"{Path(result.skipped[0].photo).name}: {result.skipped[0].reason}")
        self._session.tell(
            " ".join(news),
            details,
            bool(flagged) or any(skipped.failed for skipped in result.skipped),
        )


def _pasted(image: QImage) -> PhotoFile:
    file = QBuffer()
    image.save(file, "PNG")  # type: ignore[call-overload]
    return PhotoFile(
        Path(f"Pasted {datetime.now():%Y-%m-%d %H.%M.%S}.png"),
        bytes(file.data().data()),
        "the clipboard",
    )
