"""The checklist, the verdict, and what earlier examiners said."""

from functools import partial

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
    row,
    word_choice,
)
from elapse.engine.cases.case import READ_ONLY_NOTICE
from elapse.engine.cases.searching import decisions
from elapse.engine.cases.searching.results import Candidate, Search
from elapse.engine.matching import wording


class DecisionPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFixedWidth(330)
        self._session = session
        self._subject: tuple[int, int] | None = None
        self._heading, self._rates, self.earlier = (
            label(role="heading"),
            label(role="muted"),
            label(),
        )
        self.features = {
            name: word_choice(name, "", decisions.FINDINGS) for name in decisions.FEATURES
        }
        self.notes, self.examiner = notes_edit("Notes"), line_edit("Examiner")
        self.examiner.editingFinished.connect(self._take_examiner)
        self.verdicts = {
            verdict: button(verdict.capitalize(), partial(self._decide, verdict))
            for verdict in decisions.VERDICTS
        }
        checklist = form(*self.features.items(), ("Examiner", self.examiner))
        checklist.setVerticalSpacing(3)
        self._inputs = holder(column(checklist, self.notes, row(*self.verdicts.values())))
        self.setWidget(
            holder(column(self._heading, self._rates, self._inputs, self.earlier, STRETCH))
        )
        session.case_changed.connect(self._read)

    def clear(self) -> None:
        self._subject = None
        self._session.queries.abandon("review")
        self._heading.setText("Decision")
        self._rates.clear()
        self.earlier.clear()
        self._clear_inputs()

    def examine(self, search: Search, candidate: Candidate) -> None:
        likeness, case = candidate.likeness, self._session.case
        self._heading.setText(f"{candidate.person}, score {likeness.score:z.2f}")
        self._rates.setText(wording.rates(likeness))
        self._subject = (
            (search.id, candidate.face) if search.id and candidate.case is case else None
        )
        self._inputs.setEnabled(bool(self._subject) and self._session.editable)
        if candidate.case is not case:
            self.earlier.setText(
                f"To decide on this candidate, search within {candidate.case.name}."
            )
        elif not self._subject:
            self.earlier.setText(
                READ_ONLY_NOTICE
                if case.read_only
                else "Decisions are recorded only against untouched originals."
            )
        self._read()

    def _clear_inputs(self) -> None:
        self.notes.clear()
        for finding in self.features.values():
            finding.setCurrentIndex(0)

    def _take_examiner(self) -> None:
        if (name := self.examiner.text().strip()) != self._session.examiner:
            self.earlier.clear()
            self._session.set_examiner(name)

    def _decide(self, verdict: str) -> None:
        self._take_examiner()
        if subject := self._subject:
            notes = self.notes.toPlainText()
            found = {
                feature: box.currentData()
                for feature, box in self.features.items()
                if box.currentData()
            }
            self._session.write(
                lambda case: decisions.decide(case, *subject, verdict, notes, found),
                lambda _: self._clear_inputs(),
            )

    def _read(self) -> None:
        if not self.examiner.hasFocus():
            self.examiner.setText(self._session.examiner)
        if subject := self._subject:
            self._session.query(
                "review", lambda case: decisions.review(case, *subject), self._show_review
            )

    def _show_review(self, review: decisions.Review) -> None:
        lines = [
            f"{d.verdict.capitalize()}: {d.examiner}, {d.made[:10]}. {d.notes}"
            for d in review.visible
        ]
        hidden = (
            "Another examiner has decided. You will see their verdict once you have given yours."
        )
        self.earlier.setText(hidden if review.hidden else "\n".join(lines) or "No decision yet.")
