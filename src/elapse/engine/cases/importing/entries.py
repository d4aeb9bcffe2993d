"""A photo to enrol, with what the user knows about it."""

from collections.abc import Iterable, Sequence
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


def folder_name(photo: Path, opened: Iterable[Path]) -> str:
    """The person whose folder holds the photo, below the folders that the user opened.

    A folder just inside an opened one is a person, however deep their photos lie. A photo that
    lies directly in an opened folder gets no name, since that folder may be a whole collection.
    """
    for folder in opened:
        if photo.is_relative_to(folder) and len(below := photo.relative_to(folder).parts) > 1:
            return below[0]
    return ""


def named_by_folder(folders: Sequence[Path]) -> list[Entry]:
    return [Entry(file, folder_name(file.path, folders)) for file in photo_files(folders)]
