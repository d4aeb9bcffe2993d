"""Photos as the user hands them over: files, folders, or bytes from the clipboard or a video."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from elapse.engine.errors import ElapseError
from elapse.engine.photos.corrections import Correction

LARGEST_FILE = 2 * 1024**3
CASE_DATABASE = "case.db"
VIDEO_SUFFIXES = (".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv")
# Files that lie beside photos and are never photos themselves.
_COMPANIONS = {
    ".aae",
    ".csv",
    ".db",
    ".ini",
    ".json",
    ".md",
    ".tsv",
    ".txt",
    ".xlsx",
    ".xml",
    ".xmp",
}


@dataclass(frozen=True)
class PhotoFile:
    path: Path
    content: bytes | None = field(default=None, repr=False, compare=False)
    origin: str = ""
    """Where `content` came from, when it is not a file at `path`."""
    problem: str = ""
    """Why the row of a list that names this photo cannot be used."""
    corrections: tuple[Correction, ...] = field(default=(), compare=False)

    @property
    def label(self) -> str:
        """The path as the user gave it."""
        return str(self.path).encode(errors="replace").decode()

    @property
    def source(self) -> str:
        return self.origin or as_text(os.path.abspath(self.path))

    @property
    def stem(self) -> str:
        return as_text(self.path.stem)

    def size(self) -> int:
        """In bytes, or 0 if that cannot be told."""
        try:
            return self.path.stat().st_size if self.content is None else len(self.content)
        except (OSError, ValueError):
            return 0

    def read(self) -> bytes:
        if self.problem:
            raise ElapseError(self.problem)
        if self.content is not None:
            return self.content
        try:
            if self.path.is_dir():
                raise ElapseError("The folder holds no photos.")
            if not self.path.is_file():
                raise ElapseError("There is no such file.")
            if self.size() > LARGEST_FILE:
                raise ElapseError(f"The file is larger than the limit of {LARGEST_FILE >> 30} GB.")
            return self.path.read_bytes()
        except OSError as error:
            raise ElapseError(f"The file cannot be read: {error.strerror}.") from error


@dataclass(frozen=True)
class Pick:
    """One face in a photo: the one with this number, or else the one in this box."""

    file: PhotoFile
    face: int = 1
    box: Correction | None = None

    @property
    def boxed_file(self) -> PhotoFile:
        return replace(self.file, corrections=(self.box,)) if self.box else self.file


def as_text(name: str) -> str:
    """A file name as storable text: one Unicode form, and no undecodable bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def photo_files(paths: Iterable[Path | str]) -> list[PhotoFile]:
    """The files themselves and all that the folders hold. A folder with none stays, to be reported."""
    found: list[Path] = []
    for path in map(Path, paths):
        found += (path.is_dir() and list(_within(path))) or [path]
    return [PhotoFile(path) for path in found]


def _within(folder: Path) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        if CASE_DATABASE in names:
            folders.clear()
            continue
        folders[:] = sorted((f for f in folders if f[0] != "." and f != "__MACOSX"), key=_natural)
        for name in sorted(names, key=_natural):
            if name[0] != "." and Path(name).suffix.lower() not in _COMPANIONS:
                yield Path(parent, name)
    yield from (Path(error.filename) for error in unreadable)


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold()) + name
