"""The light and dark looks."""

from dataclasses import asdict, dataclass

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

AMBER, INK = QColor(255, 190, 40), QColor(20, 20, 20)


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    warning: str


THEMES = {
    "Dark": Colours(
        "#20242b", "#15181d", "#2e343e", "#3b424e", "#e6e9ee", "#9aa4b2", "#3b82e0", "#f2b84b"
    ),
    "Light": Colours(
        "#f1f3f6", "#ffffff", "#e3e7ed", "#c9cfd8", "#1b2028", "#5a6472", "#1f66c1", "#955c00"
    ),
}
_STYLE = """
QToolBar {{ border: none; border-bottom: 1px solid {line}; padding: 4px 6px; spacing: 2px; }}
QToolBar QToolButton {{ padding: 6px 10px; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item, QTabWidget::pane, QTableView, QScrollArea {{ border: none; }}
QTabBar::tab {{ padding: 9px 15px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ color: {text}; background: {raised}; }}
QPushButton {{ padding: 6px 12px; background: {raised}; border: 1px solid {line}; border-radius: 4px; }}
QPushButton:hover, QPushButton:focus, QPushButton:checked {{ border-color: {accent}; }}
QPushButton:checked, QPushButton[role="primary"] {{ background: {accent}; color: white; }}
QPushButton[role="primary"]:focus {{ border-color: {text}; }}
QPushButton:disabled {{ background: {window}; color: {muted}; }}
QCheckBox::indicator, QRadioButton::indicator {{
    width: 12px; height: 12px; border: 2px solid {muted}; border-radius: 3px; background: {base};
}}
QRadioButton::indicator {{ border-radius: 8px; }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked {{ background: {accent}; border-color: {text}; }}
QCheckBox::indicator:disabled {{ border-color: {line}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QTableView::item:selected {{ background: {base}; }}
QLineEdit {{ padding: 4px; border: 1px solid {line}; border-radius: 4px; background: {base}; }}
QLineEdit:focus {{ border-color: {accent}; }}
QLabel[role="title"] {{ font-size: 17pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: 11pt; font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
#banner {{ background: {raised}; border-left: 4px solid {accent}; }}
#banner[problem="true"] {{ border-left-color: {warning}; }}
#dropZone {{ border: 2px dashed {line}; border-radius: 12px; }}
"""


def apply_theme(application: QApplication, name: str) -> None:
    colours, role = THEMES[name], QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    for colour, roles in (
        (colours.base, (role.Base, role.ToolTipBase)),
        (colours.raised, (role.AlternateBase,)),
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Accent, role.Link)),
        ("white", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled,
            each,
            QColor(colours.muted).darker(125 if name == "Dark" else 65),
        )
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format(**asdict(colours)))
