"""Tables that users bring: CSV or Excel lists of photos, and of pairs."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from elapse.engine.cases.dates import tidy_date
from elapse.engine.cases.importing.entries import Entry
from elapse.engine.errors import ElapseError
from elapse.engine.photos.files import PhotoFile, photo_files

LIST_SUFFIXES = (".csv", ".tsv", ".xlsx")
LARGEST_LIST = 256 * 2**20
_TITLE_ROWS = 30
_SYNONYMS = {
    "photo": ("path", "file", "filename", "image"),
    "person": ("name", "fullname", "personname"),
    "born": ("dob", "dateofbirth", "birthdate"),
    "taken": ("datetaken", "photodate"),
    "notes": ("note",),
}
_COLUMNS = {synonym: column for column, synonyms in _SYNONYMS.items() for synonym in synonyms}


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]
    problem: str


def read_list(path: Path | str) -> list[Entry]:
    """A row that cannot be used becomes an entry with a problem, so that the rest are still added."""
    path = Path(path)
    return [entry for row in read_table(path, ["photo"]) for entry in row_entries(path, row)]


def read_pairs(path: Path | str) -> list[tuple[PhotoFile, PhotoFile]]:
    path = Path(path)
    rows = read_table(path, ["a", "b"])
    for row in rows:
        if row.problem:
            raise ElapseError(f"Row {row.number} of {path.name}: {row.problem}")
    return [
        (listed_photo(path, row.cells["a"]), listed_photo(path, row.cells["b"])) for row in rows
    ]


def listed_photo(table: Path, cell: str) -> PhotoFile:
    """A path as Windows or macOS may have written it, relative to the table."""
    if not cell:
        return PhotoFile(Path(), problem="The row names no photo.")
    plain = cell.strip('"').replace("\\", "/")
    spellings = [
        table.parent / name
        for name in (cell, *(unicodedata.normalize(form, plain) for form in ("NFC", "NFD")))
    ]
    return PhotoFile(next(filter(os.path.exists, spellings), spellings[1]))


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows below the first one that has the required headings."""
    for lines in _readings(path):
        for start, line in enumerate(lines[:_TITLE_ROWS]):
            headings = _headings(line)
            if set(required) <= set(headings):
                if repeated := {h for h in headings if headings.count(h) > 1} & {
                    *required,
                    *_SYNONYMS,
                    "face",
                }:
                    raise ElapseError(
                        f'{path.name} has more than one column for "{min(repeated)}".'
                    )
                rows = (
                    _row(number, headings, cells)
                    for number, cells in enumerate(lines[start + 1 :], start + 2)
                    if _headings(cells) != headings
                )
                return [row for row in rows if any(row.cells.values())]
    raise ElapseError(f"{path.name} needs a heading row with {' and '.join(map(repr, required))}.")


def _headings(line: list[str]) -> list[str]:
    plain = [re.sub(r"[\W_]", "", cell).casefold() for cell in line]
    return [
        heading if _COLUMNS.get(heading) in plain else _COLUMNS.get(heading, heading)
        for heading in plain
    ]


def _row(number: int, headings: list[str], line: list[str]) -> Row:
    cells = [cell.strip().strip("\u200b\ufeff") for cell in line] + [""] * len(headings)
    spilled = any(cells[len(headings) :])
    problem = "It has more cells than there are headings. Put quotes around text that holds the separator."
    return Row(number, dict(zip(headings, cells, strict=False)), problem if spilled else "")


def _readings(path: Path) -> Iterator[list[list[str]]]:
    """The table under each separator that it might use, or each sheet of a workbook."""
    if path.stat().st_size > LARGEST_LIST:
        raise ElapseError(
            f"{path.name} is larger than the limit of {LARGEST_LIST >> 20} MB for a list."
        )
    if path.suffix.lower() == ".xlsx":
        yield from _sheets(path)
        return
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ElapseError(
            f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8" or as an .xlsx workbook.'
        ) from error
    failure = None
    for separator in sorted(",;\t|", key=lambda mark: -text[:4096].count(mark)):
        try:
            yield list(
                csv.reader(
                    io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True
                )
            )
        except csv.Error as error:
            failure = failure or error
    if failure:
        raise ElapseError(
            f"{path.name} is not valid CSV, probably because of a stray quote ({failure})."
        )


def _sheets(path: Path) -> list[list[list[str]]]:
    import openpyxl  # Slow to import, and most lists are CSV.

    try:
        workbook = openpyxl.load_workbook(
            io.BytesIO(path.read_bytes()), read_only=True, data_only=True
        )
        return [
            [[*map(_cell_text, line)] for line in sheet.values] for sheet in workbook.worksheets
        ]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise ElapseError(f"{path.name} is not an Excel workbook, or is damaged.") from error


def _cell_text(value: object) -> str:
    return (
        value.isoformat()[:10] if isinstance(value, date) else "" if value is None else str(value)
    )


def row_entries(table: Path, row: Row) -> list[Entry]:
    person, face, born, taken, notes = (
        row.cells.get(key, "") for key in ("person", "face", "born", "taken", "notes")
    )
    file = listed_photo(table, row.cells["photo"])
    try:
        if row.problem or file.problem:
            raise ElapseError(row.problem or file.problem)
        number = re.fullmatch(r"0*([1-9]\d{0,5})(?:[.,]0+)?", face)
        if face and not number:
            raise ElapseError(f'The face must be a number counted from 1, not "{face}".')
        details = (int(number[1]) if number else None, tidy_date(born), tidy_date(taken), notes)
    except ElapseError as error:
        return [Entry(PhotoFile(file.path, problem=f"Row {row.number} of {table.name}: {error}"))]
    return [Entry(found, person, *details) for found in photo_files([file.path])]
