"""A probe as ranking needs it, and the second stage of a search, which renders the short list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from elapse.engine.cases import dates
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching.encodings import face_codes, kept_codes
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.cases.searching.results import Probe
from elapse.engine.cases.storing import stored_face_like, stored_photo
from elapse.engine.matching.coder import Coder
from elapse.engine.matching.features import Features
from elapse.engine.matching.poses.branches import (
    TITLES,
    Posed,
    adapted_sources,
    shipped_branches,
    views_coder,
)
from elapse.engine.matching.recognisers.recogniser import Recogniser
from elapse.engine.progress import Progress


@dataclass(frozen=True)
class ProbeFaces:
    features: Features
    turned: np.ndarray
    views: Callable[[], np.ndarray]
    """Rendered only if they are asked for."""

    @classmethod
    def of(cls, case: Case, probe: Probe, recogniser: Recogniser) -> "ProbeFaces":
        faces = [analysis.face(number) for analysis, number in probe]
        features = Features.of(faces)
        with case.reading() as database:
            for index, (analysis, _) in enumerate(probe):
                photo = stored_photo(database, analysis.sha256)
                if photo and (face := stored_face_like(database, photo["id"], faces[index])):
                    known = dates.known_age(face["born"] or "", photo["taken"])
                    features.ages[index] = features.ages[index] if known is None else known
        if recogniser.coder:
            features = replace(features, codes=_codes(probe, recogniser.coder))
        turned = np.array([face.turned for face in faces])
        return cls(features, turned, cache(lambda: _codes(probe, views_coder())))

    @classmethod
    def stored(cls, gallery: Gallery, faces: Sequence[int]) -> "ProbeFaces":
        views = cache(lambda: face_codes(gallery.case, faces, views_coder()))
        return cls(gallery.stored_features(faces), gallery.turned(faces), views)

    def posed(self, gallery: Gallery) -> Posed:
        sources = adapted_sources(gallery.ranker.scorer, self.features, self.views())
        return shipped_branches().posed(sources, self.turned)


def rescored(
    gallery: Gallery,
    probe: ProbeFaces,
    places: np.ndarray,
    scores: np.ndarray,
    progress: Progress,
    slow: Callable[[], object],
) -> np.ndarray:
    """Pairs with a turned face are scored across the views. `slow` is told if any must be rendered."""
    faces = gallery.faces[places]
    turned = gallery.turned(faces.tolist())
    wanted = turned | probe.turned.any()
    if not wanted.any():
        return scores
    faces, coder = faces[wanted].tolist(), views_coder()
    if len(kept_codes(gallery.case, faces, coder)) < len(faces):
        slow()
    views = face_codes(gallery.case, faces, coder, progress)
    theirs = ProbeFaces(gallery.features[places[wanted]], turned[wanted], lambda: views)
    fused = shipped_branches().fused(probe.posed(gallery), theirs.posed(gallery))
    scores[:, wanted] = np.where(probe.turned[:, None] | theirs.turned, fused, scores[:, wanted])
    return scores


def view_scores(gallery: Gallery, probe: ProbeFaces, face: int) -> list[tuple[str, float]]:
    """Each representation's score for a candidate, against the probe's likest face."""
    scores = shipped_branches().scores(
        probe.posed(gallery), ProbeFaces.stored(gallery, [face]).posed(gallery)
    )[..., 0]
    best = scores[:, scores[0].argmax()].clip(-1, 1).tolist()
    return [
        (title, score) for title, score in zip(TITLES, best, strict=True) if not np.isnan(score)
    ]


def _codes(probe: Probe, coder: Coder) -> np.ndarray:
    from elapse.engine.faces.copies import Copies  # Loads OpenCV, which the window starts without.
    from elapse.engine.faces.crops import mesh_frame

    faces = [(analysis.content, analysis.face(number)) for analysis, number in probe]
    return np.array(
        [coder.codes(Copies(file).sharp_for([mesh_frame(face.mesh)]), face) for file, face in faces]
    )
