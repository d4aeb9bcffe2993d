"""Searching the gallery for the picked face, and looking back at earlier searches."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from elapse.app.window.focus import Focus
from elapse.app.window.panels.query import QueryPanel
from elapse.app.window.panels.search_history import SearchHistory
from elapse.app.window.session import Session
from elapse.app.window.widgets.card_grid import BLANK, Card, CardGrid
from elapse.app.window.widgets.parts import (
    STRETCH,
    button,
    column,
    holder,
    label,
    row,
)
from elapse.engine.cases import browsing
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching import decisions, searches
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.cases.searching.history import load_search
from elapse.engine.cases.searching.probes import ProbeFaces, view_scores
from elapse.engine.cases.searching.results import Candidate, Probe, Search
from elapse.engine.errors import ElapseError
from elapse.engine.matching import wording
from elapse.engine.networks.records import matching_key
from elapse.engine.progress import Progress, unwatched

NO_CASE = "Open or create a case to search its gallery."
NO_FACE = "Pick a face, then search."


class SearchPage(QWidget):
    examine = Signal(object, object, object)
    """A search, one of its candidates to compare, and the probe if it is not from the case's record."""
    _previewed = Signal(object)

    def __init__(self, session: Session, focus: Focus) -> None:
        super().__init__()
        self._session = session
        self.result: Search | None = None
        self._probe: Probe = ()
        self._unfinished = False
        self.query, self.history = QueryPanel(session, focus, self.search), SearchHistory(session)
        self.history.reopened.connect(self._reopen)
        self.probes = CardGrid("Probe", session.thumbnails, 96, 1)
        self.grid = CardGrid("Candidates", session.thumbnails, 120, 3, width=156)
        self.grid.opened.connect(self._examine)
        self.grid.chosen.connect(self._describe_candidate)
        self.summary, self.detail = label(role="heading"), label(role="muted")
        self.views = label()
        self.compare = button("Compare and decide", self._examine)
        results = row(holder(column(self.probes), 132), self.grid)
        past = row(self.history, STRETCH, self.compare)
        self.setLayout(
            column(self.query, self.summary, results, self.views, self.detail, past, margin=10)
        )
        self._previewed.connect(lambda show: show())
        session.case_changed.connect(self._list)
        for forgotten in (session.case_opened, session.purged):
            forgotten.connect(self._reset)
        self._reset()

    def search(self) -> None:
        session, case = self._session, self._session.case
        probe, others = self.query.probe(), list(self.query.other_cases)
        try:
            if not (case and probe):
                raise ElapseError(NO_FACE if case else NO_CASE)
            filters = self.query.filters()
        except ElapseError as error:
            session.complain(str(error))
            return

        def work(progress: Progress) -> Search:
            gallery = session.gallery(case, progress)
            cases = (Case(folder, examiner=case.examiner) for folder in others)
            also = [Gallery(other, progress, gallery.recogniser) for other in cases]

            def preview(first: Search) -> None:
                self._previewed.emit(
                    lambda: self._show(first, probe, True) if case is session.case else None
                )

            return searches.search(gallery, [probe], 20, filters, also, progress, preview)[0]

        def found(result: Search) -> None:
            if case is session.case:
                self._show(result, probe)
                self.query.keep_faces(())
                session.refresh()

        session.jobs.start("Searching", work, found)

    def _reopen(self, search: int) -> None:
        self._session.query("search", lambda case: load_search(case, search), self._show)

    def _reset(self) -> None:
        self.query.clear()
        self._show(None)

    def _show(self, result: Search | None, probe: Probe = (), first: bool = False) -> None:
        """`first` is the ranking that is shown while the rendered views are compared."""
        self._unfinished = first
        self.result, self._probe, case = result, probe, self._session.case
        if result and case and result.probes:
            self.probes.show_cards(result.probes, partial(_probe_cards, case))
        else:
            self.probes.show_cards(probe, _loose_probe_cards)
        self._list()
        self.grid.select(self.grid.keys[:1])
        self.grid.scrollToTop()
        self._describe_candidate()

    def _list(self) -> None:
        case, result = self._session.case, self.result
        self.summary.setText(result.summary if result else NO_FACE if case else NO_CASE)
        if self._unfinished:
            self.summary.setText("A first ranking, not yet recorded. Comparing across poses…")
        if result and case:
            self.grid.show_cards(result.candidates, partial(_candidate_cards, case, result))
        else:
            self.grid.show_cards((), lambda keys: ())
        self.history.show_searches(result.id if result else None)

    def _describe_candidate(self) -> None:
        chosen = self.grid.selected()
        self.compare.setEnabled(bool(chosen) and not self._unfinished)
        self.detail.setText(
            f"{wording.rates(chosen[0].likeness)} {wording.RELATIVES}" if chosen else ""
        )
        self.views.setText(" ")
        self._session.jobs.abandon("views")
        if chosen and not (self._unfinished or self._session.recogniser):
            self._score_views(chosen[0])

    def _score_views(self, candidate: Candidate) -> None:
        session, case, result, probe = self._session, self._session.case, self.result, self._probe
        if not (result and case is candidate.case and candidate.models == matching_key()):
            return

        def work() -> str:
            gallery = session.gallery(candidate.case, unwatched)
            faces = (
                ProbeFaces.stored(gallery, result.probes)
                if result.probes
                else ProbeFaces.of(candidate.case, probe, gallery.recogniser)
            )
            return wording.by_view(view_scores(gallery, faces, candidate.face))

        session.jobs.replace("views", work, self.views.setText, self.views.setText)

    def _examine(self) -> None:
        for candidate in () if self._unfinished else self.grid.selected():
            self.examine.emit(self.result, candidate, self._probe)


def _loose_probe_cards(probe: Probe) -> list[Card]:
    return [
        Card(
            QImage.fromData(analysis.face(number).thumbnail),
            ["Probe"],
            "Synthetic" * analysis.synthetic,
        )
        for analysis, number in probe
    ]


def _probe_cards(case: Case, faces: Sequence[int]) -> list[Card]:
    stored = browsing.stored_faces(case, faces)
    return [Card(QImage.fromData(stored[face].thumbnail), ["Probe"]) for face in faces]


def _candidate_cards(case: Case, result: Search, candidates: Sequence[Candidate]) -> list[Card]:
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
            f"score {found.likeness.score:z.2f}, {face.age_text}",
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
