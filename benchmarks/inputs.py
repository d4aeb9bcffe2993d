"""Large inputs, made from the research sets."""

import shutil

import numpy as np
from PIL import Image

from benchmarks.bench import elapse
from elapse.engine.cases.case import Case
from elapse.engine.matching.scoring import unit
from elapse.engine.networks.records import matching_key

_BATCH = 50_000


def small_photos(bench, count):
    def make(folder):
        folder.mkdir()
        for row in (bench.labels("cacd-vs") + bench.labels("utkface"))[:count]:
            shutil.copy(row["file"], folder)

    return bench.kept(f"small {count}", make)


def large_photos(bench, count=100):
    """12 MP JPEGs, enlarged from the NASA portraits, with grain so that they weigh what real ones do."""

    def make(folder):
        folder.mkdir()
        grain = np.random.default_rng(0).integers(-6, 7, (4000, 3000, 1), np.int16)
        portraits = sorted((bench.folder("portraits") / "single").iterdir())
        for index, path in enumerate(portraits):
            pixels = np.asarray(Image.open(path).convert("RGB").resize((3000, 4000))) + grain
            photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
            photo.save(folder / f"{index}.jpg", quality=90)
        for index in range(len(portraits), count):
            # Trailing bytes make each a different file.
            content = (folder / f"{index % len(portraits)}.jpg").read_bytes()
            (folder / f"{index}.jpg").write_bytes(content + bytes(index))

    return bench.kept(f"large {count}", make)


def large_case(bench, count, photos_each=1):
    """FG-NET's faces, then made-up ones whose codes have the same mean and covariance.

    A made-up face borrows a real one's age and original, and has no thumbnail.
    """

    def enrol(folder):
        elapse("add", folder, bench.folder("fg-net") / "images")

    def make(folder):
        shutil.copytree(bench.kept(f"real faces {matching_key()}", enrol), folder)
        with Case(folder).writing() as database:
            real = database.execute(
                "SELECT photo, frame, models, age, hard, warnings, code FROM faces"
                " JOIN encodings ON face = id"
            ).fetchall()
            for start in range(len(real), count, _BATCH):
                _make_up(database, real, range(start, min(count, start + _BATCH)), photos_each)

    return bench.kept(f"case {count} {photos_each} {matching_key()}", make)


def _make_up(database, real, places, photos_each):
    rng = np.random.default_rng(places.start)
    codes = np.array([np.frombuffer(row["code"], "<f2") for row in real], float)
    made = rng.multivariate_normal(codes.mean(0), np.cov(codes.T), len(places))
    people = {n: n + 1 - (n - len(real)) % photos_each for n in places}
    if photos_each > 1:
        made += made[[max(0, person - 1 - places.start) for person in people.values()]]
    like = {n: real[n % len(real)] for n in places}
    statements = {
        "INSERT OR IGNORE INTO people VALUES (?1, 'Made up ' || ?1, 'made up ' || ?1, 1, '', '', '')": (
            (person,) for person in people.values()
        ),
        "INSERT INTO photos VALUES (?1, ?1, '', ?1, '', '', 1, 1, 1, '', '', '', '')": (
            (n + 10,) for n in places
        ),
        "INSERT INTO faces VALUES (?1, ?2, ?1, ?3, ?4, 0)": (
            (n + 1, *like[n][:2], people[n]) for n in places
        ),
        "INSERT INTO encodings (face, models, age, hard, warnings, code) VALUES (?, ?, ?, ?, ?, ?)": (
            (n + 1, *like[n][2:6], code.tobytes())
            for n, code in zip(places, unit(made).astype("<f2"), strict=True)
        ),
        "INSERT INTO thumbnails VALUES (?, x'')": ((n + 1,) for n in places),
    }
    for statement, rows in statements.items():
        database.executemany(statement, rows)
