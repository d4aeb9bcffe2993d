"""Searching the gallery for the picked face, and looking back at earlier searches."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from elapse.app.window.dialogs.simple import ask
from elapse.app.window.focus import Focus
from elapse.app.window.session import Session
from elapse.app.window.widgets.card_grid import BLANK, Card, CardGrid, Loader
from elapse.app.window.widgets.parts import (
    STRETCH,
    button,
    choice,
    column,
    holder,
    label,
    line_edit,
    row,
)
from elapse.engine.cases import browsing, decisions, purging, searches
from elapse.engine.cases.case import Case
from elapse.engine.cases.dates import tidy_date
from elapse.engine.cases.gallery import Filters, Gallery
from elapse.engine.cases.statuses import STATUSES
from elapse.engine.faces.face import Analysis
from elapse.engine.matching import wording
from elapse.engine.progress import Progress


class SearchPage(QWidget):
    examine = Signal(object, object)
    """A search and one of its candidates, to compare."""

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session, self._focus = session, focus
        self.result: searches.Search | None = None
        self._kept: list[tuple[Analysis, int]] = []
        self.searched_for: searches.Probe = ()
        self._other_cases: list[Path] = []

        self.go = button("Search gallery", self.search, "primary")
        self.keep = button("Add another photo", self._keep_face)
        self.keep.setToolTip(
            "Keep this face in the probe, then pick another photo of the same person."
        )
        self._probe = label(role="muted")
        self._clear = button("Clear", self._clear_probe)
        self._others = button("Other cases…", self._add_other_case)
        self.status = choice(
            "Status", [("Any status", ""), *((status.capitalize(), status) for status in STATUSES)]
        )
        self.born, self.taken = (
            line_edit("Born", "Born, e.g. 1985-1990"),
            line_edit("Taken", "Taken, e.g. c. 2004"),
        )
        for field in (self.status, self.born, self.taken):
            field.setToolTip("People whose value is unknown are always kept.")

        self.probes = CardGrid("Probe", session.thumbnails, 96, 1)
        self.grid = CardGrid("Candidates", session.thumbnails, 120, 3, width=156)
        self.grid.opened.connect(lambda candidate: self.examine.emit(self.result, candidate))
        self.grid.chosen.connect(self._describe_candidate)
        self.summary, self.detail = label(role="heading"), label(role="muted")
        self.compare = button(
            "Compare and decide", lambda: self.grid.opened.emit(self.grid.selected()[0])
        )

        self.history = choice("Earlier searches", [])
        self.history.setPlaceholderText("Earlier searches")
        self.history.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.history.setMinimumContentsLength(22)
        self.history.activated.connect(lambda: self.load(self.history.currentData()))
        self.saved = QCheckBox("Run again on new photos")
        self.saved.clicked.connect(self._set_saved)
        self._erase = button("Erase…", self._ask_to_erase)

        asking = row(self.go, self.keep, self._others, self._probe, self._clear)
        asking.setStretch(3, 1)
        results = row(holder(column(self.probes), 132), self.grid)
        past = row(self.history, self.saved, self._erase, STRETCH, self.compare)
        self.setLayout(
            column(
                asking,
                row(self.status, self.born, self.taken),
                self.summary,
                results,
                self.detail,
                past,
                margin=10,
            )
        )
        focus.face_changed.connect(self._show_probe)
        session.case_changed.connect(self._case_changed)
        for forgotten in (session.case_opened, session.purged):
            forgotten.connect(self._reset)
        self._reset()

    def probe(self) -> list[tuple[Analysis, int]]:
        focus = self._focus
        picked = [(focus.analysis, focus.number)] if focus.analysis and focus.subject else []
        return list(
            {
                (analysis.sha256, number): (analysis, number)
                for analysis, number in self._kept + picked
            }.values()
        )

    def search(self) -> None:
        session, case, probe, others = (
            self._session,
            self._session.case,
            self.probe(),
            list(self._other_cases),
        )
        if not (case and probe):
            session.complain(
                "Pick a face to search for."
                if case
                else "Open or create a case to search its gallery."
            )
            return
        status, born, taken = self.status.currentData(), self.born.text(), self.taken.text()

        def work(progress: Progress) -> searches.Search:
            filters = Filters(status, tidy_date(born), tidy_date(taken))
            also = [Gallery(Case(folder, examiner=case.examiner), progress) for folder in others]
            return searches.search(
                session.gallery(case, progress), [probe], filters=filters, also=also
            )[0]

        def found(result: searches.Search) -> None:
            if case is session.case:
                cards = [
                    Card(
                        QImage.fromData(analysis.face(number).thumbnail),
                        ["Probe"],
                        "Synthetic" * analysis.synthetic,
                    )
                    for analysis, number in probe
                ]
                self._show(
                    result, lambda places: [cards[place] for place in places], range(len(cards))
                )
                self.searched_for, self._kept = probe, []
                self._show_probe()
                session.refresh()

        session.jobs.start("Searching", work, found)

    def load(self, search_id: int) -> None:
        def loaded(pair: tuple[Case, searches.Search]) -> None:
            self._show(pair[1], partial(_probe_cards, pair[0]), pair[1].probes)

        self._session.query(
            "search", lambda case: (case, searches.load_search(case, search_id)), loaded
        )

    def _show(
        self, result: searches.Search | None, load_probes: Loader, probes: Sequence[int]
    ) -> None:
        self.result, self.searched_for = result, ()
        self.probes.show_cards(probes, load_probes)
        self._case_changed()
        self.grid.select(self.grid.keys[:1])
        self.grid.scrollToTop()
        self._describe_candidate()

    def _reset(self) -> None:
        self._clear_probe()
        self._show(None, lambda keys: (), ())

    def _case_changed(self) -> None:
        session, result = self._session, self.result
        idle = (
            "Pick a face, then search."
            if session.case
            else "Open or create a case to search its gallery."
        )
        self.summary.setText(result.summary if result else idle)
        if result and session.case:
            self.grid.show_cards(result.candidates, partial(_candidate_cards, session.case, result))
        else:
            self.grid.show_cards((), lambda keys: ())
        self.history.clear()
        for past in session.contents.searches[:500]:
            news = f"{past.flagged} new! " if past.flagged else "Saved: " * past.saved
            self.history.addItem(f"{news}{past.id}. {past.probe}, {past.made[:10]}", past.id)
        self.history.setCurrentIndex(
            self.history.findData(result.id) if result and result.id else -1
        )
        self.saved.setChecked(
            any(
                past.saved and result and past.id == result.id for past in session.contents.searches
            )
        )
        for control in (self.saved, self._erase):
            control.setEnabled(bool(result and result.id and session.editable))
        self._show_probe()

    def _show_probe(self) -> None:
        extras = [f"{len(self.probe())} faces of one person in the probe."] if self._kept else []
        if len(self.probe()) == 1 and self._kept:
            extras = ["Face kept. Now pick another photo of the same person."]
        if self._other_cases:
            extras.append(
                f"Also searching {', '.join(folder.name for folder in self._other_cases)}."
            )
        self._probe.setText(" ".join(extras))
        self._clear.setVisible(bool(extras))
        self.go.setEnabled(bool(self._session.case and self.probe()))
        self.keep.setEnabled(bool(self._focus.subject))
        self._others.setEnabled(bool(self._session.case))

    def _describe_candidate(self) -> None:
        chosen = self.grid.selected()
        self.compare.setEnabled(bool(chosen))
        sentences = [
            say(found.likeness)
            for found in chosen
            for say in (wording.false_match_sentence, wording.miss_sentence)
        ]
        self.detail.setText(" ".join([*sentences, wording.RELATIVES]) if chosen else "")

    def _keep_face(self) -> None:
        self._kept = self.probe()
        self._show_probe()

    def _clear_probe(self) -> None:
        self._kept, self._other_cases = [], []
        self._show_probe()

    def _add_other_case(self) -> None:
        folder, case = (
            QFileDialog.getExistingDirectory(self, "Search this case too"),
            self._session.case,
        )
        if folder and case and Path(folder) not in (case.folder, *self._other_cases):
            self._other_cases.append(Path(folder))
            self._show_probe()

    def _set_saved(self, saved: bool) -> None:
        if search_id := self.history.currentData():
            self._session.write(lambda case: searches.set_saved(case, search_id, saved))

    def _ask_to_erase(self) -> None:
        search_id, session = self.history.currentData(), self._session
        warning = label(
            f"Erase search {search_id} and its decisions? Its probe photo goes too, unless it is in "
            "the gallery or another search. This cannot be undone."
        )
        erase = partial(
            session.write,
            lambda case: purging.purge_search(case, search_id),
            lambda _: session.after_purge(),
        )
        ask(self, "Erase search", "Erase", erase, warning, grave=True)


def _probe_cards(case: Case, faces: Sequence[int]) -> list[Card]:
    stored = browsing.stored_faces(case, faces)
    return [Card(QImage.fromData(stored[face].thumbnail), ["Probe"]) for face in faces]


def _candidate_cards(
    case: Case, result: searches.Search, candidates: Sequence[searches.Candidate]
) -> list[Card]:
    cards = []
    for found in candidates:
        if not (face := browsing.stored_faces(found.case, [found.face]).get(found.face)):
            cards.append(BLANK)
            continue
        ours = found.case is case
        review = (
            decisions.review(case, result.id, found.face)
            if ours and result.id
            else decisions.Review([], 0)
        )
        verdict = (
            review.visible[-1].verdict.capitalize()
            if review.visible
            else "To review"
            if review.hidden
            else ""
        )
        lines = [
            f"{result.candidates.index(found) + 1}. {face.name}",
            f"score {found.likeness.score:.2f}, {face.age_text}",
            wording.one_in(found.likeness),
        ]
        cards.append(
            Card(
                QImage.fromData(face.thumbnail),
                lines,
                (verdict or "New" * found.flagged) if ours else found.case.name,
            )
        )
    return cards
