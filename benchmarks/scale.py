"""How time and memory grow with the case, and ranking a million faces beside FAISS."""

import time

import numpy as np

from benchmarks.bench import cost, in_a_child, show
from benchmarks.inputs import large_case, small_photos

TOP, PROBES = 20, 100


def run(bench):
    for count in (2000, 10_000):
        show(
            f"add, {count:,} small photos",
            cost("add", bench.fresh("added"), small_photos(bench, count)),
        )
    probe = bench.labels("cacd-vs")[0]["file"]
    for count in (10_000, 100_000, 1_000_000):
        case = in_a_child(large_case, bench, count)
        show(f"search, {count:,} faces, as a whole process", cost("search", case, probe))
    case = in_a_child(large_case, bench, 50_000, 10)
    show("evaluate, 50,000 labelled faces", cost("evaluate", case))
    beside_faiss(large_case(bench, 1_000_000))


def beside_faiss(folder):
    import faiss

    from elapse.engine.cases.case import Case
    from elapse.engine.cases.searching.gallery import Gallery

    ranker = Gallery(Case(folder)).ranker
    peer, everyone = (
        faiss.IndexFlatIP(ranker.faces.codes.shape[1]),
        np.ones(len(ranker.starts), bool),
    )
    for start in range(0, len(ranker.faces), 50_000):
        peer.add(ranker.scorer.vectors(ranker.faces[start : start + 50_000]))
    probes = [ranker.faces[place : place + 1] for place in range(0, 10 * PROBES, 10)]

    def timed(rank):
        times, tops = [], []
        for probe in probes:
            began = time.perf_counter()
            tops.append(set(rank(probe)))
            times.append(time.perf_counter() - began)
        return 1000 * np.median(times), tops

    ours, found = timed(lambda probe: [face for face, _ in ranker.rank(probe, TOP, everyone)])
    theirs, exact = timed(lambda probe: peer.search(ranker.scorer.vectors(probe), TOP)[1][0])
    recall = np.mean([len(a & b) / TOP for a, b in zip(found, exact, strict=True)])
    show(
        "Ranking 1,000,000 faces",
        f"{ours:.1f} ms; FAISS {theirs:.1f} ms; {recall:.2%} of its top 20",
    )
