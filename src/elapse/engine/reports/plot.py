"""The ROC curve as a picture for the report."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from elapse.engine.evaluation.curves import Evaluation

_WIDTH, _HEIGHT = 1200, 720
_LEFT, _TOP, _RIGHT, _BOTTOM = 100, 60, 1130, 620


def roc_picture(evaluation: Evaluation) -> np.ndarray:
    decades = evaluation.decades
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(24)
    for decade in range(decades + 1):
        x = _RIGHT - (_RIGHT - _LEFT) * decade / decades
        draw.line((x, _TOP, x, _BOTTOM), "#d5d9de", 2)
        draw.text(
            (x, _BOTTOM + 12), f"1 in {10**decade:,}" if decade else "all", "black", font, "ma"
        )
    for share in np.linspace(0, 1, 6):
        y = _BOTTOM - (_BOTTOM - _TOP) * share
        draw.line((_LEFT, y, _RIGHT, y), "#d5d9de", 2)
        draw.text((_LEFT - 12, y), f"{share:.0%}", "black", font, "rm")
    draw.text((_LEFT, _TOP - 16), "True matches found", "black", font, "ld")
    draw.text((_WIDTH / 2, _HEIGHT - 8), "Strangers falsely matched", "black", font, "md")
    log_far, tar = evaluation.log_roc()
    points = np.column_stack(
        [_RIGHT + (_RIGHT - _LEFT) * log_far / decades, _BOTTOM - (_BOTTOM - _TOP) * tar]
    )
    draw.line(points.ravel().tolist(), "#1f66c1", 5, "curve")
    return np.asarray(image)
