"""A grid of thumbnails that loads only what is on screen, so that its length does not matter.

It is a table, because Qt's icon list lays out every item on the GUI thread.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from elapse.app.window.theme import AMBER, INK
from elapse.app.window.workers import Lane

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_CARDS_KEPT = 1500


@dataclass(frozen=True)
class Card:
    image: QImage
    lines: Sequence[str]
    badge: str = ""


Loader = Callable[[Sequence[Any]], Sequence[Card]]
BLANK = Card(QImage(), ())


class _Cards(QAbstractTableModel):
    def __init__(self, lane: Lane, batch: int) -> None:
        super().__init__()
        self._lane, self._batch = lane, batch
        self.keys: Sequence[Any] = ()
        self.load: Loader = lambda keys: ()
        self.columns = 1
        self.cards: dict[Any, Card] = {}
        self.outdated: dict[Any, Card] = {}
        self.visible = range(0)
        self._loading = False

    def rowCount(self, parent: Index = _ROOT) -> int:
        return -(-len(self.keys) // self.columns)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usable if self.place(index) < len(self.keys) else Qt.ItemFlag.NoItemFlags

    def place(self, index: Index) -> int:
        return index.row() * self.columns + index.column()

    def card(self, index: Index) -> Card | None:
        if not 0 <= self.place(index) < len(self.keys):
            return None
        key = self.keys[self.place(index)]
        return self.cards.get(key) or self.outdated.get(key, BLANK)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole) or not (
            card := self.card(index)
        ):
            return None
        lines = [line for line in (*card.lines, card.badge) if line]
        return (
            f"<qt>{'<br>'.join(map(escape, lines))}"
            if role == Qt.ItemDataRole.ToolTipRole
            else ", ".join(lines)
        )

    def fetch(self) -> None:
        wanted = [
            key
            for key in self.keys[self.visible.start : self.visible.stop]
            if key not in self.cards
        ][: self._batch]
        if wanted and not self._loading:
            self._loading, load = True, self.load
            self._lane.submit(
                lambda: load(wanted),
                lambda cards: self._fetched(wanted, cards),
                id(self),
                lambda _: self._fetched(wanted, [BLANK] * len(wanted)),
            )

    def outdate(self) -> None:
        """Old cards stay up until new ones arrive, so that a refresh does not flicker."""
        self._lane.abandon(id(self))
        self.outdated, self.cards, self._loading = self.cards, {}, False

    def _fetched(self, keys: Sequence[Any], cards: Sequence[Card]) -> None:
        if len(self.cards) > _CARDS_KEPT:
            self.outdate()
        self._loading = False
        self.cards.update(zip(keys, cards, strict=True))
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columns - 1))
        self.fetch()


class _Painter(QStyledItemDelegate):
    def __init__(self, cards: _Cards, side: int) -> None:
        super().__init__(cards)
        self._cards, self._side = cards, side

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (card := self._cards.card(index)):
            return
        palette, metrics, cell = (
            option.palette,
            option.fontMetrics,
            option.rect.adjusted(3, 3, -3, -3),
        )
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setPen(
            palette.text().color()
            if option.state & QStyle.StateFlag.State_HasFocus
            else Qt.GlobalColor.transparent
        )
        painter.setBrush(palette.highlight() if selected else palette.alternateBase())
        painter.drawRoundedRect(cell, 5, 5)
        frame = QRect(
            cell.center().x() - self._side // 2 + 1, cell.top() + 5, self._side, self._side
        )
        if not card.image.isNull():
            shown = QRect(
                frame.topLeft(),
                card.image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio),
            )
            shown.moveCenter(frame.center())
            painter.drawImage(shown, card.image)
        if card.badge:
            badge = frame.adjusted(0, self._side - metrics.height(), 0, 0)
            painter.fillRect(badge, AMBER)
            painter.setPen(INK)
            painter.drawText(
                badge,
                Qt.AlignmentFlag.AlignCenter,
                metrics.elidedText(card.badge, Qt.TextElideMode.ElideRight, self._side),
            )
        for number, text in enumerate(card.lines):
            ink = (
                palette.highlightedText()
                if selected
                else palette.placeholderText()
                if number
                else palette.text()
            )
            painter.setPen(ink.color())
            line = QRect(
                cell.left() + 4,
                frame.bottom() + 4 + number * metrics.height(),
                cell.width() - 8,
                metrics.height(),
            )
            painter.drawText(
                line,
                Qt.AlignmentFlag.AlignCenter,
                metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, line.width()),
            )
        painter.restore()


class CardGrid(QTableView):
    chosen = Signal()
    """The user changed the selection."""
    opened = Signal(object)

    def __init__(
        self, name: str, lane: Lane, side: int, lines: int, width: int = 0, batch: int = 64
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._cards, self._width, self._quiet = _Cards(lane, batch), width or side + 16, False
        self.setModel(self._cards)
        self.setItemDelegate(_Painter(self._cards, side))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(side + 18 + lines * self.fontMetrics().height())
        self.verticalScrollBar().valueChanged.connect(self._fetch_visible)
        self.selectionModel().selectionChanged.connect(
            lambda: None if self._quiet else self.chosen.emit()
        )
        self.activated.connect(lambda index: self.opened.emit(self.keys[self._cards.place(index)]))

    @property
    def keys(self) -> Sequence[Any]:
        return self._cards.keys

    def card(self, key: object) -> Card | None:
        return self._cards.cards.get(key)

    def show_cards(self, keys: Sequence[Any], load: Loader) -> None:
        """`load` runs off the GUI thread. The selection and scroll position stay where they can."""
        self._cards.outdate()
        self._cards.load = load
        self._arrange(keys, self._cards.columns)

    def selected(self) -> list[Any]:
        selection = self.selectionModel().selection()
        places = sorted(
            row * self._cards.columns + column
            for block in map(selection.at, range(selection.count()))
            for row in range(block.top(), block.bottom() + 1)
            for column in range(block.left(), block.right() + 1)
        )
        return [self.keys[place] for place in places if place < len(self.keys)]

    def select(self, keys: Sequence[Any]) -> None:
        """Select these, without `chosen`."""
        self._quiet = True
        self.clearSelection()
        for place in self._places(keys[:_CARDS_KEPT]):
            index = self._cards.index(*divmod(place, self._cards.columns))
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.Select)
        self._quiet = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Room for the scroll bar is always left, or its coming and going would reflow the grid.
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        columns = max(1, room // self._width)
        if columns != self._cards.columns:
            self._arrange(self.keys, columns)
        self.horizontalHeader().setDefaultSectionSize(self.viewport().width() // columns)
        self._fetch_visible()

    def _places(self, keys: Sequence[Any]) -> list[int]:
        if len(keys) == 1:
            # Among a million, this is several times quicker than the loop.
            with suppress(ValueError):
                return [self.keys.index(keys[0])]
            return []
        wanted = set(keys)
        return [place for place, key in enumerate(self.keys) if key in wanted] if wanted else []

    def _arrange(self, keys: Sequence[Any], columns: int) -> None:
        selected, scrolled = self.selected(), self.verticalScrollBar().value()
        self._cards.beginResetModel()
        self._cards.keys, self._cards.columns = keys, columns
        self._cards.endResetModel()
        self.select(selected)
        self.verticalScrollBar().setValue(scrolled)
        self._fetch_visible()

    def _fetch_visible(self) -> None:
        height = self.verticalHeader().defaultSectionSize()
        first = min(self.verticalScrollBar().value() // height, max(0, self._cards.rowCount() - 1))
        rows = self.height() // height + 2
        self._cards.visible = range(
            max(0, first - 1) * self._cards.columns, (first + rows) * self._cards.columns
        )
        self._cards.fetch()
