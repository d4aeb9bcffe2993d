"""Finding faces, their pose and their apparent age, through `elapse analyse`."""

import numpy as np
from PIL import Image
from skimage import data

from benchmarks.bench import elapse, show

ROLLS = range(0, 360, 15)
SCENERY = ("brick", "chelsea", "coffee", "coins", "grass", "gravel", "moon", "page", "rocket")


def run(bench):
    for name, split in (("fg-net", None), ("cfp", "test"), ("cacd-vs", "test")):
        rows = bench.labels(name, split)
        show(f"{name}: main face found", share(map(holds, main_faces(rows), map(middle, rows))))
    for name in ("utkface", "all-age-faces"):
        rows = bench.labels(name, "test")
        found = [(f, float(row["age"])) for row, f in zip(rows, main_faces(rows), strict=True) if f]
        error = np.mean([abs(face["age"] - age) for face, age in found])
        inside = np.mean(
            [face["age_range"][0] <= age <= face["age_range"][1] for face, age in found]
        )
        covered = f"{len(found) / len(rows):.1%} of {len(rows)}"
        show(f"{name}: age error", f"{error:.1f} years on {covered}; {inside:.0%} within the range")
    rows = bench.labels("pointing04", "test")
    # The set's pan is positive toward the picture's left.
    errors = [
        abs(face["yaw"] + float(row["pan"]))
        for row, face in zip(rows, main_faces(rows), strict=True)
        if face
    ]
    covered = f"{len(errors) / len(rows):.1%} of {len(rows)}"
    show("Pointing'04: yaw error", f"{np.mean(errors):.1f} degrees on {covered}")
    nasa(bench)


def nasa(bench):
    portraits, folder = bench.folder("portraits"), bench.fresh("made")
    folder.mkdir()
    show("NASA photos: faces (3, 10, then 1 each)", counts(portraits))
    for path in sorted((portraits / "single").iterdir()):
        for roll in ROLLS:
            turned = Image.open(path).convert("RGB").rotate(roll, Image.Resampling.BILINEAR, True)
            turned.save(folder / f"{path.stem} {roll}.jpg", quality=92)
    show("NASA portraits at every 15 degrees: one face", share(n == 1 for n in counts(folder)))
    crew = elapse("analyse", *(p for p in portraits.rglob("*/*") if p.parent.name != "single"))
    crew = max(crew, key=lambda result: len(result["faces"]))
    photo, side = Image.open(crew["photo"]), np.median([max(f["box"][2:]) for f in crew["faces"]])
    canvas = Image.new("RGB", (4000, 3000), "grey")
    canvas.paste(photo.resize((np.array(photo.size) * 30 / side).astype(int).tolist()), (900, 700))
    canvas.save(folder / "crowd.jpg", quality=92)
    show("The crew of 10, as 30 px faces in 12 MP: faces", counts(folder / "crowd.jpg"))
    for name in SCENERY:
        Image.fromarray(getattr(data, name)()).save(folder / f"{name}.png")
    show("Scenery and a cat: faces", counts(*(folder / f"{name}.png" for name in SCENERY)))


def counts(*paths):
    return [len(result["faces"]) for result in elapse("analyse", *paths)]


def main_faces(rows):
    results = elapse("analyse", *(row["file"] for row in rows))
    return [next(iter(result["faces"]), None) for result in results]


def middle(row):
    """Of the set's own points if it has any: a profile's face is not in the middle of its photo."""
    if "points" in row:
        return np.array(row["points"].split(), float).reshape(-1, 2).mean(0)
    return np.array(Image.open(row["file"]).size) / 2


def holds(face, point):
    return bool(face) and np.all(np.abs((point - face["box"][:2]) / face["box"][2:] - 0.5) < 0.5)


def share(hits):
    hits = list(hits)
    return f"{np.mean(hits):.2%} of {len(hits)}"
