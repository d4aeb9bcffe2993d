"""A user's labelled folder: `labels.csv`, or else a folder for each person."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from elapse.engine.cases import dates
from elapse.engine.cases.importing.entries import named_by_folder
from elapse.engine.cases.importing.lists import Row, read_table, row_entries
from elapse.engine.cases.names import given_name, name_key
from elapse.engine.errors import ElapseError
from elapse.engine.photos.files import PhotoFile, Pick

LABELS_FILE = "labels.csv"


@dataclass(frozen=True)
class Labelled:
    pick: Pick
    person: str
    """Empty if the photo has no name."""
    age: float = math.nan
    split: str = ""


def labelled_photos(folder: Path) -> list[Labelled]:
    """`folder` may also be the table itself. A bad row becomes a photo with a problem."""
    table = folder if folder.is_file() else folder / LABELS_FILE
    if table.is_file():
        return [photo for row in read_table(table, ["photo"]) for photo in _labelled(table, row)]
    if not folder.is_dir():
        raise ElapseError(f"There is no case, folder or table at {folder}.")
    return [Labelled(Pick(entry.file), _key(entry.person)) for entry in named_by_folder([folder])]


def _key(name: str) -> str:
    return name_key(given_name(name))


def _labelled(table: Path, row: Row) -> list[Labelled]:
    entries, age = row_entries(table, row), row.cells.get("age", "")
    years = re.fullmatch(r"(\d{1,3})(?:[.,](\d{1,2}|\d{4,}))?", age)
    if age.casefold() not in dates.UNKNOWN and not (years and int(years[1]) < 125):
        problem = f'Row {row.number} of {table.name}: The age must be in years, not "{age}".'
        return [Labelled(Pick(PhotoFile(entries[0].file.path, problem=problem)), "")]
    given = years and float(f"{years[1]}.{years[2] or 0}")
    ages = (
        dates.known_age(entry.born, entry.taken) if given is None else given for entry in entries
    )
    return [
        Labelled(
            Pick(entry.file, entry.face or 1),
            _key(entry.person),
            math.nan if known is None else known,
            row.cells.get("split", "").casefold(),
        )
        for entry, known in zip(entries, ages, strict=True)
    ]
