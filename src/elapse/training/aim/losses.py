"""AIM's nine losses, each named for its equation. Sums over pixels are written as means.

Equations 3, 4 and 6 are printed as binary, but have one class for each age phase or person.
"""

import torch
from torch import Tensor
from torch.nn import functional


def cross_age_domain(logits: Tensor, phases: Tensor) -> Tensor:
    """Equation 3. The encoder feels it through a gradient reversal."""
    return functional.cross_entropy(logits, phases)


def smoothed_regulariser(logits: Tensor) -> Tensor:
    """Equation 4: cross-entropy against a label that names every phase alike."""
    return -logits.log_softmax(1).mean()


def discrimination(real: Tensor, made: Tensor) -> Tensor:
    """Equation 5 for samples of the prior against codes, and equation 9 for photos against aged faces."""
    return functional.softplus(-real).mean() + functional.softplus(made).mean()


def deception(made: Tensor) -> Tensor:
    """The maker's side of equation 9, in the form whose gradient does not vanish."""
    return functional.softplus(-made).mean()


def identity_preserving(logits: Tensor, people: Tensor) -> Tensor:
    """Equation 6."""
    return functional.cross_entropy(logits, people)


def critic_hinge(real: Tensor, made: Tensor) -> Tensor:
    """The discriminator's side of equation 9 as a hinge, which suits spectral normalisation."""
    return (1 - real).relu().mean() + (1 + made).relu().mean()


def hinge_deception(made: Tensor) -> Tensor:
    """The decoder's side of that hinge."""
    return -made.mean()


def age_estimation(estimated: Tensor, wanted: Tensor) -> Tensor:
    """One of equation 10's two terms, on age codes."""
    return (estimated - wanted).square().sum(1).mean()


def phase_estimation(estimated: Tensor, wanted: Tensor) -> Tensor:
    """The same term with age as one number, in phases, and linear in large errors."""
    return functional.smooth_l1_loss(estimated, wanted.expand_as(estimated), beta=0.5)


def manifold_consistency(aged: Tensor, source: Tensor) -> Tensor:
    """The unnumbered loss between equations 10 and 11."""
    return (aged - source).square().mean()


def total_variation(pictures: Tensor) -> Tensor:
    """Equation 11."""
    return pictures.diff(dim=-1).square().mean() + pictures.diff(dim=-2).square().mean()


def attention(mask: Tensor) -> Tensor:
    """Equation 12."""
    return total_variation(mask) + mask.square().mean()


def attended(mask: Tensor, painted: Tensor, source: Tensor) -> Tensor:
    """Equation 13."""
    return torch.lerp(source, painted, mask)
