"""Searching galleries, now and again when photos arrive."""

from collections.abc import Sequence
from dataclasses import replace

from elapse.engine.cases import audit, dates
from elapse.engine.cases.case import Case, Database
from elapse.engine.cases.searching.gallery import Filters, Gallery
from elapse.engine.cases.searching.history import (
    CANDIDATES_KEPT,
    keep_candidates,
    load_search,
    record_searches,
    saved_searches,
)
from elapse.engine.cases.searching.results import Candidate, Probe, Search
from elapse.engine.cases.storing import stored_face_like, stored_photo
from elapse.engine.matching import wording
from elapse.engine.matching.features import Features
from elapse.engine.networks.records import matching_key


def search(
    gallery: Gallery,
    probes: Sequence[Probe],
    top: int = 20,
    filters: Filters | None = None,
    also: Sequence[Gallery] = (),
) -> list[Search]:
    """One search for each probe, in this gallery and the `also` ones. Each case logs it."""
    filters = filters or Filters()
    with gallery.case.reading() as database:
        features = [_probe_features(database, probe) for probe in probes]
    results = record_searches(
        gallery.case, probes, _ranked(gallery, features, top, filters), keep=True
    )
    for other in also:
        theirs = record_searches(
            other.case, probes, _ranked(other, features, top, filters), keep=False
        )
        results = [
            replace(
                ours,
                candidates=sorted(
                    ours.candidates + more.candidates, key=lambda found: -found.likeness.score
                )[:top],
                people_searched=ours.people_searched + more.people_searched,
            )
            for ours, more in zip(results, theirs, strict=True)
        ]
    return results


def rerun_saved(case: Case) -> list[tuple[int, Candidate]]:
    """Run the saved searches again, and flag the credible candidates that they had not listed."""
    if not (saved := saved_searches(case)):
        return []
    gallery, flagged = Gallery(case), []
    for search_id in saved:
        past = load_search(case, search_id)
        (result,) = _ranked(
            gallery, [gallery.stored_features(past.probes)], CANDIDATES_KEPT, past.filters
        )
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
            audit.record(
                case,
                database,
                "search",
                search=search_id,
                models=matching_key(),
                candidates=[c.face for c in new],
            )
        flagged += [(search_id, found) for found in new]
    return flagged


def _probe_features(database: Database, probe: Probe) -> Features:
    features = Features.of([analysis.face(number) for analysis, number in probe])
    for index, (analysis, number) in enumerate(probe):
        if photo := stored_photo(database, analysis.sha256):
            face = stored_face_like(database, photo["id"], analysis.face(number))
            known = dates.known_age(face["born"] or "", photo["taken"]) if face else None
            features.ages[index] = features.ages[index] if known is None else known
    return features


def _ranked(
    gallery: Gallery, probes: Sequence[Features], top: int, filters: Filters
) -> list[Search]:
    allowed = gallery.allowed(filters)
    return [
        Search(
            [
                Candidate(
                    gallery.names[index],
                    int(gallery.faces[index]),
                    likeness,
                    gallery.case,
                    matching_key(),
                )
                for index, likeness in gallery.ranker.rank(probe, top, allowed)
            ],
            int(allowed.sum()),
            filters=filters,
        )
        for probe in probes
    ]
