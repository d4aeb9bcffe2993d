"""An evaluation's charts and pairs as pictures, and their export."""

import io
import itertools
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from elapse.engine.evaluation.charts import Chart, charts
from elapse.engine.evaluation.results import BREAKDOWN_COLUMNS, Evaluation
from elapse.engine.evaluation.tally import PAIRS_SHOWN
from elapse.engine.photos.decoding import encoded
from elapse.engine.reports.spreadsheets import csv_file
from elapse.engine.saving import save_atomically

_WIDTH, _HEIGHT = 1200, 720
_LEFT, _TOP, _RIGHT, _BOTTOM = 100, 60, 1130, 620
_GRID, _TILE = "#d5d9de", 128


def chart_picture(chart: Chart) -> np.ndarray:
    """Drawn at twice the size and shrunk, because Pillow does not smooth its lines."""
    image = Image.new("RGB", (2 * _WIDTH, 2 * _HEIGHT), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(44)
    left, top, right, bottom = (2 * edge for edge in (_LEFT, _TOP, _RIGHT, _BOTTOM))
    ends = chart.ticks[0][0], chart.ticks[-1][0]
    for tick, text in chart.ticks:
        x = float(np.interp(tick, ends, (left, right)))
        draw.line((x, top, x, bottom), _GRID, 3)
        draw.text((x, bottom + 24), text, "black", font, "ma")
    for share in np.linspace(0, 1, 6):
        y = bottom - (bottom - top) * share
        draw.line((left, y, right, y), _GRID, 3)
        draw.text((left - 24, y), f"{share * chart.top:.0f}", "black", font, "rm")
    draw.text((left, top - 32), chart.y_label, "black", font, "ld")
    draw.text((_WIDTH, 2 * _HEIGHT - 16), chart.x_label, "black", font, "md")
    for place, line in enumerate(chart.series):
        xs, ys = (
            np.interp(line.x, ends, (left, right)),
            bottom - (bottom - top) * line.y / chart.top,
        )
        draw.line(np.column_stack([xs, ys]).ravel().tolist(), line.colour, 8, "curve")
        draw.text((right - 24, top + 24 + 60 * place), line.name, line.colour, font, "ra")
    return np.asarray(image.reduce(2))


def pairs_picture(evaluation: Evaluation) -> np.ndarray:
    """AIM's Figure 9. The names are in `extremes.csv`."""
    extremes, (width, height) = evaluation.tally.extremes, (2 * _TILE + 24, _TILE + 76)
    image = Image.new("RGB", (PAIRS_SHOWN * width + 16, len(extremes) * height + 8), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(20)
    for row, (title, pairs) in enumerate(extremes.items()):
        top = row * height + 40
        draw.text((20, top - 8), title, "black", font, "ld")
        shown = evaluation.portraits([item for pair in pairs for item in pair[1:]])
        for place, (jpeg, _) in enumerate(shown):
            left = 20 + place // 2 * width + place % 2 * _TILE
            if jpeg:
                image.paste(Image.open(io.BytesIO(jpeg)), (left, top))
            if place % 2:
                draw.text(
                    (left, top + _TILE + 4), f"{pairs[place // 2][0]:.3f}", "black", font, "ma"
                )
    return np.asarray(image)


def export_evaluation(evaluation: Evaluation, folder: Path, step: int | None = None) -> list[Path]:
    """Each chart as a picture and a table. Files of an earlier export are kept, under their own names."""
    step = evaluation.usual_step if step is None else step
    measures = [(m.key, m.value, *(m.interval or ("", "")), m.count) for m in evaluation.measured]
    pairs = [
        (title, round(score, 4), *(name for _, name in evaluation.portraits(items)))
        for title, listed in evaluation.tally.extremes.items()
        for score, *items in listed
    ]
    files = {
        "measures.csv": csv_file([("measure", "value", "low", "high", "count"), *measures]),
        "breakdown.csv": csv_file([BREAKDOWN_COLUMNS, *evaluation.breakdown(step)]),
        "extremes.csv": csv_file([("kind", "score", "a", "b"), *pairs]),
        "extremes.png": encoded(pairs_picture(evaluation), "PNG"),
    }
    for name, chart in charts(evaluation).items():
        files[f"{name}.png"] = encoded(chart_picture(chart), "PNG")
        files[f"{name}.csv"] = csv_file(chart.table)
    prefixes = (f"{count}-" if count > 1 else "" for count in itertools.count(1))
    prefix = next(p for p in prefixes if not any((folder / (p + name)).exists() for name in files))
    for name, content in files.items():
        save_atomically(folder / (prefix + name), content)
    return [folder / (prefix + name) for name in files]
