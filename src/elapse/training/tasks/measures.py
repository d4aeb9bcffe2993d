"""How well codes match the tuning photos' people, as in AIM's Table 2."""

from collections.abc import Callable

import numpy as np
from torch import Tensor
from torch.nn import functional

from elapse.engine.evaluation.curves import Roc, score_counts
from elapse.training.data.photos import Photos

MOST_PHOTOS = 1500


def matching_figures(photos: Photos, encode: Callable[[np.ndarray], Tensor]) -> dict[str, float]:
    """On people with ages, if the tuning photos have any; the codes are not adapted."""
    named = photos["person"] != ""
    indices = photos.indices("tune", named & ~np.isnan(photos["age"]))
    indices = (indices if len(indices) else photos.indices("tune", named))[:MOST_PHOTOS]
    people = photos["person"][indices]
    if not 1 < len(set(people)) < len(people):
        return {}
    codes = functional.normalize(encode(indices).float())
    scores = (codes @ codes.T).fill_diagonal_(-1).cpu().numpy()
    same, others = people[:, None] == people, ~np.eye(len(people), dtype=bool)
    roc = Roc(score_counts(scores[same & others]), score_counts(scores[~same]))
    far, tar = roc.rates
    return {
        "rank1": float(np.mean(people[scores.argmax(1)] == people)),
        "accuracy": float((1 + tar - far).max() / 2),
        "eer": roc.eer,
        "auc": roc.auc,
    }
