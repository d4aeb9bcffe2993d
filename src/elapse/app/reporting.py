"""Writing the case report. Qt prints the PDF, since it finds a font for a name in any script."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QFont, QGuiApplication, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from elapse.engine.cases import audit
from elapse.engine.cases.case import Case
from elapse.engine.progress import Progress, unwatched
from elapse.engine.reports.page import report_html
from elapse.engine.reports.table import report_csv
from elapse.engine.saving import save_atomically


@contextmanager
def printing_application() -> Iterator[None]:
    """Fonts need an application, but on Linux that need not have a display."""
    arguments = ["elapse", *(["-platform", "offscreen"] if sys.platform == "linux" else [])]
    _application = QGuiApplication.instance() or QGuiApplication(arguments)
    yield


def write_report(
    case: Case, path: Path, searches: Sequence[int] = (), progress: Progress = unwatched
) -> None:
    """A PDF, or CSV if the name ends in `.csv`. The export is logged before the file appears."""
    as_csv = path.suffix.lower() == ".csv"
    content = report_csv(case, progress) if as_csv else _pdf(report_html(case, searches, progress))
    audit.record_export(case, "csv" if as_csv else "pdf", content)
    save_atomically(path, content)


def _pdf(html: str) -> bytes:
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setPageLayout(
        QPageLayout(
            QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF()
        )
    )
    writer.setTitle("Case report")
    writer.setCreator("Elapse")
    document = QTextDocument()
    font = document.defaultFont()
    font.setPointSize(9)
    # Ligatures would stop a search for a hash or a name from finding it.
    font.setFeature(QFont.Tag("liga"), 0)
    document.setDefaultFont(font)
    document.setHtml(html)
    document.print_(writer)
    return bytes(file.data().data())
