"""The details of the person and the photo that a gallery face belongs to."""

from PySide6.QtWidgets import QScrollArea

from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import (
    STRETCH,
    button,
    column,
    form,
    holder,
    label,
    line_edit,
    notes_edit,
    word_choice,
)
from elapse.engine.cases.browsing import StoredFace
from elapse.engine.cases.organising import people
from elapse.engine.cases.statuses import STATUSES

_DATE_HINT = "Such as 2009-04-03 or c. 2009"


class PersonPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFixedWidth(280)
        self._session = session
        self._face: StoredFace | None = None
        self.name, self.born, self.taken = (
            line_edit("Name"),
            line_edit("Born", _DATE_HINT),
            line_edit("Taken", _DATE_HINT),
        )
        self.status = word_choice("Status", "Unknown", STATUSES)
        self.notes, self.photo_notes = (
            notes_edit("Notes on the person"),
            notes_edit("Notes on the photo"),
        )
        self._warnings, self._source = label(role="warning"), label(role="muted")
        self.save = button("Save details", self._save, "primary")
        self.claim = button("Give it to this face", self._claim)
        for field in (self.name, self.born, self.taken):
            field.returnPressed.connect(self.save.click)
        person = form(("Name", self.name), ("Born", self.born), ("Status", self.status))
        photo = form(("Taken", self.taken))
        parts = (
            label("Person", "heading"),
            person,
            self.notes,
            label("Photo", "heading"),
            photo,
            self.photo_notes,
        )
        self.setWidget(
            holder(column(*parts, self.save, self._warnings, self.claim, self._source, STRETCH))
        )
        self.show_face(None)

    def show_face(self, face: StoredFace | None) -> None:
        """What the user is typing survives a refresh that leaves this face's details as they were."""
        unchanged = (
            face
            and self._face
            and face.id == self._face.id
            and _details(face) == _details(self._face)
        )
        self._face = face
        self.setEnabled(bool(face))
        self.save.setEnabled(self._session.editable)
        self.claim.setVisible(bool(face and face.claimed_name and self._session.editable))
        if not unchanged:
            name, born, status, notes, taken, photo_notes = _details(face) if face else ("",) * 6
            for field, text in ((self.name, name), (self.born, born), (self.taken, taken)):
                field.setText(text)
            self.status.setCurrentIndex(self.status.findData(status))
            self.notes.setPlainText(notes)
            self.photo_notes.setPlainText(photo_notes)
        self._warnings.setText("\n".join(face.questions + face.warnings) if face else "")
        self._source.setText(
            f"From {face.source}\nAdded {face.added[:10]}\nSHA-256 {face.sha256[:16]}…"
            if face
            else "Select a face to see its details."
        )

    def _claim(self) -> None:
        if face := self._face:
            self._session.edit(lambda case: people.move_faces(case, [face.id], face.claimed_name))

    def _save(self) -> None:
        if face := self._face:
            person = (
                self.name.text(),
                self.born.text(),
                self.status.currentData(),
                self.notes.toPlainText(),
            )
            photo = self.taken.text(), self.photo_notes.toPlainText()
            if person != _details(face)[:4] and (person_id := face.person):
                self._session.edit(lambda case: people.edit_person(case, person_id, *person))
            if photo != _details(face)[4:]:
                self._session.edit(lambda case: people.edit_photo(case, face.photo, *photo))


def _details(face: StoredFace) -> tuple[str, ...]:
    return face.name or "", face.born, face.status, face.notes, face.taken, face.photo_notes
