"""The case's people: browse, filter and organise."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from elapse.app.window.dialogs.simple import ask, ask_name
from elapse.app.window.panels.person import PersonPanel
from elapse.app.window.session import Session
from elapse.app.window.widgets.card_grid import BLANK, Card, CardGrid
from elapse.app.window.widgets.parts import (
    STRETCH,
    button,
    choice,
    column,
    label,
    line_edit,
    row,
    word_choice,
)
from elapse.engine.cases import browsing
from elapse.engine.cases.browsing import REMOVED, UNANSWERED, StoredFace
from elapse.engine.cases.case import Case
from elapse.engine.cases.organising import people, purging
from elapse.engine.cases.organising.suggestions import suggest_groups
from elapse.engine.cases.statuses import STATUSES
from elapse.engine.matching import wording


class GalleryPage(QWidget):
    open_face = Signal(int, int)
    """A photo's id and a face number."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.filter = line_edit("Filter", "Filter by name, file or notes")
        self.filter.setClearButtonEnabled(True)
        self.status = word_choice("Show", "Everyone", (*STATUSES, UNANSWERED, REMOVED))
        self.groups = choice("Suggested groups", [])
        self.groups.hide()
        self.suggest = button("Suggest groups", self._suggest)
        self.grid = CardGrid("Gallery", session.thumbnails, 104, 2, width=130)
        self.grid.setSelectionMode(CardGrid.SelectionMode.ExtendedSelection)
        self.details, self._count = PersonPanel(session), label(role="muted")
        self.name = button("Name or move…", self._name)
        self.merge = button("Merge…", partial(self._with_faces, self._merge))
        self.split = button(
            "Split off",
            lambda: session.edit(partial(people.split_faces, faces=self.grid.selected())),
        )
        self.delete = button("Delete", self._delete)
        self.purge = button("Purge…", partial(self._with_faces, self._purge))
        QShortcut(QKeySequence.StandardKey.Delete, self.grid, self.delete.click).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        tools = row(self.name, self.merge, self.split, self.delete, STRETCH, self.purge)
        browser = column(
            row(self.filter, self.status, self.groups, self.suggest), self.grid, self._count, tools
        )
        self.setLayout(row(browser, self.details, margin=10))
        for filtered in (self.filter.textChanged, self.status.currentIndexChanged):
            filtered.connect(lambda: self.groups.setCurrentIndex(0))
        for changed in (
            self.filter.textChanged,
            self.status.currentIndexChanged,
            self.groups.activated,
            session.case_changed,
        ):
            changed.connect(self._list)
        self.grid.chosen.connect(self._describe)
        self.grid.opened.connect(
            lambda _: self._with_faces(
                lambda faces: self.open_face.emit(faces[0].photo, faces[0].number)
            )
        )
        for forgotten in (session.case_opened, session.purged):
            forgotten.connect(self._reset)

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _reset(self) -> None:
        self._show_groups([])
        self.grid.show_cards((), lambda keys: ())
        self._describe()

    def _list(self) -> None:
        if not self.isVisible():
            return
        text, status, group = (
            self.filter.text(),
            self.status.currentData(),
            self.groups.currentData(),
        )
        self.suggest.setEnabled(bool(self._session.case))
        self.delete.setText("Restore" if status == REMOVED else "Delete")
        if not self._session.case:
            self._count.setText(
                "Open or create a case, and add photos to it, to build its gallery."
            )
            self._describe()
        self._session.query(
            "gallery",
            lambda case: (case, group or browsing.find_faces(case, text, status)),
            self._listed,
        )

    def _listed(self, found: tuple[Case, list[int]]) -> None:
        case, faces = found
        self.grid.show_cards(faces, partial(_cards, case))
        suggestion = f"These may be one person; merge only those that are. {wording.RELATIVES}"
        self._count.setText(
            suggestion
            if self.groups.currentData()
            else f"{len(faces):,} of the case's {self._session.contents.faces:,} faces"
        )
        self._describe()

    def _describe(self) -> None:
        faces = self.grid.selected()
        for control in (self.name, self.split, self.delete, self.purge):
            control.setEnabled(bool(faces) and self._session.editable)
        self.merge.setEnabled(len(faces) > 1 and self._session.editable)
        self._session.query(
            "details",
            lambda case: browsing.stored_faces(case, faces[:1]),
            lambda found: self.details.show_face(next(iter(found.values()), None)),
        )
        if not faces:
            self.details.show_face(None)

    def _with_faces(self, use: Callable[[list[StoredFace]], object]) -> None:
        faces = self.grid.selected()
        self._session.query(
            "selection",
            lambda case: [*browsing.stored_faces(case, faces).values()],
            lambda found: found and use(found),
        )

    def _name(self) -> None:
        faces, session = self.grid.selected(), self._session
        prompt = "Who do the selected faces show? Choose someone in the case, or type a new name."
        ask_name(
            self,
            "Name or move",
            prompt,
            lambda name: session.edit(lambda case: people.move_faces(case, faces, name)),
            session.contents.names,
        )

    def _merge(self, faces: list[StoredFace]) -> None:
        names = {
            face.person: face.name or ""
            for face in sorted(faces, key=lambda face: not face.named)
            if face.person
        }
        if len(names) < 2:
            self._session.tell("Those faces are already one person.")
            return
        kept = choice("Name to keep", [(name, person) for person, name in names.items()])
        prompt = label(
            f"Make these {len(names)} people one person, with all of their faces, under this name:"
        )
        ask(
            self,
            "Merge",
            "Merge",
            lambda: self._session.edit(
                partial(people.merge_people, people=list(names), into=kept.currentData())
            ),
            prompt,
            kept,
        )

    def _delete(self) -> None:
        self._session.edit(
            partial(
                people.set_removed,
                faces=self.grid.selected(),
                removed=self.status.currentData() != REMOVED,
            )
        )

    def _purge(self, faces: list[StoredFace]) -> None:
        session, case, person = self._session, self._session.case, faces[0].person
        if not (case and person) or any(face.person != person for face in faces):
            session.complain("Purge one person at a time.")
            return
        warning = label(
            f"Erase {faces[0].name} from this case for good? Their name, photos, crops, encodings and "
            "the decisions about them are removed from the disk. This cannot be undone."
        )
        purge = partial(
            session.jobs.start,
            "Purging",
            lambda _: purging.purge_person(case, person),
            self._purged,
        )
        ask(self, "Purge", "Purge", purge, warning, grave=True)

    def _purged(self, purge: purging.Purge) -> None:
        self._session.after_purge()
        details = [
            f"Kept, because others in the case are in it: {name}" for name in purge.shared_photos
        ]
        details += [
            f"Search {number} named them a lead. Its probe stays until you erase that search."
            for number in purge.searches_with_leads
        ]
        kept = f" {len(purge.shared_photos)} shared with other people stayed." * bool(
            purge.shared_photos
        )
        self._session.tell(f"Purged. Photos erased: {purge.photos_erased}.{kept}", details)

    def _suggest(self) -> None:
        session = self._session

        def suggested(groups: list[list[int]]) -> None:
            if case is session.case:
                self._show_groups(groups)
                self._list()
                session.tell(
                    f"Groups that may be one person: {len(groups):,}. Nothing has been changed."
                )

        if case := session.case:
            session.jobs.start(
                "Looking for groups",
                lambda progress: suggest_groups(session.gallery(case, progress), progress),
                suggested,
            )

    def _show_groups(self, groups: list[list[int]]) -> None:
        self.groups.clear()
        self.groups.addItem("No group", None)
        for number, faces in enumerate(groups[:1000], 1):
            self.groups.addItem(f"Group {number}: {len(faces)} faces", faces)
        self.groups.setCurrentIndex(1 if groups else 0)
        self.groups.setVisible(bool(groups))


def _cards(case: Case, faces: Sequence[int]) -> list[Card]:
    stored = browsing.stored_faces(case, faces)
    return [_card(stored[face]) if face in stored else BLANK for face in faces]


def _card(face: StoredFace) -> Card:
    about = ", ".join(filter(None, (face.age_text, face.status if face.named else "unnamed")))
    return Card(
        QImage.fromData(face.thumbnail),
        [face.name or "", about],
        f"{face.claimed_name}?" if face.claimed_name else "",
    )
