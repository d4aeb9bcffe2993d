"""The controls that say which age to show, and from which age."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from elapse.app.window.dialogs import simple
from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.app.window.widgets.age_slider import AgeSlider
from elapse.app.window.widgets.parts import (
    STRETCH,
    button,
    choice,
    column,
    form,
    label,
    line_edit,
    named,
    row,
)
from elapse.engine.cases.dates import known_age, tidy_date
from elapse.engine.errors import ElapseError
from elapse.engine.synthesis.ages import OLDEST, YOUNGEST, Aging, age_today

_FRAME_MILLISECONDS = 16


class AgingPanel(QWidget):
    changed = Signal()

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self.years = AgeSlider()
        self.source_age = named(
            QSpinBox(minimum=0, maximum=120, suffix=" years"), "Age in the photo"
        )
        self.sex = choice("Sex", [("Not stated", None), ("Female", "female"), ("Male", "male")])
        self.play, self.today = button("Play", self._toggle), button("Age today…", self._ask_dates)
        self.play.setFixedWidth(64)
        self._reading, self._basis = label(role="heading", wrap=False), label(role="muted")
        self._reading.setMinimumWidth(64)
        self._known_age: float | None = None
        self._player = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._player.timeout.connect(self._advance)
        self.years.slider.sliderPressed.connect(self.stop)
        self.source_age.valueChanged.connect(lambda: self._basis.setText("as you set it"))
        self.source_age.valueChanged.connect(self.years.mark)
        for changed in (
            self.years.slider.valueChanged,
            self.source_age.valueChanged,
            self.sex.currentIndexChanged,
        ):
            changed.connect(self._announce)
        settings = row(label("Age in the photo", wrap=False), self.source_age, self._basis, STRETCH)
        settings.setStretch(2, 9)
        self.setLayout(
            column(
                row(self.play, self._reading, self.years),
                row(settings, label("Sex", wrap=False), self.sex, self.today),
            )
        )

    @property
    def aging(self) -> Aging:
        return Aging(self.source_age.value(), self.years.age, self.sex.currentData())

    def begin(self, apparent_age: float) -> None:
        self.stop()
        self._known_age = None
        self.sex.setCurrentIndex(0)
        self._start_at(round(apparent_age), "estimated; correct it if you know it")
        self.use_known_age()

    def use_known_age(self) -> None:
        known = self._focus.record.known_age if self._focus.record else None
        if known is not None and known != self._known_age and self.isVisible():
            self._known_age = known
            self._start_at(int(known), "from the case's dates")

    def stop(self) -> None:
        self._player.stop()
        self.play.setText("Play")

    def _start_at(self, age: int, basis: str) -> None:
        self.source_age.setValue(age)
        self._basis.setText(basis)
        self.years.move_to(age)
        self._announce()

    def _announce(self) -> None:
        self._reading.setText(f"Age {self.years.age:.0f}")
        self.changed.emit()

    def _toggle(self) -> None:
        if self._player.isActive():
            self.stop()
            return
        if self.years.age >= OLDEST:
            self.years.move_to(YOUNGEST)
        self._player.start()
        self.play.setText("Pause")

    def _advance(self) -> None:
        # Faces change fastest in childhood, so it passes more slowly.
        self.years.move_to(self.years.age + (0.1 if self.years.age < 20 else 0.2))
        if self.years.age >= OLDEST or not self.isVisible():
            self.stop()

    def _ask_dates(self) -> None:
        born, taken = line_edit("Born", "2009-04-03, or 2009"), line_edit("Photo taken", "c. 2016")
        if record := self._focus.record:
            born.setText(record.born)
            taken.setText(record.taken)
        simple.ask(
            self,
            "Age today",
            "Show",
            lambda: self._show_today(born.text(), taken.text()),
            label("Give the birth date, the date of the photo, or both."),
            form(("Born", born), ("Photo taken", taken)),
        )
        born.setFocus()

    def _show_today(self, born: str, taken: str) -> None:
        self.stop()
        try:
            born, taken = tidy_date(born), tidy_date(taken)
            if (known := known_age(born, taken)) is not None:
                self._start_at(int(known), "from the dates")
            self.years.move_to(age_today(self.source_age.value(), born, taken))
        except ElapseError as error:
            self._session.complain(str(error))
