"""Searching galleries, now and again when photos arrive."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from elapse.engine.cases import audit
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching.gallery import Filters, Gallery
from elapse.engine.cases.searching.history import (
    CANDIDATES_KEPT,
    keep_candidates,
    load_search,
    record_searches,
    saved_searches,
)
from elapse.engine.cases.searching.probes import ProbeFaces, rescored
from elapse.engine.cases.searching.results import Candidate, Probe, Search
from elapse.engine.matching import wording
from elapse.engine.matching.ranking import Rescorer
from elapse.engine.progress import Progress, unwatched

Preview = Callable[[Search], object]


def search(
    gallery: Gallery,
    probes: Sequence[Probe],
    top: int = 20,
    filters: Filters | None = None,
    also: Sequence[Gallery] = (),
    progress: Progress = unwatched,
    preview: Preview | None = None,
) -> list[Search]:
    """One search for each probe, in this gallery and the `also` ones. Each case logs it.

    `preview` gets the first ranking, if re-ranking it will take a while.
    """
    faces = [ProbeFaces.of(gallery.case, probe, gallery.recogniser) for probe in probes]
    by_case = []
    for each in (gallery, *also):
        first = preview if each is gallery else None
        ranked = [
            _reranked(each, probe, max(top, CANDIDATES_KEPT), filters or Filters(), progress, first)
            for probe in faces
        ]
        by_case.append(record_searches(each.case, probes, ranked, keep=each is gallery))
    return [
        replace(
            results[0],
            candidates=sorted(
                (found for result in results for found in result.candidates),
                key=lambda found: -found.likeness.score,
            )[:top],
            people_searched=sum(result.people_searched for result in results),
        )
        for results in zip(*by_case, strict=True)
    ]


def rerun_saved(
    case: Case, load: Callable[[Case], Gallery] = Gallery
) -> list[tuple[int, Candidate]]:
    """Run the saved searches again, and flag the credible candidates that they had not listed."""
    if not (saved := saved_searches(case)):
        return []
    gallery, flagged = load(case), []
    for search_id in saved:
        past = load_search(case, search_id)
        probe = ProbeFaces.stored(gallery, past.probes)
        result = _reranked(gallery, probe, CANDIDATES_KEPT, past.filters)
        listed = {candidate.face for candidate in past.candidates} | set(past.probes)
        new = [
            replace(found, flagged=True)
            for found in result.candidates
            if found.face not in listed
            and wording.is_credible(found.likeness, result.people_searched)
        ]
        with case.writing() as database:
            keep_candidates(database, search_id, new)
            database.execute(
                "UPDATE searches SET people_searched = ? WHERE id = ?",
                (result.people_searched, search_id),
            )
            faces = [found.face for found in new]
            audit.record(
                case, database, "search", search=search_id, models=result.models, candidates=faces
            )
        flagged += [(search_id, found) for found in new]
    return flagged


def _reranked(
    gallery: Gallery,
    probe: ProbeFaces,
    top: int,
    filters: Filters,
    progress: Progress = unwatched,
    preview: Preview | None = None,
) -> Search:
    allowed, models = gallery.allowed(filters), gallery.recogniser.key

    def ranked(rescore: Rescorer | None) -> Search:
        best = gallery.ranker.rank(probe.features, top, allowed, rescore)
        faces = gallery.faces[[index for index, _ in best]].tolist()
        names = gallery.names(faces)
        candidates = [
            Candidate(names[face], face, likeness, gallery.case, models)
            for face, (_, likeness) in zip(faces, best, strict=True)
            if face in names
        ]
        return Search(candidates, int(np.count_nonzero(allowed)), filters=filters, models=models)

    def across_views(places: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return rescored(
            gallery, probe, places, scores, progress, lambda: preview and preview(ranked(None))
        )

    return ranked(None if gallery.recogniser.coder else across_views)
