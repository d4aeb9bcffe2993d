"""A photo to enrol, with what the user knows about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from elapse.engine.photos.files import PhotoFile, photo_files


@dataclass(frozen=True)
class Entry:
    file: PhotoFile
    person: str = ""
    face: int | None = None
    born: str = ""
    """In the stored spelling, as is `taken`: see `dates.tidy_date`."""
    taken: str = ""
    notes: str = ""


def named_by_folder(folders: Iterable[Path | str]) -> list[Entry]:
    """Each folder inside these is one person, however deep their photos lie. Loose photos get no name."""
    entries = []
    for folder in map(Path, folders):
        for file in photo_files([folder]):
            below = file.path.relative_to(folder).parts
            entries.append(Entry(file, below[0] if len(below) > 1 else ""))
    return entries
