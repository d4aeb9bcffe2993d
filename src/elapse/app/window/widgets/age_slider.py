"""A slider in years, with a scale that marks the photo's own age."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QStyle, QWidget

from elapse.app.window.widgets.parts import column, slider
from elapse.engine.synthesis.ages import OLDEST, YOUNGEST

STEPS_A_YEAR = 10
_SCALE_HEIGHT = 22


class AgeSlider(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.slider = slider(
            "Age in years", YOUNGEST * STEPS_A_YEAR, OLDEST * STEPS_A_YEAR, 5 * STEPS_A_YEAR
        )
        self.slider.setSingleStep(STEPS_A_YEAR)
        self.own_age: float = YOUNGEST
        layout = column(self.slider)
        layout.setContentsMargins(16, 0, 16, _SCALE_HEIGHT)
        self.setLayout(layout)

    @property
    def age(self) -> float:
        return self.slider.value() / STEPS_A_YEAR

    def move_to(self, age: float) -> None:
        self.slider.setValue(round(age * STEPS_A_YEAR))

    def mark(self, own_age: float) -> None:
        self.own_age = min(OLDEST, max(YOUNGEST, own_age))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        top, own = self.height() - _SCALE_HEIGHT, self._place(self.own_age)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def write(x: float, text: str) -> None:
                painter.drawText(
                    QRectF(x - 30, top + 6, 60, 16), Qt.AlignmentFlag.AlignCenter, text
                )

            painter.setPen(self.palette().placeholderText().color())
            for age in (YOUNGEST, *range(10, OLDEST, 10), OLDEST):
                painter.drawLine(QPointF(x := self._place(age), top), QPointF(x, top + 4))
                write(x, str(age) * (abs(x - own) > 30))
            painter.setPen(self.palette().text().color())
            painter.setBrush(self.palette().text())
            painter.drawPolygon([QPointF(own, top), *(QPointF(own + x, top + 6) for x in (-4, 4))])
            write(own, "photo")

    def _place(self, age: float) -> float:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self.slider)
        share = (age - YOUNGEST) / (OLDEST - YOUNGEST)
        return self.slider.x() + handle / 2 + share * (self.slider.width() - handle)
