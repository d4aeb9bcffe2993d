"""How well matching does on the case's own named people."""

from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from elapse.app.window.session import Session
from elapse.app.window.widgets.facts import Facts
from elapse.app.window.widgets.parts import STRETCH, button, column, holder, label, row
from elapse.engine.errors import ElapseError
from elapse.engine.progress import Progress

if TYPE_CHECKING:
    from elapse.engine.evaluation.curves import Evaluation

EXPLANATION = (
    "Every pair of named faces in the case is scored. The curve shows how many true matches are "
    "found as more strangers are allowed to match falsely. Higher and further left is better."
)


class AccuracyPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._measured_at = session, -1
        self.plot: Any = None
        self.figures = Facts()
        self._measure = button("Measure again", self.measure)
        side = column(
            label("Accuracy on this case", "heading"),
            label(EXPLANATION, "muted"),
            self.figures,
            STRETCH,
            self._measure,
        )
        self._layout = row(holder(side, 290), margin=10)
        self.setLayout(self._layout)
        session.case_opened.connect(self._case_opened)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.plot:
            self.plot = _roc_plot()
            self._layout.insertWidget(0, self.plot, 1)
        if self._measured_at != self._session.contents.audit_entries:
            self.measure()

    def measure(self) -> None:
        session, case = self._session, self._session.case
        self._measure.setEnabled(bool(case))
        self._show("Measuring…" if case else "Open a case to measure accuracy on its named people.")
        if not case:
            return
        self._measured_at = session.contents.audit_entries

        def work(progress: Progress) -> "Evaluation | str":
            from elapse.engine.evaluation.subjects import evaluate_gallery

            try:
                return evaluate_gallery(session.gallery(case, progress), progress)
            except ElapseError as error:
                return str(error)

        session.jobs.start(
            "Measuring accuracy",
            work,
            lambda result: self._show(result) if case is session.case else None,
        )

    def _case_opened(self) -> None:
        self._measured_at = -1
        if self.isVisible():
            self.measure()

    def _show(self, result: "Evaluation | str") -> None:
        self.plot.clear()
        if isinstance(result, str):
            self.figures.show_facts([("", result)])
            return
        self.figures.show_facts(result.figures())
        log_far, tar = result.log_roc()
        self.plot.plot(
            log_far,
            100 * tar,
            pen={"color": self.palette().highlight().color(), "width": 3},
            antialias=True,
        )
        ticks = [
            (-decade, f"1 in {10**decade:,}" if decade else "all")
            for decade in range(result.decades + 1)
        ]
        self.plot.getAxis("bottom").setTicks([ticks])
        self.plot.setRange(xRange=(min(-1, log_far[0]), 0), yRange=(0, 100), padding=0.06)


def _roc_plot() -> Any:
    import pyqtgraph  # A third of a second that launch can do without.

    plot = pyqtgraph.PlotWidget(background=None, enableMenu=False)
    plot.setAccessibleName("ROC plot")
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.showGrid(True, True, 0.3)
    plot.setLabels(bottom="Strangers falsely matched", left="True matches found (%)")
    plot.getAxis("left").setTickSpacing(levels=[(20, 0)])
    for side in ("bottom", "left"):
        plot.getAxis(side).setTextPen("#7f8a99")
    return plot
