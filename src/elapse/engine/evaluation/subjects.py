"""What can be evaluated: a case's named people, a labelled folder, or a table of pairs."""

from pathlib import Path

import numpy as np

from elapse.engine.cases.case import Case, is_case
from elapse.engine.cases.importing.entries import named_by_folder
from elapse.engine.cases.importing.lists import read_list
from elapse.engine.cases.names import given_name, name_key
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.curves import Evaluation, Roc, evaluate_vectors
from elapse.engine.evaluation.pairs import PROTOCOL_FILE, evaluate_pairs
from elapse.engine.matching.calibration import shipped_calibration
from elapse.engine.matching.features import Features
from elapse.engine.matching.scoring import Scorer
from elapse.engine.progress import Progress, unwatched


def evaluate_path(path: Path, progress: Progress = unwatched) -> tuple[Roc, list[str]]:
    """The measures, and a message for each photo or pair that could not be used."""
    if is_case(path):
        return evaluate_gallery(Gallery(Case(path), progress), progress), []
    if (table := path if path.is_file() else path / PROTOCOL_FILE).is_file():
        by_folds = evaluate_pairs(table, progress)
        return by_folds, by_folds.errors
    if not path.is_dir():
        raise ElapseError(f"There is no case, folder or table at {path}.")
    return _evaluate_folder(path, progress)


def evaluate_gallery(gallery: Gallery, progress: Progress = unwatched) -> Evaluation:
    """Unnamed faces are left out: nobody has said that they are different people."""
    return evaluate_vectors(
        gallery.ranker.vectors[gallery.named], gallery.people[gallery.named], progress
    )


def _evaluate_folder(folder: Path, progress: Progress) -> tuple[Evaluation, list[str]]:
    """Names come from `labels.csv`, or else from a folder for each person."""
    from elapse.engine.faces.analysis import analyse  # Loads torch, which a case does not need.

    table = folder / "labels.csv"
    entries = read_list(table) if table.is_file() else named_by_folder([folder])
    entries = [entry for entry in entries if given_name(entry.person) or entry.file.problem]
    faces, labels, failures = [], [], []
    for done, (entry, analysis) in enumerate(
        zip(entries, analyse(entry.file for entry in entries), strict=True), 1
    ):
        try:
            faces.append(analysis.face(entry.face or 1))
            labels.append(name_key(given_name(entry.person)))
        except ElapseError as error:
            failures.append(f"{entry.file.label}: {error}")
        progress(done, len(entries))
    features = Features.of(faces)
    vectors = Scorer(shipped_calibration().prior, features).vectors(features)
    return evaluate_vectors(vectors, np.array(labels)), failures
