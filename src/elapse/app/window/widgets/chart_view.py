"""One chart of an evaluation, with a threshold that can be dragged."""

from typing import TYPE_CHECKING

import pyqtgraph
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from elapse.app.window.theme import AMBER
from elapse.app.window.widgets.parts import column

if TYPE_CHECKING:
    from elapse.engine.evaluation.charts import Chart

_AXIS_TEXT = "#7f8a99"


class ChartView(QWidget):
    threshold_moved = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.plot = plot = pyqtgraph.PlotWidget(background=None, enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.showGrid(True, True, 0.3)
        plot.addLegend(offset=(-20, 20), labelTextColor=_AXIS_TEXT)
        for side in ("bottom", "left"):
            plot.getAxis(side).setTextPen(_AXIS_TEXT)
        self.line = pyqtgraph.InfiniteLine(
            pen={"color": AMBER, "width": 2},
            hoverPen={"color": AMBER, "width": 4},
            movable=True,
            label="threshold: drag",
            labelOpts={"position": 0.08, "color": AMBER},
        )
        self.line.sigDragged.connect(self._dragged)
        self.setLayout(column(plot))

    def show_chart(self, chart: "Chart", step: int) -> None:
        self.chart, plot = chart, self.plot
        plot.clear()
        plot.setAccessibleName(f"{chart.title} plot")
        plot.setLabels(bottom=chart.x_label, left=chart.y_label)
        plot.getAxis("bottom").setTicks([chart.ticks])
        plot.getAxis("left").setTickSpacing(levels=[(chart.top / 5, 0)])
        ends = chart.ticks[0][0], chart.ticks[-1][0]
        plot.setRange(xRange=ends, yRange=(0, chart.top), padding=0.05)
        for line in chart.series:
            pen = {"color": line.colour, "width": 3}
            plot.plot(line.x, line.y, pen=pen, name=line.name or None, antialias=True)
        if chart.steps is not None:
            plot.addItem(self.line)
            self.line.setBounds(ends)
            self.line.setValue(chart.steps[step])

    def _dragged(self) -> None:
        if self.chart:
            self.threshold_moved.emit(self.chart.step_near(self.line.value()))
