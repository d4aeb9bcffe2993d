"""Every score between two sets of vectors, a block at a time, so that memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from elapse.engine.progress import Progress

BLOCK_SCORES = 2**22
# Beyond this many vectors, loading torch pays for itself.
MANY = 30_000


def row_blocks(rows: int, columns: int, progress: Progress) -> Iterator[slice]:
    step = max(1, BLOCK_SCORES // max(1, columns))
    for start in range(0, rows, step):
        progress(start, rows)
        yield slice(start, min(rows, start + step))


def score_blocks(vectors: np.ndarray, progress: Progress) -> Iterator[tuple[slice, np.ndarray]]:
    """Each face against all the faces."""
    scorer = None
    if len(vectors) > MANY:
        from elapse.engine.matching.index import exact_scorer

        scorer = exact_scorer(vectors)
    for rows in row_blocks(len(vectors), len(vectors), progress):
        yield rows, scorer(vectors[rows]) if scorer else vectors[rows] @ vectors.T
