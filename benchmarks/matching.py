"""Matching across age, and its error rates, with default settings and no names or ages given."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.bench import elapse, show
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.evaluation.trials import fold_accuracies
from elapse.engine.matching.ranking import Ranker
from elapse.engine.matching.recognisers.recogniser import aim
from elapse.engine.matching.scoring import Scorer

BANDS = ((0, 4), (4, 8), (8, 13), (13, 20), (20, 70))
WEAR = {
    "blurred": lambda photo: photo.filter(ImageFilter.GaussianBlur(photo.width / 70)),
    "tiny": lambda photo: photo.resize((40, 40 * photo.height // photo.width)),
    "grey": lambda photo: photo.convert("L"),
}


def run(bench):
    for title, split in (("all", None), ("test people", "test")):
        rows, case = bench.labels("fg-net", split), bench.fresh("searched")
        people, ages = (np.array([row[key] for row in rows], int) for key in ("person", "age"))
        scores, rates = search_all(case, [row["file"] for row in rows])
        show(f"FG-NET {title}: rank-1, ten years on, TAR at 0.1%", figures(scores, people, ages))
        strangers = people[:, None] != people
        bands = ((ages >= low) & (ages < high) for low, high in BANDS)
        reported = [per_thousand(rates[strangers & band & band[:, None]]) for band in bands]
        show(f"  strangers reported, at ages {BANDS}", ", ".join(reported))
    small_galleries(Gallery(Case(case)), rows)
    show("CACD-VS: accuracy by folds", pair_accuracy(bench.folder("cacd-vs")))
    by_group(bench)
    when_worn(bench)
    rows = bench.labels("fg-net", "tune")
    table = bench.work / "tune.csv"
    table.write_text(
        "photo,person,age\n" + "".join("{file},{person},{age}\n".format(**r) for r in rows)
    )
    for method in ("gallery", "age", "none", "pca", "pca --power", "gallery --power"):
        found = elapse("evaluate", table, "--protocol", "folder", "--adapt", *method.split())
        shares = found["rank1"], found["rank1_ten_years_on"], found["tar_at_far"]["0.001"]
        show(f"FG-NET tuning people, --adapt {method}", ", ".join(f"{x:.1%}" for x in shares))


def hits(scores, people, ages):
    """For each probe: whether it ranks first among all other photos, and ten years on."""
    same = people[:, None] == people
    best_stranger = np.where(same, -9, scores).max(1)
    mates = same & ~np.eye(len(people), dtype=bool), same & (ages - ages[:, None] >= 10)
    return [(np.where(own, scores, -9).max(1) > best_stranger)[own.any(1)] for own in mates]


def figures(scores, people, ages):
    same = people[:, None] == people
    found = scores[same & ~np.eye(len(people), dtype=bool)] > np.quantile(scores[~same], 0.999)
    return ", ".join(f"{x.mean():.1%} of {len(x)}" for x in (*hits(scores, people, ages), found))


def per_thousand(rates):
    """How many pairs of strangers in 1,000 are reported at 1 in 1,000 or rarer."""
    return f"{1000 * np.mean(rates <= 1e-3):.1f}"


def small_galleries(gallery, rows):
    """Each is adapted to its own ten people. People with many photos are fused, as in a search."""
    by_stem, names = {row["file"].stem: row for row in rows}, gallery.names(gallery.faces.tolist())
    main = np.array([names[face] in by_stem for face in gallery.faces.tolist()])
    rows, faces = [by_stem[names[f]] for f in gallery.faces[main].tolist()], gallery.features[main]
    people, ages = (np.array([row[key] for row in rows], int) for key in ("person", "age"))
    rng, found, rates = np.random.default_rng(0), [], []
    for _ in range(40):
        chosen = np.isin(people, rng.choice(np.unique(people), 10, replace=False))
        vectors = Scorer(aim().prior, faces[chosen]).vectors(faces[chosen])
        found.append(hits(vectors @ vectors.T, people[chosen], ages[chosen]))
        ranker = Ranker(aim(), faces[chosen], people[chosen])
        for probe in rng.choice(np.flatnonzero(~chosen), 100):
            ranked = ranker.rank(faces[probe : probe + 1], 10, np.ones(10, bool))
            rates += [likeness.false_match_rate for _, likeness in ranked]
    shares = (np.concatenate(each).mean() for each in zip(*found, strict=True))
    show("  galleries of ten: rank-1, ten years on", ", ".join(f"{x:.1%}" for x in shares))
    show("  strangers reported, for people with a dozen photos", per_thousand(np.array(rates)))


def pair_table(folder):
    return np.genfromtxt(folder / "pairs.csv", None, delimiter=",", names=True, encoding="utf-8")


def pair_accuracy(folder):
    """Through `elapse compare`. A pair with no face counts as different people."""
    table = pair_table(folder)
    scores = np.array(
        [x["score"] for x in elapse("compare", "--pairs", folder / "pairs.csv")], float
    )
    accuracy = np.mean(
        fold_accuracies(np.nan_to_num(scores, nan=-1), table["same"] > 0, table["fold"])
    )
    return f"{accuracy:.2%} of {len(scores)}, {np.isnan(scores).sum()} with no face"


def by_group(bench):
    """The set has no names, so all its photos count as strangers, though a few repeat a person."""
    rows = bench.labels("utkface", "test")
    _, rates = search_all(bench.fresh("searched"), [row["file"] for row in rows])
    for key in ("sex", "group"):
        labels = np.array([row[key] for row in rows])
        for label in np.unique(labels):
            pairs = (labels == label) & (labels == label)[:, None] & ~np.eye(len(rows), dtype=bool)
            reported = f"{per_thousand(rates[pairs])} of {pairs.sum() // 2:,} pairs"
            show(f"UTKFace {key} {label}: strangers reported", reported)


def when_worn(bench):
    rows = bench.labels("utkface", "test")[:300]
    for name, wear in WEAR.items():
        (folder := bench.fresh("made")).mkdir()
        for number, row in enumerate(rows):
            wear(Image.open(row["file"]).convert("RGB")).save(folder / f"{number}.jpg", quality=85)
        scores, rates = search_all(bench.fresh("searched"), sorted(folder.iterdir()))
        pairs = (scores > -1) & ~np.eye(len(rows), dtype=bool)
        reported = f"{per_thousand(rates[pairs])} of {pairs.sum() // 2:,} pairs"
        show(f"UTKFace made {name}: strangers reported", reported)


def search_all(case, files):
    """Every photo against every other. A photo with no face scores below everything."""
    elapse("add", case, *files)
    columns = {file.stem: index for index, file in enumerate(files)}
    scores, rates = np.full((len(files),) * 2, -1.0), np.ones((len(files),) * 2)
    for result in elapse("search", case, *files, "--top", 2 * len(files)):
        row = columns[Path(result["photo"]).stem]
        for candidate in (found for found in result["candidates"] if found["person"] in columns):
            cell = row, columns[candidate["person"]]
            scores[cell], rates[cell] = candidate["score"], candidate["false_match_rate"]
    return scores, rates
