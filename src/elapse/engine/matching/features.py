"""What matching knows about a set of faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elapse.engine.faces.face import Face
from elapse.engine.networks.records import CODE_SIZE


@dataclass(frozen=True, eq=False)
class Features:
    codes: np.ndarray
    ages: np.ndarray
    """Known where the dates give it, and otherwise apparent."""
    hard: np.ndarray

    @classmethod
    def of(cls, faces: Sequence[Face]) -> "Features":
        codes = np.array([face.code for face in faces]).reshape(-1, CODE_SIZE)
        return cls(
            codes,
            np.array([face.age for face in faces]),
            np.array([face.hard for face in faces], bool),
        )

    def __len__(self) -> int:
        return len(self.ages)

    def __getitem__(self, which: np.ndarray | slice) -> "Features":
        return Features(self.codes[which], self.ages[which], self.hard[which])
