"""Running a protocol: analysing its photos, and scoring what it asks for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.galleries import tally_everyone
from elapse.engine.evaluation.protocols.trial import Trial
from elapse.engine.evaluation.results import Evaluation
from elapse.engine.evaluation.tally import UNSCORED, Tally
from elapse.engine.faces.analysis import analyse
from elapse.engine.matching.blocks import BLOCK_SCORES, row_blocks
from elapse.engine.matching.method import Matcher, Method
from elapse.engine.matching.picking import pick_faces, picked_face
from elapse.engine.matching.ranking import fused, runs
from elapse.engine.photos.files import Pick
from elapse.engine.progress import Progress, unwatched


def run_trial(trial: Trial, method: Method, progress: Progress = unwatched) -> Evaluation:
    if len(trial.pairs) and len(np.unique(trial.pairs[:, 2])) < 2:
        raise ElapseError("The protocol needs pairs of both kinds: the same person, and not.")
    scorer = _TemplateScorer(trial, method, progress)
    if len(trial.pairs) or trial.searches:
        evaluation = _as_listed(trial, scorer, progress)
    else:
        evaluation = _everyone(trial, scorer, progress)
    return replace(evaluation, failures=[text for _, text in sorted(scorer.picked.errors.items())])


def fold_accuracies(scores: np.ndarray, same: np.ndarray, folds: np.ndarray) -> list[float]:
    """Each fold is judged at the threshold that does best on the other folds."""
    accuracies = []
    for held_out in (folds == fold for fold in np.unique(folds) if np.ptp(folds)):
        order = np.argsort(scores[~held_out])
        gain = np.cumsum(np.where(same[~held_out][order], -1, 1))
        threshold = scores[~held_out][order][gain.argmax() :][:2].mean()
        accuracies.append(float(np.mean((scores[held_out] > threshold) == same[held_out])))
    return accuracies


class _TemplateScorer:
    def __init__(self, trial: Trial, method: Method, progress: Progress) -> None:
        places: dict[Pick, int] = {}
        members = [[places.setdefault(p, len(places)) for p in t.picks] for t in trial.templates]
        self.picks, self._beta = list(places), method.beta
        self.picked = picked = pick_faces(self.picks, method.recogniser.coder, progress)
        members = [[face for face in own if face not in picked.errors] for own in members]
        self._faces = np.array([face for own in members for face in own], int)
        self.counts = np.array([*map(len, members)], int)
        self._starts = np.cumsum(self.counts) - self.counts
        self.first_faces = np.array([own[0] if own else 0 for own in members], int)
        apparent = picked.features.ages[self.first_faces]
        self.ages = np.array([template.age for template in trial.templates], float)
        self.ages = np.where(np.isnan(self.ages), apparent, self.ages)
        # Listed pairs of single photos are scored as `compare` scores them.
        alone = len(trial.pairs) and not trial.searches and self.counts.max() <= 1
        method = replace(method, adaptation=method.adaptation or ("age" if alone else "gallery"))
        self.matcher = Matcher(method, picked.features, picked.features[picked.usable])
        needed = np.zeros(0, int)
        if alone:
            sides = self.first_faces[trial.pairs[:, :2]]
            needed = sides[picked.turned[sides].any(1)]
        elif method.views == "fused":
            needed = np.arange(len(self.picks))
        self.matcher.add_views(self.picks, picked, needed, progress)

    def scores(self, template: int, others: np.ndarray) -> np.ndarray:
        """Multi-pose equation 8."""
        scores = np.full(len(others), UNSCORED, np.float32)
        if not (count := self.counts[template]):
            return scores
        rows = self._faces[self._starts[template] :][:count]
        scored = np.flatnonzero(self.counts[others])
        work = int(self.counts[others].sum()) * max(count, 64)
        for part in filter(len, np.array_split(scored, work // BLOCK_SCORES + 1)):
            columns, starts = runs(self._starts[others[part]], self.counts[others[part]])
            scores[part] = fused(
                self.matcher.scores(rows, self._faces[columns]), starts, self._beta
            )
        return scores

    def portraits(self, faces: np.ndarray) -> list[tuple[bytes, str]]:
        picks = [self.picks[face] for face in faces]
        return [
            (picked_face(analysis, pick).thumbnail, pick.file.stem)
            for pick, analysis in zip(
                picks, analyse(pick.boxed_file for pick in picks), strict=True
            )
        ]


def _people(trial: Trial) -> np.ndarray:
    """A template with no person is its own."""
    numbers: dict[object, int] = {}
    keys = (object() if t.person is None else t.person for t in trial.templates)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _everyone(trial: Trial, scorer: _TemplateScorer, progress: Progress) -> Evaluation:
    usable = scorer.counts > 0
    faces, people = scorer.first_faces[usable], _people(trial)[usable]
    tally = tally_everyone(scorer.matcher, faces, people, scorer.ages[usable], progress)
    return Evaluation(
        trial.title, tally, lambda items: scorer.portraits(faces[list(items)]), len(set(people))
    )


def _as_listed(trial: Trial, scorer: _TemplateScorer, progress: Progress) -> Evaluation:
    people = _people(trial)
    tally = Tally(people, scorer.ages)
    a, b, same, folds = trial.pairs.T
    scores, order = np.zeros(len(a), np.float32), np.argsort(a, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(a[order])) + 1) if len(a) else []
    for done, rows in enumerate(groups):
        progress(done, len(groups))
        scores[rows] = scorer.scores(a[rows[0]], b[rows])
    tally.add_pairs(a, b, scores, same > 0)
    for probes, gallery in trial.searches:
        for block in row_blocks(len(probes), len(gallery), progress):
            table = np.array([scorer.scores(probe, gallery) for probe in probes[block]])
            tally.add_block(probes[block], gallery, table, counted=not len(a))
    if not (tally.by_group.genuine.any() and tally.by_group.impostor.any()):
        raise ElapseError("The protocol needs at least two people, one of them with two photos.")

    def portraits(items: Sequence[int]) -> list[tuple[bytes, str]]:
        return scorer.portraits(scorer.first_faces[list(items)])

    named = all(template.person is not None for template in trial.templates)
    return Evaluation(
        trial.title,
        tally,
        portraits,
        len(set(people)) if named else None,
        fold_accuracies(scores, same > 0, folds),
        int(((scorer.counts[a] == 0) | (scorer.counts[b] == 0)).sum()),
    )
