"""A photo to enrol, with what the user knows about it."""

from collections.abc import Sequence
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


def folder_names(files: Sequence[PhotoFile], opened: Sequence[Path]) -> list[str]:
    """Whose folder each photo is in, given the folders that the user opened.

    An opened folder that holds only photos is one person. In any other, each folder just inside it
    is one person, however deep their photos lie, and loose photos get no name.
    """
    names = [""] * len(files)
    for folder in opened:
        depth = len(folder.parts)
        inside = {
            index: file.path.parts[depth:-1]
            for index, file in enumerate(files)
            if len(file.path.parts) > depth and file.path.parts[:depth] == folder.parts
        }
        own_name = "" if any(inside.values()) else folder.resolve().name
        for index, below in inside.items():
            names[index] = below[0] if below else own_name
    return names


def named_by_folder(folders: Sequence[Path]) -> list[Entry]:
    files = photo_files(folders)
    return [*map(Entry, files, folder_names(files, folders))]
