"""What a head is built from."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Shot:
    pixels: np.ndarray
    """An upright square around the head."""
    mesh: np.ndarray
    """The fitted face, in these pixels."""
    inside: np.ndarray
    """1 where the square shows the photo, and 0 beyond the photo's edge."""
