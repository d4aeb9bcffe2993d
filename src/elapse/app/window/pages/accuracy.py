"""How well matching does on the case's own named people, or on a labelled folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from elapse.app.window.dialogs import simple
from elapse.app.window.panels.extremes import ExtremesPanel, Shown
from elapse.app.window.session import Session
from elapse.app.window.widgets.facts import Table
from elapse.app.window.widgets.parts import STRETCH, button, choice, column, holder, label, row
from elapse.app.window.widgets.switch import Switch
from elapse.engine.cases import audit
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.charts import Chart, charts
from elapse.engine.evaluation.galleries import evaluate_gallery
from elapse.engine.evaluation.protocols.choosing import PROTOCOLS, read_trial
from elapse.engine.evaluation.results import BREAKDOWN_COLUMNS, Evaluation
from elapse.engine.matching.method import Method
from elapse.engine.matching.recognisers.add_ons import recogniser
from elapse.engine.progress import Progress

if TYPE_CHECKING:
    from elapse.app.window.widgets.chart_view import ChartView

CHARTS = {"ROC": "roc", "Ranks": "cmc", "Open set": "open-set", "Scores": "scores"}
HINTS = {
    "Ranks": "Each face searches all the others. How far down the list is the right person?",
    "Open set": "A search for someone who is absent should raise no alarm. Higher and further left is better.",
    "Pairs": "A stranger who scores very high is often a labelling mistake, or a relative.",
}
NO_CASE = "Open a case to measure accuracy on its named people, or measure a labelled folder."


@dataclass(frozen=True)
class _Measured:
    evaluation: Evaluation
    charts: dict[str, Chart]
    pairs: Shown


class AccuracyPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._measured_at = session, -1
        self.result: _Measured | None = None
        self.step = 0
        self.chart: ChartView | None = None
        self.views = Switch(*CHARTS, "By age", "Pairs")
        self.figures, self.breakdown, self.pairs = (
            Table("Figures"),
            Table("By age"),
            ExtremesPanel(),
        )
        self.heading, self.reading = label(role="heading"), label(role="muted")
        self._measure = button("Measure the case", self.measure)
        self.folder = button("Measure a folder…", self._ask_folder)
        self.export = button("Export…", self._ask_export)
        self._shown = column(self.breakdown, self.pairs, self.reading)
        side = holder(column(self.heading, self.figures), 420)
        tools = row(self.views, STRETCH, self._measure, self.folder, self.export)
        self.setLayout(column(tools, row(self._shown, side), margin=10))
        self.views.chosen.connect(self._draw)
        for changed in (session.case_opened, session.purged, session.recogniser_changed):
            changed.connect(self._forget)

    def showEvent(self, event: QShowEvent) -> None:
        if self._measured_at != self._session.contents.audit_entries:
            self.measure()

    def measure(self) -> None:
        session, case = self._session, self._session.case
        self._measure.setEnabled(bool(case))
        self._measured_at = session.contents.audit_entries
        if case:
            self._start(
                lambda progress: evaluate_gallery(session.gallery(case, progress), progress)
            )
        else:
            self._show(NO_CASE)

    def measure_folder(self, folder: Path, protocol: str | None = None) -> None:
        name = self._session.recogniser

        def work(progress: Progress) -> Evaluation:
            from elapse.engine.evaluation.trials import run_trial

            return run_trial(read_trial(folder, protocol), Method(recogniser(name)), progress)

        self._start(work)

    def export_to(self, folder: Path) -> None:
        session, case, result, step = self._session, self._session.case, self.result, self.step

        def work(progress: Progress) -> Sequence[Path]:
            from elapse.engine.reports.plot import export_evaluation

            paths = export_evaluation(result.evaluation, folder, step) if result else []
            if case and paths:
                audit.record_export(case, "evaluation", paths[0].read_bytes())
            return paths

        session.jobs.start(
            "Exporting", work, lambda paths: session.tell(f"Wrote {len(paths)} files to {folder}")
        )

    def _start(self, evaluate: Callable[[Progress], Evaluation]) -> None:
        session, case = self._session, self._session.case

        def work(progress: Progress) -> _Measured | str:
            # A third of a second that neither launch nor the window's thread should spend.
            import pyqtgraph  # noqa: F401

            try:
                evaluation = evaluate(progress)
            except ElapseError as error:
                return str(error)
            evaluation.figures()
            return _Measured(evaluation, charts(evaluation), ExtremesPanel.load(evaluation))

        self._show("Measuring…")
        session.jobs.start(
            "Measuring accuracy",
            work,
            lambda result: self._show(result) if case is session.case else None,
        )

    def _forget(self) -> None:
        self._measured_at = -1
        self._show("")
        if self.isVisible():
            self.measure()

    def _show(self, result: _Measured | str) -> None:
        self.result = None if isinstance(result, str) else result
        for control in (self.views, self.export):
            control.setEnabled(bool(self.result))
        self.pairs.show_pairs({} if isinstance(result, str) else result.pairs)
        if isinstance(result, str):
            self.heading.setText("Accuracy")
            self.figures.show_rows([])
            self._draw()
            self.reading.setText(result)
            return
        evaluation, self.step = result.evaluation, result.evaluation.usual_step
        self.heading.setText(evaluation.title)
        self.figures.show_rows([("", "", "95% range"), *evaluation.figures()])
        self.views.offer([x for x in self.views.buttons if CHARTS.get(x, "roc") in result.charts])
        if failures := evaluation.failures:
            self._session.tell(f"Photos that could not be used: {len(failures):,}.", failures)
        self._draw()

    def _draw(self) -> None:
        result, view = self.result, self.views.choice
        if result and not self.chart:
            from elapse.app.window.widgets.chart_view import ChartView

            self.chart = ChartView()
            self.chart.threshold_moved.connect(self._set_threshold)
            self._shown.insertWidget(0, self.chart, 1)
        self.breakdown.setVisible(bool(result) and view == "By age")
        self.pairs.setVisible(bool(result) and view == "Pairs")
        if self.chart:
            self.chart.setVisible(bool(result) and view in CHARTS)
            if result and view in CHARTS:
                self.chart.show_chart(result.charts[CHARTS[view]], self.step)
        if result:
            rows = result.evaluation.breakdown_text(self.step)
            self.breakdown.show_rows([BREAKDOWN_COLUMNS, *rows])
            self._set_threshold(self.step)

    def _set_threshold(self, step: int) -> None:
        self.step = step
        if self.result:
            at_threshold = self.result.evaluation.at_threshold(step)
            self.reading.setText(HINTS.get(self.views.choice, at_threshold))

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of labelled photos"):
            layouts = [(title, name) for name, (title, _) in PROTOCOLS.items()][2:]
            layout = choice(
                "Layout", [("A folder for each person, labels.csv or pairs.csv", None), *layouts]
            )
            simple.ask(
                self,
                "Measure a folder",
                "Measure",
                lambda: self.measure_folder(Path(folder), layout.currentData()),
                label("How is the folder laid out?"),
                layout,
            )

    def _ask_export(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self, "Choose a folder for the plots and tables"
        ):
            self.export_to(Path(folder))
