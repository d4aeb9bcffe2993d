"""The case's earlier searches: reopen, save and erase."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from elapse.app.window.dialogs.simple import ask
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import button, choice, label, row
from elapse.engine.cases.organising.purging import purge_search
from elapse.engine.cases.searching.history import set_saved

LISTED = 500


class SearchHistory(QWidget):
    reopened = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.searches = choice("Earlier searches", [])
        self.searches.setPlaceholderText("Earlier searches")
        self.searches.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.searches.setMinimumContentsLength(22)
        self.searches.activated.connect(lambda: self.reopened.emit(self.searches.currentData()))
        self.saved = QCheckBox("Run again on new photos")
        self.saved.clicked.connect(self._set_saved)
        self._erase = button("Erase…", self._ask_to_erase)
        self.setLayout(row(self.searches, self.saved, self._erase))

    def show_searches(self, current: int | None) -> None:
        listed = self._session.contents.searches[:LISTED]
        self.searches.clear()
        for past in listed:
            news = f"{past.flagged} new! " if past.flagged else "Saved: " * past.saved
            self.searches.addItem(f"{news}{past.id}. {past.probe}, {past.made[:10]}", past.id)
        self.searches.setCurrentIndex(self.searches.findData(current or 0))
        self.saved.setChecked(any(past.saved and past.id == current for past in listed))
        for control in (self.saved, self._erase):
            control.setEnabled(self.searches.currentIndex() >= 0 and self._session.editable)

    def _set_saved(self, saved: bool) -> None:
        search = self.searches.currentData()
        self._session.write(lambda case: set_saved(case, search, saved))

    def _ask_to_erase(self) -> None:
        search, session = self.searches.currentData(), self._session
        warning = label(
            f"Erase search {search} and its decisions? Its probe photo goes too, unless it is in "
            "the gallery or another search. This cannot be undone."
        )

        def erase() -> None:
            session.write(lambda case: purge_search(case, search), lambda _: session.after_purge())

        ask(self, "Erase search", "Erase", erase, warning, grave=True)
