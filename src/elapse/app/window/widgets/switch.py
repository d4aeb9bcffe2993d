"""A row of buttons, one of which is down."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from elapse.app.window.widgets.parts import row


class Switch(QWidget):
    chosen = Signal()

    def __init__(self, *names: str) -> None:
        super().__init__()
        self.buttons = {name: QPushButton(name) for name in names}
        group = QButtonGroup(self)
        for button in self.buttons.values():
            button.setCheckable(True)
            group.addButton(button)
        self.buttons[names[0]].setChecked(True)
        group.buttonClicked.connect(self.chosen)
        layout = row(*self.buttons.values())
        layout.setSpacing(3)
        self.setLayout(layout)

    @property
    def choice(self) -> str:
        return next(name for name, button in self.buttons.items() if button.isChecked())

    def offer(self, names: Collection[str]) -> None:
        for name, button in self.buttons.items():
            button.setEnabled(name in names)
        if self.choice not in names:
            next(iter(self.buttons.values())).setChecked(True)
