"""Labelled photo sets: a folder or a zip with `labels.csv` and the photos that it names."""

import csv
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from elapse.engine.errors import ElapseError

Root = Path | zipfile.Path


@dataclass(frozen=True)
class PhotoSet:
    name: str
    root: Root

    def rows(self, *splits: str) -> list[dict[str, str]]:
        """The labels of the photos in these splits. A row without a split is for training."""
        text = (self.root / "labels.csv").read_text(encoding="utf-8-sig")
        rows = csv.DictReader(io.StringIO(text))
        return [row for row in rows if (row.get("split") or "train") in splits]

    def read(self, row: dict[str, str]) -> bytes:
        return (self.root / row["path"]).read_bytes()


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
