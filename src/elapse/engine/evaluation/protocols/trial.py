"""What a protocol asks: which templates to compare, and which to search among."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from elapse.engine.photos.files import Pick


@dataclass(frozen=True)
class Template:
    picks: tuple[Pick, ...]
    person: Hashable = None
    """None if the protocol says only whether a pair is the same person."""
    age: float = np.nan
    """For the breakdown only: matching never sees it."""


@dataclass(frozen=True, eq=False)
class Trial:
    """With neither pairs nor searches, every template is compared with every other."""

    title: str
    templates: Sequence[Template]
    pairs: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), int))
    """Rows of two templates, whether they are one person, and the fold."""
    searches: Sequence[tuple[np.ndarray, np.ndarray]] = ()
    """Probes, and the gallery that they search."""


def paired(title: str, pairs: Iterable[tuple[Template, Template, bool, Hashable]]) -> Trial:
    places: dict[Template, int] = {}
    folds: dict[Hashable, int] = {}
    rows = [
        (
            places.setdefault(a, len(places)),
            places.setdefault(b, len(places)),
            same,
            folds.setdefault(fold, len(folds)),
        )
        for a, b, same, fold in pairs
    ]
    return Trial(title, list(places), np.array(rows, int).reshape(-1, 4))
