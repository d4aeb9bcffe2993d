"""The identity labels of the training photos."""

import numpy as np

from elapse.training.data.photos import Photos


class People:
    def __init__(self, photos: Photos) -> None:
        named = photos.indices("train", photos["person"] != "")
        _, which, counts = np.unique(
            photos["person"][named], return_inverse=True, return_counts=True
        )
        # One photo of a person teaches nothing about what stays the same.
        self._indices = named[counts[which] > 1]
        self.numbers = np.full(len(photos), -1)
        """Each photo's person, counted from 0, or -1."""
        self.numbers[self._indices] = np.unique(which[counts[which] > 1], return_inverse=True)[1]
        self.count = max(1, int(self.numbers.max()) + 1)

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return rng.choice(self._indices, count) if len(self._indices) else self._indices
