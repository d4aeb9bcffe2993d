"""AIM's synthesis losses, each named for its equation. Sums over pixels are written as means."""

from torch import Tensor
from torch.nn import functional


def critic_hinge(real: Tensor, fake: Tensor) -> Tensor:
    """The discriminator's side of equation 9, as a hinge, which suits spectral normalisation."""
    return (1 - real).relu().mean() + (1 + fake).relu().mean()


def adversarial(fake: Tensor) -> Tensor:
    """The decoder's side of equation 9."""
    return -fake.mean()


def age_estimation(estimated: Tensor, wanted: Tensor) -> Tensor:
    """One term of equation 10, with age in phases, and linear in large errors."""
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
