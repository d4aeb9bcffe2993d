"""The best and worst pairs of an evaluation, as pictures."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from elapse.engine.evaluation.results import Evaluation
from elapse.engine.evaluation.tally import PAIRS_SHOWN

Shown = dict[str, list[tuple[float, list[tuple[QImage, str]]]]]
_LINE, _GAP, _SIDE = 18, 10, 96


class ExtremesPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Best and worst pairs")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.shown: Shown = {}

    @staticmethod
    def load(evaluation: Evaluation) -> Shown:
        """Off the GUI thread."""
        return {
            title: [
                (
                    score,
                    [(QImage.fromData(jpeg), name) for jpeg, name in evaluation.portraits(items)],
                )
                for score, *items in pairs
            ]
            for title, pairs in evaluation.tally.extremes.items()
        }

    def show_pairs(self, shown: Shown) -> None:
        self.shown = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.height() / max(1, len(self.shown))
        side = min(_SIDE, height - 4 * _LINE - _GAP / 2)
        count = min(PAIRS_SHOWN, int((self.width() + _GAP) // (2 * max(side, 8) + _GAP)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

            def write(text: str, left: float, top: float, width: float, muted: bool) -> None:
                ink = self.palette().placeholderText() if muted else self.palette().text()
                painter.setPen(ink.color())
                text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(width))
                painter.drawText(QRectF(left, top, width, _LINE), text)

            for row, (title, pairs) in enumerate(self.shown.items()):
                write(title, 0, top := row * height, self.width(), False)
                for place, (score, faces) in enumerate(pairs[:count]):
                    left, below = place * (2 * side + _GAP), top + _LINE + side
                    for which, (image, name) in enumerate(faces):
                        painter.drawImage(
                            QRectF(left + which * side, top + _LINE, side, side), image
                        )
                        write(name, left, below + (1 + which) * _LINE - 2, 2 * side, True)
                    write(f"{score:.3f}", left, below, 2 * side, False)
