"""CFP frontal against profile: the default, and the multi-pose paper's Table 6."""

import numpy as np

from benchmarks.bench import show
from benchmarks.matching import pair_accuracy, pair_table
from elapse.engine.evaluation.trials import fold_accuracies
from elapse.engine.matching.method import Matcher, Method
from elapse.engine.matching.picking import pick_faces
from elapse.engine.matching.poses.branches import views_coder
from elapse.engine.matching.recognisers.recogniser import aim
from elapse.engine.photos.files import PhotoFile, Pick

VIEWS = ("all", "mirrored", "yaw0", "yaw45", "yaw75", "quadruple", "quintuple", "fused")


def run(bench):
    folder = bench.folder("cfp")
    show("CFP through `elapse compare`", pair_accuracy(folder))
    # As `elapse evaluate --views`, but each face is rendered once for all of them.
    table = pair_table(folder)
    paths, sides = np.unique([table["a"], table["b"]], return_inverse=True)
    picks, (a, b) = [Pick(PhotoFile(folder / path)) for path in paths], sides.reshape(2, -1)
    picked, views = pick_faces(picks, None), pick_faces(picks, views_coder()).features.codes
    for name in VIEWS:
        matcher = Matcher(Method(aim(), "age", views=name), picked.features)
        matcher.use_views(views, picked.turned)
        scores = matcher.scores(a, b).diagonal()
        scores = np.where(picked.usable[a] & picked.usable[b], scores, -1)
        accuracy = np.mean(fold_accuracies(scores, table["same"] > 0, table["fold"]))
        show(f"CFP, --views {name}", f"{accuracy:.2%}")
