"""AIM's age condition code c: seven phases, interpolated so that any age has a code."""

import torch
from torch import Tensor

PHASE_AGES = (2, 8, 15, 25, 40, 55, 75)
PHASES = len(PHASE_AGES)


def age_phase(ages: Tensor) -> Tensor:
    """Age on a scale where each phase is a whole number; linear beyond the first and last."""
    anchors = ages.new_tensor(PHASE_AGES)
    below = (torch.bucketize(ages.detach(), anchors) - 1).clamp(0, PHASES - 2)
    return below + (ages - anchors[below]) / (anchors[below + 1] - anchors[below])


def age_code(ages: Tensor) -> Tensor:
    """One-hot in {-1, 1} at a phase's own age, and a blend of two phases between them."""
    phase = age_phase(ages)[:, None]
    below = phase.floor().clamp(0, PHASES - 2)
    slots = torch.arange(PHASES, device=ages.device)
    return 2 * ((slots == below) * (below + 1 - phase) + (slots == below + 1) * (phase - below)) - 1
