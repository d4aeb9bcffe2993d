"""The face through the years, beside the photo."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox

from elapse.app.window.focus import Focus
from elapse.app.window.pages.synthesis import SynthesisPage
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import (
    STRETCH,
    button,
    choice,
    column,
    label,
    named,
    row,
    slider,
)
from elapse.app.window.widgets.picture_view import PictureView
from elapse.engine.synthesis.ages import OLDEST, YOUNGEST, age_caption

if TYPE_CHECKING:
    from elapse.engine.synthesis.subject import Subject

STEPS_A_YEAR = 10


class AgePage(SynthesisPage):
    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__(session, focus)
        self.view = PictureView("Aged face")
        self.original = PictureView("Original face", self.view.camera)
        self.views = [self.view, self.original]
        self.slider = slider(
            "Age in years", YOUNGEST * STEPS_A_YEAR, OLDEST * STEPS_A_YEAR, 5 * STEPS_A_YEAR
        )
        self.slider.setSingleStep(STEPS_A_YEAR)
        self.source_age = named(
            QSpinBox(minimum=0, maximum=120, suffix=" years"), "Age in the photo"
        )
        self.sex = choice("Sex", [("Not stated", None), ("Female", "female"), ("Male", "male")])
        self._reading, self._basis = (
            label(role="heading", wrap=False),
            label(role="muted", wrap=False),
        )
        self._reading.setMinimumWidth(90)
        for changed in (
            self.slider.valueChanged,
            self.source_age.valueChanged,
            self.sex.currentIndexChanged,
        ):
            changed.connect(self._redraw)
        self.source_age.valueChanged.connect(lambda: self._basis.setText("as you set it"))
        focus.record_changed.connect(self._use_known_age)
        self._known_age: float | None = None
        source = [label("Age in the photo", wrap=False), self.source_age, self._basis]
        settings = row(
            *source,
            STRETCH,
            label("Sex", wrap=False),
            self.sex,
            button("Save picture…", self._save),
        )
        ends = [label(str(age), "muted", wrap=False) for age in (YOUNGEST, OLDEST)]
        self.setLayout(
            column(
                row(self.original, self.view),
                row(self._reading, ends[0], self.slider, ends[1]),
                settings,
                margin=10,
            )
        )

    def begin(self, subject: "Subject") -> None:
        self.view.camera.place()
        self._known_age = None
        self._start_at(subject.face.age, "estimated; correct it if you know it")
        self._use_known_age()
        made = self.focus.analysis and self.focus.analysis.synthetic
        self.draw(
            self.original,
            lambda subject: subject.upright_portrait(),
            "Made by Elapse" if made else "",
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._use_known_age()

    def _start_at(self, age: float, basis: str) -> None:
        self.source_age.setValue(round(age))
        self._basis.setText(basis)
        self.slider.setValue(round(age) * STEPS_A_YEAR)
        self._redraw()

    def _use_known_age(self) -> None:
        known = self.focus.record.known_age if self.focus.record else None
        if known is not None and known != self._known_age and self.isVisible():
            self._known_age = known
            self._start_at(int(known), "from the case's dates")

    def _conditions(self) -> tuple[float, float, str | None]:
        return self.source_age.value(), self.slider.value() / STEPS_A_YEAR, self.sex.currentData()

    def _redraw(self) -> None:
        source_age, age, sex = self._conditions()
        self._reading.setText(f"Age {age:.0f}")
        self.draw(
            self.view,
            lambda subject: subject.aged_portrait(source_age, age, sex),
            age_caption(source_age, age),
        )

    def _save(self) -> None:
        source_age, age, sex = self._conditions()
        self.export(
            f"age{age:.0f}",
            lambda subject: subject.aged_photo(source_age, age, sex),
            age_caption(source_age, age),
        )
