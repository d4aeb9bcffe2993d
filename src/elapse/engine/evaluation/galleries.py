"""Every labelled face against every other, in bounded memory."""

from collections.abc import Sequence

import numpy as np

from elapse.engine.cases import browsing
from elapse.engine.cases.searching.encodings import face_codes
from elapse.engine.cases.searching.gallery import Gallery
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.results import Evaluation
from elapse.engine.evaluation.tally import Tally
from elapse.engine.matching.blocks import row_blocks, score_blocks
from elapse.engine.matching.method import Matcher, Method
from elapse.engine.matching.poses.branches import REPRESENTATIONS, views_coder
from elapse.engine.progress import Progress, unwatched

MOST_FACES = 200_000


def tally_everyone(
    matcher: Matcher, faces: np.ndarray, people: np.ndarray, ages: np.ndarray, progress: Progress
) -> Tally:
    """`faces` are the matcher's; `people` and `ages` go with them."""
    people = _numbered(people)
    tally = Tally(people, ages)
    blocks = score_blocks(matcher.vectors[faces], progress)
    if matcher.posed:
        parts = row_blocks(len(faces), len(faces) * len(REPRESENTATIONS), progress)
        blocks = ((rows, matcher.scores(faces[rows], faces)) for rows in parts)
    for rows, scores in blocks:
        tally.add_rows(rows, scores)
    return tally


def evaluate_gallery(
    gallery: Gallery, progress: Progress = unwatched, method: Method | None = None
) -> Evaluation:
    """Unnamed faces are left out: nobody has said that they are different people."""
    named, method = gallery.named(), method or Method(gallery.recogniser)
    people = _numbered(gallery.people[named])
    faces, features = gallery.faces[named], gallery.features[named]
    matcher = Matcher(method, features, gallery.features)
    if method.views not in ("", "all"):
        views = face_codes(gallery.case, faces.tolist(), views_coder(), progress)
        matcher.use_views(views, gallery.turned(faces.tolist()))
    tally = tally_everyone(matcher, np.arange(len(faces)), people, features.ages, progress)
    case = gallery.case

    def portraits(items: Sequence[int]) -> list[tuple[bytes, str]]:
        wanted = faces[list(items)].tolist()
        stored = browsing.stored_faces(case, wanted)
        shown = map(stored.get, wanted)
        return [(x.thumbnail, f"{x.name}, {x.age_text}") if x else (b"", "") for x in shown]

    return Evaluation("This case's named people", tally, portraits, int(people.max()) + 1)


def _numbered(people: np.ndarray) -> np.ndarray:
    _, numbers, sizes = np.unique(people, return_inverse=True, return_counts=True)
    if len(sizes) < 2 or sizes.max() < 2:
        raise ElapseError(
            "Measuring accuracy needs at least two named people, one of them with two photos."
        )
    if len(people) > MOST_FACES:
        raise ElapseError(
            f"Accuracy is measured on at most {MOST_FACES:,} named faces, and there are {len(people):,}."
        )
    return numbers
