"""Scoring probes against very many vectors: on the GPU if there is one, else in 8 bits."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Scorer, at_ages
from elapse.engine.models import Models, with_models
from elapse.engine.networks.device import cpu_device
from elapse.engine.networks.parallel import side_by_side

_CHUNK = 1024
_AGES = np.expm1(np.linspace(0, np.log1p(100), 500))
# Torch's kernel reads whole, aligned registers.
_LANES = 32


class Index:
    """Scores are right to about 1 part in 200, so whoever ranks with them scores the best again exactly."""

    def __init__(self, scorer: Scorer, faces: Features) -> None:
        """As `scorer.vectors`, but in the processor's quickest precision and to the nearest age."""
        count, dtype = len(faces), cpu_device().dtype
        width = faces.codes.shape[1]
        self._stored = torch.zeros(count, width + -width % _LANES, dtype=torch.int8)
        self._scales = torch.empty(count, dtype=torch.bfloat16)
        means, whitening = (
            torch.from_numpy(x).to(dtype) for x in (at_ages(scorer.means, _AGES), scorer.whitening)
        )

        def fill(start: int) -> None:
            part = faces[start : start + _CHUNK]
            rows = torch.from_numpy(np.searchsorted(_AGES[:-1], part.ages))
            vectors = torch.from_numpy(part.codes).to(dtype) - means.index_select(0, rows)
            vectors = (vectors @ whitening).float()
            steps = vectors.abs().amax(1).clamp_(1e-9) / 127
            self._scales[start : start + _CHUNK] = steps / vectors.norm(dim=1).clamp_(1e-6)
            self._stored[start : start + _CHUNK, :width] = vectors.div_(steps[:, None]).round_()

        for _ in side_by_side(fill, range(0, count, _CHUNK)):
            pass
        self._on_gpu: torch.Tensor | None = None

    def scores(self, probes: np.ndarray) -> np.ndarray:
        return with_models(self._scores, probes)

    def _scores(self, models: Models, probes: np.ndarray) -> np.ndarray:
        where = models.device.where
        padded = functional.pad(torch.from_numpy(probes), (0, -probes.shape[1] % _LANES))
        if where.type == "cpu":
            self._on_gpu = None
            # Unlike torch._int_mm, this has vector code for processors without VNNI.
            scores = torch._weight_int8pack_mm(padded.bfloat16(), self._stored, self._scales)
            return scores.float().numpy()
        if self._on_gpu is None:
            self._on_gpu = self._stored.to(where).half().mul_(self._scales.to(where)[:, None])
        return (padded.to(where, torch.half) @ self._on_gpu.T).float().cpu().numpy()


def exact_scorer(vectors: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """For a block of rows at a time against all of `vectors`, on the GPU if there is one."""
    held: dict[torch.device, torch.Tensor] = {}

    def scores(models: Models, rows: np.ndarray) -> np.ndarray:
        where = models.device.where
        if where not in held:
            held[where] = torch.from_numpy(vectors).to(where)
        return (torch.from_numpy(rows).to(where) @ held[where].T).cpu().numpy()

    return lambda rows: with_models(scores, rows)
