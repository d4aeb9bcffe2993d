"""Labelled photo sets: a folder or a zip with `labels.csv` and the photos that it names."""

import zipfile
from dataclasses import dataclass
from importlib.resources import as_file
from pathlib import Path

from elapse.engine.cases.importing.lists import Row, read_table
from elapse.engine.errors import ElapseError

Root = Path | zipfile.Path


@dataclass(frozen=True)
class PhotoSet:
    name: str
    root: Root

    def rows(self, *splits: str) -> list[dict[str, str]]:
        """The labels of the photos in these splits. A row without a split is for training."""
        with as_file(self.root / "labels.csv") as path:
            rows = read_table(path, ["photo"])
        labels = (row.cells | {"split": self._split(row)} for row in rows)
        return [row for row in labels if (row["split"] or "train") in splits]

    def _split(self, row: Row) -> str:
        if row.problem:
            raise ElapseError(f"Row {row.number} of {self.name}/labels.csv: {row.problem}")
        return known_split(row.cells.get("split", ""))

    def read(self, row: dict[str, str]) -> bytes:
        return (self.root / row["photo"].replace("\\", "/")).read_bytes()


def known_split(text: str) -> str:
    """A split with another name would silently be left out, or be trained on."""
    if (split := text.casefold()) not in ("", "train", "tune", "test"):
        raise ElapseError(f'In labels.csv, split must be train, tune or test, not "{text}".')
    return split


def open_root(path: Path) -> Root:
    return zipfile.Path(path) if path.suffix == ".zip" else path


def photo_sets(data: Path) -> list[PhotoSet]:
    """Every labelled set directly inside the data folder."""
    found = [PhotoSet(path.stem, open_root(path)) for path in sorted(data.iterdir())]
    found = [photos for photos in found if (photos.root / "labels.csv").exists()]
    if not found:
        raise ElapseError(f"{data} holds no folder or zip with a labels.csv.")
    return found


def has_teachers(data: Path) -> bool:
    return (data / "teachers" / "recognition").is_dir() or (data / "teachers.zip").is_file()


def teacher_file(data: Path, name: str) -> bytes:
    folder = data / "teachers"
    return (open_root(folder if folder.is_dir() else data / "teachers.zip") / name).read_bytes()
