"""The protocols by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from elapse.engine.errors import ElapseError
from elapse.engine.evaluation.protocols import janus, longitudinal, pair_lists
from elapse.engine.evaluation.protocols.labelled import LABELS_FILE
from elapse.engine.evaluation.protocols.trial import Trial

PROTOCOLS: dict[str, tuple[str, Callable[[Path], Trial]]] = {
    "folder": ("Labelled folder", longitudinal.folder),
    "pairs": ("Pairs by folds", pair_lists.table),
    "fg-net": ("FG-NET", longitudinal.fg_net),
    "cacd-vs": ("CACD-VS", pair_lists.cacd_vs),
    "morph-1": ("MORPH setting 1", partial(longitudinal.morph, setting=1)),
    "morph-2": ("MORPH setting 2", partial(longitudinal.morph, setting=2)),
    "cafr": ("CAFR's ten folds", longitudinal.cafr),
    "lfw": ("LFW", pair_lists.lfw),
    "cfp": ("CFP", pair_lists.cfp),
    "ijb-a": ("IJB-A", janus.ijb_a),
    "cs2": ("CS2", janus.cs2),
    "ijb-c": ("IJB-C", janus.ijb_c),
}


def read_trial(path: Path, protocol: str | None = None) -> Trial:
    """With no protocol: a table of pairs if there is one, and otherwise a labelled folder."""
    if not path.exists():
        raise ElapseError(f"There is no case, folder or table at {path}.")
    is_table = path.is_file() and path.name != LABELS_FILE
    has_pairs = is_table or (path / pair_lists.PAIRS_FILE).is_file()
    title, read = PROTOCOLS[protocol or ("pairs" if has_pairs else "folder")]
    try:
        return read(path)
    except (ValueError, LookupError, TypeError) as error:
        raise ElapseError(f"{path} is not laid out as {title} is ({error!r}).") from error
