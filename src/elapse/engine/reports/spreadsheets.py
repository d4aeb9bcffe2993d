"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable


def as_cell(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def csv_file(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_cell, row) for row in rows)
    # The byte-order mark is how Excel knows that the file is UTF-8.
    return text.getvalue().encode("utf-8-sig")
