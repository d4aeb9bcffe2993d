import json
import subprocess
import sys
from pathlib import Path

import pytest

from elapse.engine.cases import browsing
from elapse.engine.cases.case import Case
from elapse.engine.cases.verifying import verify

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the worker forks")


@pytest.mark.parametrize(("mode", "refusals"), [("kill", 0), ("full", 1), ("together", 0)])
def test_every_acknowledged_change_survives(tmp_path, photos, mode, refusals):
    worker = [
        sys.executable,
        Path(__file__).with_name("crash_worker.py"),
        mode,
        tmp_path / "case",
        photos.probe,
    ]
    told = [
        *map(
            json.loads, subprocess.run(worker, capture_output=True, check=True).stdout.splitlines()
        )
    ]
    added, edited, refused, crashed = (
        {name for kind, name in told if kind == wanted}
        for wanted in ("added", "edited", "refused", "crashed")
    )
    assert (len(refused), crashed) == (refusals, set())
    assert len(edited) >= (45 if mode == "together" else 5)

    case = Case(tmp_path / "case")
    statuses = {
        face.name: face.status
        for face in browsing.stored_faces(case, browsing.find_faces(case)).values()
    }
    assert added <= statuses.keys()
    assert {statuses[name] for name in edited} == {"missing"}
    assert verify(case).problems == []
    if mode != "kill":
        assert len(list(case.folder.glob("originals/*/*"))) == len(statuses)
