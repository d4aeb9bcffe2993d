"""Protocols that list pairs of photos in folds: a user's table, LFW, CFP and CACD-VS."""

import re
from pathlib import Path

from elapse.engine.cases.importing.lists import listed_photo, read_table
from elapse.engine.cases.names import name_key
from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols.layout import find_one, lines
from elapse.engine.evaluation.protocols.trial import Template, Trial, paired
from elapse.engine.photos.files import PhotoFile, Pick, photo_files

PAIRS_FILE = "pairs.csv"
_SAME = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_CACD_FOLD = 400


def table(path: Path) -> Trial:
    path = path if path.is_file() else path / PAIRS_FILE
    pairs = []
    for row in read_table(path, ["fold", "a", "b", "same"]):
        same = _SAME.get(re.sub(r"[.,]0+$", "", row.cells["same"].lower()))
        if row.problem or same is None or not row.cells["fold"]:
            problem = row.problem or "It needs a fold, and same must be 1 or 0."
            raise ElapseError(f"Row {row.number} of {path.name}: {problem}")
        a, b = (_photo(listed_photo(path, row.cells[side])) for side in "ab")
        pairs.append((a, b, same, re.sub(r"^0+|[.,]0+$", "", name_key(row.cells["fold"]))))
    return paired("Pairs by folds", pairs)


def lfw(path: Path) -> Trial:
    """`pairs.txt` gives the folds' number and size, then a line for each pair."""
    (_, each), *rows = lines(find_one(path, "pairs.txt"))
    files = {file.path.stem: file for file in photo_files([path])}

    def photo(name: str, number: str) -> Template:
        stem = f"{name}_{int(number):04d}"
        return _photo(files.get(stem) or PhotoFile(path / name / f"{stem}.jpg"), name)

    pairs = []
    for place, row in enumerate(rows):
        # A true pair's line names its person only once.
        same, fold = len(row) == 3, place // (2 * int(each))
        pairs.append((photo(*row[:2]), photo(row[0 if same else 2], row[-1]), same, fold))
    return paired("LFW", pairs)


def cfp(path: Path) -> Trial:
    """The frontal-profile protocol: each line of a fold numbers a frontal photo and a profile."""
    protocol = find_one(path, "Pair_list_F.txt").parent
    frontal, profile = (
        {
            int(number): _photo(PhotoFile(protocol / name), Path(name).parts[-3])
            for number, name in lines(protocol / f"Pair_list_{view}.txt")
        }
        for view in "FP"
    )
    return paired(
        "CFP frontal-profile",
        (
            (frontal[int(a)], profile[int(b)], kind == "same", fold.name)
            for fold in sorted((protocol / "Split" / "FP").glob("[0-9]*"))
            for kind in ("same", "diff")
            for a, b in lines(fold / f"{kind}.txt")
        ),
    )


def cacd_vs(path: Path) -> Trial:
    """Photos are named 0000_0.jpg and 0000_1.jpg. Each fold is 200 true pairs, then 200 false."""
    names = ((re.fullmatch(r"(\d+)_([01])", file.path.stem), file) for file in photo_files([path]))
    files = {(int(name[1]), name[2]): _photo(file) for name, file in names if name}
    if not files:
        raise ElapseError(f"{path} holds no photos with names like 0000_0.jpg.")
    return paired(
        "CACD-VS",
        (
            (files[n, "0"], files[n, "1"], n % _CACD_FOLD < _CACD_FOLD // 2, n // _CACD_FOLD)
            for n in sorted({number for number, _ in files})
        ),
    )


def _photo(file: PhotoFile, person: str | None = None) -> Template:
    return Template((Pick(file),), person)
