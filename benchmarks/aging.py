"""Contact sheets of the NASA portraits, and how far aging moves age and identity.

The judge is Elapse's own encoder, which also guided the decoder's training, so the figures flatter.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.bench import show
from elapse.engine.faces.analysis import analyse
from elapse.engine.photos.decoding import encoded
from elapse.engine.photos.files import PhotoFile, photo_files
from elapse.engine.synthesis.subject import Subject
from elapse.training.sheets import contact_sheet

AGES = (5, 15, 30, 50, 70)


def subjects(files):
    return [
        Subject(found.content, found.faces[0], found.size)
        for found in analyse(files)
        if found.faces
    ]


def run(bench):
    pictures = []
    for subject in subjects(photo_files([bench.folder("portraits") / "single"])):
        aged = [subject.aged_portrait(subject.face.age, age) for age in (*AGES, 85)]
        pictures += [subject.upright_portrait(), *aged, subject.turned(45), subject.turned(75)]
    sheet = contact_sheet([Image.fromarray(picture).resize((256, 256)) for picture in pictures], 9)
    sheet.save(bench.sheets / "portraits.png")
    show("Contact sheet", bench.sheets / "portraits.png")

    rows = [row for name in ("utkface", "all-age-faces") for row in bench.labels(name, "test")[:60]]
    sources = subjects(PhotoFile(row["file"]) for row in rows)
    originals = np.array([subject.face.code for subject in sources], float)
    for age in AGES:
        aged = (PhotoFile(Path(), encoded(s.aged_photo(s.face.age, age), "PNG")) for s in sources)
        faces = [
            (index, found.faces[0]) for index, found in enumerate(analyse(aged)) if found.faces
        ]
        kept = sum((originals @ face.code).argmax() == index for index, face in faces) / len(
            sources
        )
        looks = np.mean([face.age for _, face in faces])
        show(
            f"Aged to {age}",
            f"looks {looks:.1f}; source ranked first of {len(sources)} in {kept:.0%}",
        )
