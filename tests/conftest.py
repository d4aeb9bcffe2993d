import os
import threading
import zipfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests import samples

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["ELAPSE_EXAMINER"] = "first examiner"
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the research data is not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def unpacked(shared_data, tmp_path_factory):
    def unpack(name):
        folder = tmp_path_factory.getbasetemp() / "data" / name
        if not folder.exists():
            with zipfile.ZipFile(shared_data / f"{name}.zip") as archive:
                archive.extractall(folder)
        return folder

    return unpack


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    return samples.write_all(tmp_path_factory.mktemp("photos"))


@pytest.fixture(autouse=True)
def own_recognisers(tmp_path, monkeypatch):
    monkeypatch.setenv("ELAPSE_RECOGNISERS", str(tmp_path / "recognisers"))


@pytest.fixture(scope="session")
def tiny_recogniser(tmp_path_factory):
    return samples.write_recogniser(tmp_path_factory.mktemp("onnx") / "Tiny Net.onnx")


@pytest.fixture
def case(tmp_path):
    from elapse.engine.cases.case import Case

    return Case(tmp_path / "case", create=True)


@pytest.fixture
def filled_case(case, photos):
    """Collins and Hopper, with two photos each."""
    from elapse.engine.cases.importing.enrolment import enrol
    from elapse.engine.cases.importing.entries import named_by_folder

    assert len(enrol(case, named_by_folder([photos.people])).added) == 4
    return case


@pytest.fixture
def open_window(qtbot, tmp_path):
    from PySide6.QtCore import QSettings

    from tests.driver import Driver

    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    drivers = []

    def launch():
        drivers.append(Driver())
        return drivers[-1]

    yield launch
    for driver in drivers:
        driver.close()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("elapse")]


@pytest.fixture
def user(open_window, filled_case):
    user = open_window()
    user.drop(filled_case.folder)
    return user


@pytest.fixture
def elapse(capsys):
    """Runs the command with --json, and gives its status, result and messages."""
    import json

    from elapse.app.cli.main import main

    def run(*arguments, as_json=True):
        try:
            status = main([*map(str, arguments), *["--json"] * as_json])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, json.loads(out) if as_json and out else out, err

    return run
