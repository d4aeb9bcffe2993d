"""Every training setting that is worth changing, in one table."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Preset:
    minutes: float
    batch: int
    rate: float
    loss_weights: dict[str, float] = field(default_factory=dict)


PRESETS: dict[str, dict[str, Preset]] = {
    "compact": {
        "finder": Preset(45, 32, 3e-3, {"presence": 1, "size": 2, "points": 8}),
        "shape": Preset(27, 64, 2e-3, {"presence": 3, "mesh": 1, "rotation": 3, "form": 0.05}),
        "encoder": Preset(128, 64, 2e-3, {"identity": 1, "features": 0.5, "age": 0.04}),
        "decoder": Preset(
            56,
            12,
            2e-3,
            {
                "adversarial": 2,
                "age": 0.4,
                "consistency": 1.5,
                "variation": 2,
                "attention": 0.03,
                "identity": 1.5,
                "apparent_age": 0.2,
                "growth": 0.5,
                "tone": 6,
                "hair_tint": 40,
                "hair_variation": 40,
            },
        ),
    }
}
