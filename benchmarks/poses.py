"""CFP frontal against profile: the default, and the multi-pose paper's Table 6."""

from benchmarks.bench import elapse, show
from benchmarks.matching import pair_accuracy

VIEWS = ("all", "mirrored", "yaw0", "yaw45", "yaw75", "quadruple", "quintuple")


def run(bench):
    folder = bench.folder("cfp")
    show("CFP through `elapse compare`", pair_accuracy(folder))
    for views in VIEWS:
        found = elapse("evaluate", folder, "--views", views)
        show(f"CFP, --views {views}", f"{found['accuracy']:.2%}; EER {found['eer']:.2%}")
