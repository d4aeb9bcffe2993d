"""Picking stills from a video file."""

import hashlib
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.photos.decoding import encoded
from elapse.engine.photos.files import PhotoFile


class Video:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("rb")
        # OpenCV reads through Python's file, so that any path works on Windows.
        self._capture = cv2.VideoCapture(self._file, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
        self.frames = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        if self.frames < 1:
            self.close()
            raise ElapseError(f"{path.name} is not a video that Elapse reads, or is damaged.")
        self._rate = self._capture.get(cv2.CAP_PROP_FPS) or 25

    def frame(self, number: int) -> np.ndarray:
        self._capture.set(cv2.CAP_PROP_POS_FRAMES, number)
        found, pixels = self._capture.read()
        if not found:
            raise ElapseError(f"Frame {number} of {self._path.name} cannot be read.")
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)

    def clock(self, number: int) -> str:
        minutes, seconds = divmod(number / self._rate, 60)
        return f"{minutes:02.0f}:{seconds:05.2f}"

    def still(self, number: int) -> PhotoFile:
        """The frame without further loss, with a source that says exactly where it came from."""
        origin = f"{PhotoFile(self._path).source}, frame {number} at {self.clock(number)}, SHA-256 {self._hash}"
        name = Path(f"{self._path.stem} frame {number}.png")
        return PhotoFile(name, encoded(self.frame(number), "PNG"), origin)

    def close(self) -> None:
        self._capture.release()
        self._file.close()

    @cached_property
    def _hash(self) -> str:
        with self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
