"""The photo and the face that the user is looking at."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Signal

from elapse.app.window.session import Session
from elapse.app.window.widgets.picture import Picture
from elapse.engine.cases import browsing
from elapse.engine.cases.case import Case
from elapse.engine.cases.storing import all_corrections
from elapse.engine.faces.face import Analysis
from elapse.engine.photos.corrections import Correction
from elapse.engine.photos.files import PhotoFile

if TYPE_CHECKING:
    from elapse.engine.synthesis.subject import Subject

PhotoKey = PhotoFile | int
"""A photo outside the case, or the id of one inside it."""
# Photos are shown at up to twice this many pixels a side.
SHOWN_SIDE = 2048
NO_PHOTO = "Choose a photo at the left, or drop one here."


@dataclass(frozen=True)
class _Opened:
    analysis: Analysis
    picture: Picture | None
    subjects: list["Subject"]


class Focus(QObject):
    photo_changed = Signal()
    face_changed = Signal()
    record_changed = Signal()
    """The case's record of the photo's faces has been read."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.key: PhotoKey | None = None
        self.analysis: Analysis | None = None
        self.picture: Picture | None = None
        self.number = 1
        self.records: list[browsing.StoredFace | None] = []
        self.message = NO_PHOTO
        self._subjects: list[Subject] = []
        session.laid_out.connect(self.show)
        session.case_opened.connect(self._leave_case_photo)
        session.purged.connect(lambda: self.show(None))
        session.case_changed.connect(self._read_records)

    @property
    def subject(self) -> "Subject | None":
        return self._subjects[self.number - 1] if self._subjects else None

    @property
    def record(self) -> browsing.StoredFace | None:
        return self.records[self.number - 1] if self.records else None

    @property
    def corrections(self) -> tuple[Correction, ...]:
        return self.analysis.file.corrections if self.analysis else ()

    def correct(
        self, corrections: tuple[Correction, ...], latest: Correction | None = None
    ) -> None:
        """The case keeps them if it has the photo. Otherwise they go with the photo when it is added."""
        key, session = self.key, self._session
        if isinstance(key, PhotoFile):
            file = replace(key, corrections=corrections)
            session.loose = [file if other == key else other for other in session.loose]
            self.show(file, near=latest)
        elif key:

            def work(case: Case) -> None:
                from elapse.engine.cases.organising.correcting import correct_photo

                correct_photo(case, key, corrections)

            session.write(work, lambda _: self.show(key, near=latest) if self.key == key else None)

    def show(self, key: PhotoKey | None, number: int = 1, near: Correction | None = None) -> None:
        self.key, case = key, self._session.case
        self._clear("Looking for faces…" if key else NO_PHOTO)
        if not key:
            self._session.frames.abandon("photo")
            return
        self._session.frames.replace(
            "photo",
            lambda: _open(case, key),
            lambda opened: self._opened(opened, _number_at(opened.analysis, near) or number),
            self._clear,
        )

    def pick(self, number: int) -> None:
        if number != self.number:
            self.number = number
            self.face_changed.emit()
            self.record_changed.emit()

    def _clear(self, message: str) -> None:
        self.analysis, self.picture, self.message = None, None, message
        self._subjects, self.records = [], []
        self._announce()

    def _opened(self, opened: _Opened, number: int) -> None:
        self.analysis, self.picture = opened.analysis, opened.picture
        self._subjects = opened.subjects
        self.number = number if number <= len(self._subjects) else 1
        self.message = (
            f"{opened.analysis.file.path.name}: {opened.analysis.error}"
            if opened.analysis.error
            else ""
        )
        self._announce()
        self._read_records()

    def _announce(self) -> None:
        self.photo_changed.emit()
        self.face_changed.emit()
        self.record_changed.emit()

    def _leave_case_photo(self) -> None:
        self.records = []
        if not isinstance(self.key, PhotoFile):
            self.show(next(iter(self._session.contents.photos), None))
        self.record_changed.emit()

    def _read_records(self) -> None:
        def read(found: tuple[int | None, list[browsing.StoredFace | None]]) -> None:
            if analysis is self.analysis:
                photo, self.records = found
                if photo:
                    dropped, self.key = self.key, photo
                    if isinstance(dropped, PhotoFile):
                        self._session.put_away([dropped])
                self.record_changed.emit()

        if analysis := self.analysis:
            self._session.query("records", lambda case: browsing.stored_twins(case, analysis), read)


def _number_at(analysis: Analysis, correction: Correction | None) -> int | None:
    from elapse.engine.faces.correcting import nearest

    place = correction and nearest([face.mesh for face in analysis.faces], correction.middle)
    return place + 1 if isinstance(place, int) else None


def _open(case: Case | None, key: PhotoKey) -> _Opened:
    from elapse.engine.faces.analysis import analyse
    from elapse.engine.photos.decoding import decode
    from elapse.engine.synthesis.subject import Subject

    file = key if isinstance(key, PhotoFile) else browsing.original(cast(Case, case), key)
    (analysis,) = analyse([file], corrections=all_corrections(case) if case else None)
    if not analysis.content:
        return _Opened(analysis, None, [])
    photo = decode(analysis.content, SHOWN_SIDE)
    picture = Picture.of(photo.pixels, photo.shrink, "Made by Elapse" if analysis.synthetic else "")
    return _Opened(
        analysis,
        picture,
        [Subject.of(analysis, number + 1) for number in range(len(analysis.faces))],
    )
