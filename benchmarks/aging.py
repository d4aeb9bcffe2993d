"""Aged pictures, as independent judges see them. Sources' ages are estimated, as by default."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from benchmarks.bench import show
from benchmarks.matching import figures
from benchmarks.peers import fetching, judges
from benchmarks.peers.pipeline import Pipeline
from elapse.engine.faces.analysis import analyse
from elapse.engine.faces.describing import identity_crop
from elapse.engine.matching.features import Features
from elapse.engine.matching.recognisers.recogniser import aim
from elapse.engine.matching.scoring import Scorer
from elapse.engine.photos.decoding import decode, encoded
from elapse.engine.photos.files import PhotoFile, photo_files
from elapse.engine.synthesis.ages import Aging
from elapse.engine.synthesis.subject import Subject
from elapse.training.sheets import contact_sheet

AGES = (5, 15, 30, 50, 70)
SETS = ("utkface", "all-age-faces")
SOURCES_A_SET, REAL_A_SET = 60, 40


@dataclass
class Source:
    row: dict
    subject: Subject
    pixels: np.ndarray

    def aged(self, age, source_age=None):
        source_age = self.subject.face.age if source_age is None else source_age
        return self.subject.aged_photo(Aging(source_age, age))

    def crop(self, pixels):
        return identity_crop(pixels, self.subject.face.mesh)


def sources(rows):
    found = zip(rows, analyse(PhotoFile(row["file"]) for row in rows), strict=True)
    return [Source(row, Subject.of(x), decode(x.content).pixels) for row, x in found if x.faces]


def run(bench):
    sface = Pipeline(fetching.yunet(bench), fetching.sface(bench))
    portraits(bench)
    judged(bench, sface)
    likeness_to_later_photos(bench, sface)
    search_with_aged_probes(bench)


def save_sheet(bench, name, pictures, columns):
    tiles = [Image.fromarray(picture).resize((224, 224)) for picture in pictures]
    contact_sheet(tiles, columns).save(bench.work / name)
    show("Contact sheet", bench.work / name)


def portraits(bench):
    pictures = []
    for subject in map(Subject.of, analyse(photo_files([bench.folder("portraits") / "single"]))):
        aged = [subject.aged_portrait(Aging(subject.face.age, age)) for age in (*AGES, 85)]
        pictures += [subject.upright_portrait(), *aged, subject.turned(45), subject.turned(75)]
    save_sheet(bench, "portraits.png", pictures, 9)


def judged(bench, sface):
    age_judge, realism, rng = judges.AgeJudge(), judges.RealismJudge(), np.random.default_rng(0)
    sets = [list(rng.permutation(bench.labels(name, bench.split))) for name in SETS]
    faces = sources([row for rows in sets for row in rows[:SOURCES_A_SET]])
    originals = np.array([sface.main_code(face.pixels) for face in faces])
    unaged = realism.features([face.crop(face.pixels) for face in faces])
    offs, kept, everyone, outputs = [], [], [], []
    for age in AGES:
        # The real faces nearest to this age, as many from each set.
        nearest = (sorted(rows, key=lambda row: abs(float(row["age"]) - age)) for rows in sets)
        real = sources([row for rows in nearest for row in rows[:REAL_A_SET]])
        aged = [face.aged(age) for face in faces]
        real_age = np.nanmean([age_judge.age(face.pixels) for face in real])
        offs.append(np.array([*map(age_judge.age, aged)]) - real_age)
        scores = np.array([*map(sface.main_code, aged)]) @ originals.T
        kept.append(scores.argmax(1) == np.arange(len(faces)))
        wanted = realism.features([face.crop(face.pixels) for face in real])
        made = realism.features([*map(Source.crop, faces, aged)])
        everyone.append(wanted)
        outputs += zip(made, unaged, faces, aged, strict=True)
        show(
            f"Aged to {age}",
            f"judged {real_age + np.nanmean(offs[-1]):.1f}, real faces {real_age:.1f}; "
            f"source first {kept[-1].mean():.1%}; "
            f"KID {judges.kid(made, wanted):.2f}, unaged {judges.kid(unaged, wanted):.2f}",
        )
    labels = [(face.row["sex"], face.row.get("group", "All-Age-Faces")) for face in faces]
    for label in ("all", *sorted({label for both in labels for label in both})):
        chosen = np.array([label in ("all", *both) for both in labels])
        off = np.abs(np.nanmean(np.array(offs)[:, chosen], 1)).mean()
        first = np.array(kept)[1:, chosen].mean()
        show(f"{label}, {chosen.sum()} faces", f"{off:.1f} years off; source first {first:.1%}")
    worst_sheet(bench, np.concatenate(everyone), outputs)


def worst_sheet(bench, real, outputs):
    """The twenty that aging took furthest from every real face."""

    def oddity(output):
        made, source = (np.linalg.norm(real - features, axis=1).min() for features in output[:2])
        return made - source

    worst = sorted(outputs, key=oddity)[-20:]
    save_sheet(bench, "worst.png", [x for *_, face, aged in worst for x in (face.pixels, aged)], 8)


def likeness_to_later_photos(bench, sface):
    """Each photo is aged to its person's first photo ten or more years on, which hides among strangers'."""
    faces = sources(bench.labels("fg-net", bench.split))
    people, ages = (np.array([face.row[key] for face in faces], int) for key in ("person", "age"))
    codes, results = np.array([sface.main_code(face.pixels) for face in faces]), []
    for face, code, person, age in zip(faces, codes, people, ages, strict=True):
        later = np.flatnonzero((people == person) & (ages >= age + 10))
        if len(later):
            wanted = later[ages[later].argmin()]
            scores = np.array([code, sface.main_code(face.aged(ages[wanted], age))]) @ codes.T
            first = scores[:, wanted] > scores[:, people != person].max(1)
            results.append([scores[:, wanted], first])
    for title, (score, first) in zip(("unaged", "aged"), np.mean(results, 0).T, strict=True):
        show(f"FG-NET, {title}: SFace", f"mean {score:.3f}, rank-1 {first:.1%} of {len(results)}")


def search_with_aged_probes(bench):
    """With our own recogniser, on the tuning people: the probe as it is, or aged to each candidate."""
    faces, steps = sources(bench.labels("fg-net", "tune")), np.array([3, 8, 15, 25, 45])
    people, ages = (np.array([face.row[key] for face in faces], int) for key in ("person", "age"))
    features = Features.of([face.subject.face for face in faces])
    scorer = Scorer(aim().prior, features)
    vectors = scorer.vectors(features)
    plain, nearest = vectors @ vectors.T, np.abs(np.log(features.ages[:, None] / steps)).argmin(1)
    aged = plain.copy()
    for place, age in enumerate(steps):
        found = analyse(PhotoFile(x.row["file"], encoded(x.aged(age), "BMP")) for x in faces)
        probes = [(*x.faces, face.subject.face)[0] for x, face in zip(found, faces, strict=True)]
        aged[:, nearest == place] = (
            scorer.vectors(Features.of(probes)) @ vectors[nearest == place].T
        )
    for title, scores in (("as it is", plain), ("aged", aged), ("both", (plain + aged) / 2)):
        show(f"Searching with the probe {title}", figures(scores, people, ages))
