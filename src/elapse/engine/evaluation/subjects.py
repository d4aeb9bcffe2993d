"""What can be evaluated: a case's named people, or a labelled folder."""

from pathlib import Path

import numpy as np

from elapse.engine.cases.entries import Entry, named_by_folder
from elapse.engine.cases.gallery import Gallery
from elapse.engine.cases.lists import read_list
from elapse.engine.cases.names import name_key, tidy_name
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.curves import Evaluation, evaluate_vectors
from elapse.engine.matching.calibration import shipped_calibration
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Scorer
from elapse.engine.progress import Progress, unwatched


def evaluate_gallery(gallery: Gallery, progress: Progress = unwatched) -> Evaluation:
    """Unnamed faces are left out: nobody has said that they are different people."""
    return evaluate_vectors(
        gallery.ranker.vectors[gallery.named], gallery.people[gallery.named], progress
    )


def evaluate_folder(
    folder: Path, progress: Progress = unwatched
) -> tuple[Evaluation, list[tuple[Entry, str]]]:
    """Names come from `labels.csv`, or else from a folder for each person. Also gives the failures."""
    from elapse.engine.faces.analysis import analyse  # Loads torch, which a case does not need.

    table = folder / "labels.csv"
    entries = read_list(table) if table.is_file() else named_by_folder([folder])
    entries = [entry for entry in entries if entry.person or entry.file.problem]
    faces, labels, failures = [], [], []
    for done, (entry, analysis) in enumerate(
        zip(entries, analyse(entry.file for entry in entries), strict=True), 1
    ):
        try:
            faces.append(analysis.face(entry.face or 1))
            labels.append(name_key(tidy_name(entry.person)))
        except ElapseError as error:
            failures.append((entry, str(error)))
        progress(done, len(entries))
    features = Features.of(faces)
    vectors = Scorer(shipped_calibration().prior, features).vectors(features)
    return evaluate_vectors(vectors, np.array(labels)), failures
