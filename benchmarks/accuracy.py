"""Finding, matching, error rates, age and pose, through the command, with no names or ages given."""

from pathlib import Path

import numpy as np

from benchmarks.bench import elapse, show

BANDS = ((0, 4), (4, 8), (8, 13), (13, 20), (20, 70))


def run(bench):
    fg_net(bench)
    for name in ("cacd-vs", "cfp"):
        result = elapse("evaluate", bench.folder(name))
        show(
            f"{name}: accuracy by folds",
            f"{result['accuracy']:.1%}, {result['unscored_pairs']} pairs without a face",
        )
    for name in ("utkface", "all-age-faces"):
        rows = bench.labels(name, "test")
        faces = main_faces(rows)
        errors = [
            abs(face["age"] - float(row["age"]))
            for row, face in zip(rows, faces, strict=True)
            if face
        ]
        show(
            f"{name}: age error",
            f"{np.mean(errors):.1f} years on {len(errors) / len(rows):.1%} of {len(rows)}",
        )
    by_group(bench)
    rows = bench.labels("pointing04", "test")
    # The set's pan is positive toward the picture's left.
    errors = [
        abs(face["yaw"] + float(row["pan"]))
        for row, face in zip(rows, main_faces(rows), strict=True)
        if face
    ]
    show(
        "Pointing'04: yaw error",
        f"{np.mean(errors):.1f} degrees on {len(errors) / len(rows):.1%} of {len(rows)}",
    )
    counts = [len(result["faces"]) for result in elapse("analyse", bench.folder("portraits"))]
    show("NASA photos: faces found (3, 10, then 1 each)", counts)


def main_faces(rows):
    return [
        next(iter(result["faces"]), None)
        for result in elapse("analyse", *(row["file"] for row in rows))
    ]


def fg_net(bench):
    rows = bench.labels("fg-net")
    found = 0
    for row, face in zip(rows, main_faces(rows), strict=True):
        middle = np.array(row["points"].split(), float).reshape(-1, 2).mean(0)
        found += bool(face) and np.all(
            np.abs((middle - face["box"][:2]) / face["box"][2:] - 0.5) < 0.25
        )
    show("FG-NET: main face found at the labelled points", f"{found / len(rows):.1%}")
    for title, chosen in (("all", rows), ("test people", bench.labels("fg-net", "test"))):
        scores, rates = search_all(
            bench.scratch / f"fg-net {title}", [row["file"] for row in chosen]
        )
        people, ages = (np.array([row[key] for row in chosen], int) for key in ("person", "age"))
        strangers, others = people[:, None] != people, ~np.eye(len(chosen), dtype=bool)
        best_stranger = np.where(strangers, scores, -9).max(1)
        for name, mates in (
            ("leave one out", others),
            ("ten years on", ages - ages[:, None] >= 10),
        ):
            mates = mates & ~strangers
            hits = (np.where(mates, scores, -9).max(1) > best_stranger)[mates.any(1)]
            show(f"FG-NET {title}: rank-1, {name}", f"{hits.mean():.1%} of {len(hits)}")
        threshold = np.quantile(scores[strangers], 0.999)
        show(
            f"FG-NET {title}: TAR at FAR 0.1%",
            f"{(scores[~strangers & others] > threshold).mean():.1%}",
        )
    inside = [(ages >= low) & (ages < high) for low, high in BANDS]
    reported = [1000 * (rates[strangers & band & band[:, None]] <= 1e-3).mean() for band in inside]
    show(f"Strangers per 1,000 reported at 1 in 1,000, ages {BANDS}", np.round(reported, 1))


def by_group(bench):
    """The set has no names, so all its photos count as strangers, though a few repeat a person."""
    rows = bench.labels("utkface", "test")
    _, rates = search_all(bench.scratch / "groups", [row["file"] for row in rows])
    for key in ("sex", "group"):
        labels = np.array([row[key] for row in rows])
        for label in np.unique(labels):
            pairs = (labels == label) & (labels == label)[:, None] & ~np.eye(len(rows), dtype=bool)
            reported = f"{1000 * (rates[pairs] <= 1e-3).mean():.1f} of {pairs.sum() // 2:,} pairs"
            show(f"UTKFace {key} {label}: strangers per 1,000 reported at 1 in 1,000", reported)


def search_all(case, files):
    """Every photo against every other. A photo with no face scores below everything."""
    elapse("add", case, *files)
    columns = {file.stem: index for index, file in enumerate(files)}
    scores, rates = np.full((len(files),) * 2, -1.0), np.ones((len(files),) * 2)
    for result in elapse("search", case, *files, "--top", 2 * len(files)):
        for candidate in (found for found in result["candidates"] if found["person"] in columns):
            cell = columns[Path(result["photo"]).stem], columns[candidate["person"]]
            scores[cell], rates[cell] = candidate["score"], candidate["false_match_rate"]
    return scores, rates
