"""The photos at the side: those just dropped, then the case's."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from elapse.app.window.focus import Focus, PhotoKey
from elapse.app.window.session import Session
from elapse.app.window.widgets.card_grid import BLANK, Card, CardGrid
from elapse.app.window.widgets.parts import button, column, label, row
from elapse.app.window.widgets.picture import Picture
from elapse.engine.cases import browsing
from elapse.engine.cases.case import Case
from elapse.engine.errors import ElapseError
from elapse.engine.matching.wording import counted
from elapse.engine.photos.files import PhotoFile


class PhotosPanel(QWidget):
    def __init__(self, session: Session, focus: Focus, add: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self._title, self.counts = label(role="heading"), label(role="muted")
        self.grid = CardGrid("Photos", session.thumbnails, 88, 1, batch=6)
        self.grid.chosen.connect(self._chosen)
        self.add = button("", add, "primary")
        self.clear = button("Clear", self._put_all_away)
        self.clear.setToolTip("Take the photos that are not in the case off this list.")
        buttons = row(self.add, self.clear)
        buttons.setStretch(0, 1)
        self.setLayout(column(self._title, self.counts, self.grid, buttons, margin=10))
        self.setMinimumWidth(244)
        session.case_changed.connect(self._list)
        session.loose_changed.connect(self._list)
        focus.record_changed.connect(self._follow_focus)
        self._list()

    def _list(self) -> None:
        session, contents = self._session, self._session.contents
        self._title.setText(session.case.name if session.case else "No case open")
        read_only = ", read-only" if session.case and session.case.read_only else ""
        people = counted(contents.people, "person", "people")
        counts = f"{counted(len(contents.photos), 'photo')}, {people}{read_only}"
        self.counts.setText(counts if session.case else "Searching needs a case.")
        self.grid.show_cards([*session.loose, *contents.photos], partial(_cards, session.case))
        self.add.setText(f"Add {len(session.loose):,} to case…")
        self.add.setVisible(bool(session.loose))
        self.clear.setVisible(bool(session.loose))

    def _follow_focus(self) -> None:
        if self.grid.selected() != [self._focus.key]:
            self.grid.select([self._focus.key])

    def _chosen(self) -> None:
        for key in self.grid.selected():
            self._focus.show(key)

    def _put_all_away(self) -> None:
        if isinstance(self._focus.key, PhotoFile):
            self._focus.show(None)
        self._session.put_away(self._session.loose)


def _cards(case: Case | None, keys: Sequence[PhotoKey]) -> list[Card]:
    faces = (
        browsing.faces_in_photos(case, [key for key in keys if isinstance(key, int)])
        if case
        else []
    )
    stored: dict[PhotoKey, Card] = {}
    enrolled = {face.photo for face in faces if face.person}
    for face in reversed(faces):
        badge = (
            "Probe"
            if face.photo not in enrolled
            else f"{face.faces_found} faces" * (face.faces_found > 1)
        )
        stored[face.photo] = Card(
            QImage.fromData(face.thumbnail), [Path(face.photo_name).stem], badge
        )
    return [
        _loose_card(key) if isinstance(key, PhotoFile) else stored.get(key, BLANK) for key in keys
    ]


def _loose_card(file: PhotoFile) -> Card:
    from elapse.engine.photos.decoding import decode, read_photo

    try:
        preview = Picture.of(decode(read_photo(file), 128).pixels).levels[-1]
    except ElapseError:
        return Card(QImage(), [file.stem], "Unreadable")
    return Card(preview, [file.stem], "Not in case")
