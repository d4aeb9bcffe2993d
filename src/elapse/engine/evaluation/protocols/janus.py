"""The template protocols of IJB-A, CS2 and IJB-C. Their boxes are used, but not their seed points."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from elapse.engine.cases.importing.lists import read_table
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols.layout import find_all, find_one
from elapse.engine.evaluation.protocols.trial import Template, Trial
from elapse.engine.photos.corrections import Correction
from elapse.engine.photos.files import PhotoFile, Pick


def ijb_a(path: Path) -> Trial:
    reader = _Reader(path)
    pairs = [
        reader.pairs(
            file, reader.read(file.with_name(file.name.replace("comparisons", "metadata"))), fold
        )
        for fold, file in enumerate(find_all(path, "split*/verify_comparisons_*.csv"))
    ]
    searches = [
        reader.search(file, file.with_name(file.name.replace("probe", "gallery")))
        for file in find_all(path, "split*/search_probe_*.csv")
    ]
    if not (pairs or searches):
        raise ElapseError(f"{path} holds no IJB-A_11_sets or IJB-A_1N_sets.")
    return Trial("IJB-A", reader.templates, np.vstack([np.zeros((0, 4), int), *pairs]), searches)


def cs2(path: Path) -> Trial:
    find_one(path, pattern := "split*/test_*_A_probe.csv")
    reader = _Reader(path)
    searches = [
        reader.search(file, file.with_name(file.name.replace("probe", "gal")))
        for file in find_all(path, pattern)
    ]
    return Trial("CS2", reader.templates, searches=searches)


def ijb_c(path: Path) -> Trial:
    protocols, reader = find_one(path, "ijbc_1N_probe_mixed.csv").parent, _Reader(path)
    probes, *galleries = (
        reader.read(protocols / f"ijbc_1N_{name}.csv")
        for name in ("probe_mixed", "gallery_G1", "gallery_G2")
    )
    pairs = reader.pairs(
        protocols / "ijbc_11_G1_G2_matches.csv", probes | galleries[0] | galleries[1], 0
    )
    searches = [(_places(probes), _places(gallery)) for gallery in galleries]
    return Trial("IJB-C", reader.templates, pairs, searches)


def _places(templates: dict[int, int]) -> np.ndarray:
    return np.array(list(templates.values()), int)


class _Reader:
    def __init__(self, root: Path) -> None:
        self._media = root / "images" if (root / "images").is_dir() else root
        self.templates: list[Template] = []

    def read(self, table: Path) -> dict[int, int]:
        """Each template's place in `templates`, by its id in this table."""
        picks = defaultdict(list)
        for row in read_table(table, ["templateid", "subjectid", "photo"]):
            picks[int(row.cells["templateid"]), row.cells["subjectid"]].append(
                self._pick(row.cells)
            )
        first = len(self.templates)
        self.templates += [Template(tuple(own), person) for (_, person), own in picks.items()]
        return {template: first + place for place, (template, _) in enumerate(picks)}

    def search(self, probes: Path, gallery: Path) -> tuple[np.ndarray, np.ndarray]:
        return _places(self.read(probes)), _places(self.read(gallery))

    def pairs(self, table: Path, places: dict[int, int], fold: int) -> np.ndarray:
        listed = np.loadtxt(
            table, int, delimiter=",", ndmin=2, usecols=(0, 1), encoding="utf-8-sig"
        )
        ids, which = np.unique(listed, return_inverse=True)
        known = np.array([places[each] for each in ids.tolist()])
        people = np.unique([str(self.templates[i].person) for i in known], return_inverse=True)[1]
        a, b = which.reshape(-1, 2).T
        return np.column_stack([known[a], known[b], people[a] == people[b], np.full(len(a), fold)])

    def _pick(self, cells: dict[str, str]) -> Pick:
        x, y, width, height = (
            float(cells.get(f"face{name}") or "nan") for name in ("x", "y", "width", "height")
        )
        box = Correction("box", ((x, y), (x + width, y + height))) if width > 0 else None
        return Pick(PhotoFile(self._media / cells["photo"]), box=box)
