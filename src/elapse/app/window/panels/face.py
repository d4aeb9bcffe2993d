"""The faces in the photo, and what is known about the picked one."""

from collections.abc import Callable

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.app.window.widgets.card_grid import Card, CardGrid
from elapse.app.window.widgets.facts import Facts
from elapse.app.window.widgets.parts import STRETCH, button, column, label


class FacePanel(QWidget):
    def __init__(
        self, session: Session, focus: Focus, search: Callable[[], None], name: Callable[[], None]
    ) -> None:
        super().__init__()
        self._focus = focus
        self.setFixedWidth(244)
        self.grid = CardGrid("Faces in the photo", session.thumbnails, 54, 0, width=68)
        self.grid.chosen.connect(lambda: focus.pick(next(iter(self.grid.selected()), focus.number)))
        self.heading, self.facts, self.warnings = (
            label(role="heading"),
            Facts(),
            label(role="warning"),
        )
        self.search, self.name = (
            button("Search gallery", search, "primary"),
            button("Name this face…", name),
        )
        self.setLayout(
            column(
                self.heading,
                self.grid,
                self.facts,
                self.warnings,
                STRETCH,
                self.name,
                self.search,
                margin=10,
            )
        )
        focus.photo_changed.connect(self._list)
        focus.record_changed.connect(self._describe)
        self._list()
        self._describe()

    def _list(self) -> None:
        faces = self._focus.analysis.faces if self._focus.analysis else ()
        self.grid.show_cards(
            range(1, len(faces) + 1),
            lambda numbers: [Card(QImage.fromData(faces[n - 1].thumbnail), ()) for n in numbers],
        )
        self.grid.setFixedHeight(72 * min(4, -(-len(faces) // 3)))

    def _describe(self) -> None:
        focus, record = self._focus, self._focus.record
        self.search.setEnabled(bool(focus.subject))
        self.name.setEnabled(bool(focus.subject))
        if not focus.subject:
            self.heading.setText("No face picked")
            self.facts.clear()
            self.warnings.clear()
            return
        face = focus.subject.face
        self.grid.select([focus.number])
        self.heading.setText(f"Face {focus.number} of {len(self.grid.keys)}")
        enrolled = record and record.name and not record.removed
        facts = [
            (
                "In the gallery as" if enrolled else "In the gallery",
                record.name if record and enrolled else "No",
            ),
            ("Apparent age", "{:.0f}, likely {:.0f} to {:.0f}".format(face.age, *face.age_range)),
            *(
                [("Age by the dates", int(record.known_age))]
                if record and record.known_age is not None
                else []
            ),
            (
                "Pose",
                f"yaw {round(face.yaw)}°, pitch {round(face.pitch)}°, roll {round(face.roll)}°",
            ),
            ("Size", "{} by {} px".format(*face.box[2:])),
        ]
        self.facts.show_facts(facts)
        self.warnings.setText(
            "\n".join(["", *(record.questions if record else ()), *face.warnings])
        )
