"""Every training setting that is worth changing, in one table."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Preset:
    minutes: float
    batch: int
    rate: float
    loss_weights: dict[str, float] = field(default_factory=dict)
    without: frozenset[str] = frozenset()
    """The ablations of AIM's Table 2 that are switched on."""


_SYNTHESIS = {
    "adversarial": 2,
    "age": 0.4,
    "consistency": 1.5,
    "variation": 2,
    "attention": 0.03,
    "likeness": 3,
    "apparent_age": 0.2,
    "growth": 0.5,
    "tone": 6,
    "hair_tint": 40,
    "hair_variation": 50,
}
_REPRESENTATION = {"domain": 0.1, "regulariser": 0.1, "prior": 0.01, "identity": 0.02}

PRESETS: dict[str, dict[str, Preset]] = {
    "compact": {
        "finder": Preset(58, 32, 3e-3, {"presence": 1, "size": 2, "points": 8}),
        "shape": Preset(42, 64, 2e-3, {"presence": 3, "mesh": 1, "rotation": 3, "form": 0.05}),
        "blocks": Preset(22, 8, 6e-3, {"identity": 1, "features": 1, "age": 0.04}),
        "encoder": Preset(100, 20, 1e-3, {"identity": 1, "features": 0.8, "age": 0.04}),
        "decoder": Preset(56, 8, 1.5e-3, _SYNTHESIS),
        "aim": Preset(6, 8, 5e-4, _SYNTHESIS | _REPRESENTATION | {"anchor": 10, "years": 0.04}),
    },
    "paper": {
        # The paper's lambdas. It sums equation 11 over the pixels, where our loss is their mean.
        "aim": Preset(
            6000,
            32,
            2e-4,
            {
                "domain": 0.1,
                "regulariser": 0.1,
                "prior": 0.01,
                "identity": 1,
                "adversarial": 0.01,
                "age": 0.05,
                "consistency": 0.1,
                "variation": 1e-5 * 3 * 128**2,
                "attention": 0.03,
            },
        )
    },
}
