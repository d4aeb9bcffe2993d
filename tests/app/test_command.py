import csv
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from pypdf import PdfReader

from elapse.app import system_libraries
from elapse.engine.cases.browsing import overview
from elapse.engine.cases.case import Case
from elapse.engine.cases.searching import decisions
from elapse.engine.cases.searching.history import load_search


def test_analyse_reports_every_photo_and_fails_for_some(elapse, photos):
    status, (group, coffee, broken, absent), _ = elapse(
        "analyse", photos.group, photos.coffee, photos.broken, "absent.jpg"
    )
    assert status == 1
    assert (len(group["faces"]), group["error"]) == (2, None)
    assert {"box", "yaw", "pitch", "roll", "age", "warnings"} <= group["faces"][0].keys()
    assert "No face" in coffee["error"]
    assert "damaged" in broken["error"]
    assert "no such file" in absent["error"]


def test_age_writes_whole_marked_photos_that_cannot_be_enrolled(elapse, photos, tmp_path):
    assert elapse("age", photos.probe, "--to", 8, 40.5, "-o", tmp_path / "out")[0] == 0
    assert sorted(os.listdir(tmp_path / "out")) == ["probe_age40.5.png", "probe_age8.png"]
    aged = Image.open(tmp_path / "out/probe_age8.png")
    assert (aged.width, aged.height > 240) == (240, True)
    status, result, _ = elapse("add", tmp_path / "case", tmp_path / "out")
    assert (status, result["added"]) == (1, [])
    assert all("synthetic" in skipped["reason"] for skipped in result["skipped"])


def test_photos_that_share_a_stem_keep_their_own_output(elapse, photos, tmp_path):
    for photo in (photos.collins, photos.hopper, photos.collins):
        assert elapse("pose", photo, "--yaw", -45, "-o", tmp_path)[0] == 0
    assert sorted(os.listdir(tmp_path)) == ["1-2_yaw-45.png", "1_yaw-45.png"]


def test_add_then_search(elapse, photos, tmp_path):
    case = tmp_path / "case"
    status, result, _ = elapse("add", case, photos.people, photos.broken, "--folder-names")
    assert (status, len(result["added"]), len(result["skipped"])) == (1, 4, 1)
    status, (probe, group, coffee), _ = elapse(
        "search", case, photos.probe, photos.group, photos.coffee, "--top", 50
    )
    assert status == 1
    assert [candidate["person"] for candidate in probe["candidates"]] == ["Collins", "Hopper"]
    assert (
        probe["candidates"][0]["false_match_rate"]
        < 1e-3
        < probe["candidates"][1]["false_match_rate"]
    )
    assert (group["face"], group["faces_found"], group["candidates"][0]["person"]) == (
        1,
        2,
        "Hopper",
    )
    assert (coffee["candidates"], bool(coffee["error"])) == ([], True)
    assert (
        elapse("search", case, photos.group, "--face", 2)[1][0]["candidates"][0]["person"]
        == "Collins"
    )
    assert "no face 3" in elapse("search", case, photos.group, "--face", 3)[1][0]["error"]
    (together,) = elapse("search", case, photos.probe, photos.collins, "--together")[1]
    assert (len(together["photos"]), together["candidates"][0]["person"]) == (2, "Collins")
    assert "excludes nobody" in elapse("search", case, photos.probe, as_json=False)[1]


def test_add_takes_a_list(elapse, photos, tmp_path):
    shutil.copy(photos.group, tmp_path)
    (tmp_path / "list.csv").write_text(
        "photo,person,face\ngroup.jpg,Hopper,1\ngroup.jpg,Collins,2\n"
    )
    status, result, _ = elapse("add", tmp_path / "case", "--list", tmp_path / "list.csv")
    assert (status, [added["person"] for added in result["added"]]) == (0, ["Hopper", "Collins"])


def test_compare_keeps_the_pairs_order(elapse, photos, tmp_path):
    shutil.copy(photos.probe, tmp_path)
    rows = [f"probe.jpg,{other}" for other in (photos.collins, photos.coffee, photos.hopper)]
    (tmp_path / "pairs.csv").write_text("\n".join(["a,b", *rows]))
    status, (same, faceless, different), _ = elapse("compare", "--pairs", tmp_path / "pairs.csv")
    assert status == 1
    assert same["score"] > 0.6 > 0.3 > different["score"]
    assert (faceless["score"], faceless["faces_found"]) == (None, [1, 0])
    assert elapse("compare", photos.collins, photos.probe)[1][0]["score"] == pytest.approx(
        same["score"], abs=0.02
    )


def test_evaluate_takes_a_case_or_a_labelled_folder(elapse, filled_case, photos):
    for folder in (filled_case.folder, photos.people):
        status, result, _ = elapse("evaluate", folder)
        assert [
            status,
            *map(result.get, ("genuine_pairs", "impostor_pairs", "auc", "eer", "rank1")),
        ] == [0, 2, 4, 1, 0, 1]


def test_evaluate_takes_pairs_in_folds(elapse, photos, tmp_path):
    rows = [
        f"{fold},{photos.probe},{other},{same}"
        for fold in (1, 2)
        for other, same in ((photos.collins, 1), (photos.hopper, 0))
    ]
    (tmp_path / "pairs.csv").write_text("\n".join(["fold,a,b,same", *rows]))
    status, result, _ = elapse("evaluate", tmp_path)
    assert (status, result["accuracy"], result["genuine_pairs"]) == (0, 1, 2)


@pytest.mark.parametrize("name", ["=1+1", "<b>x", "../x"])
def test_names_stay_text_in_reports(elapse, photos, tmp_path, qapp, name):
    folder = tmp_path / "case"
    elapse("add", folder, photos.collins, "--person", name)
    elapse("search", folder, photos.probe)
    case = Case(folder)
    decisions.decide(case, 1, load_search(case, 1).candidates[0].face, "lead", "@SUM(<i>)")
    latest = overview(case).audit_hash
    for kind in ("pdf", "csv"):
        assert elapse("report", folder, "-o", tmp_path / f"report.{kind}")[0] == 0
    text = "".join(
        "".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages
    )
    assert all(part in text for part in (name, "@SUM(<i>)", "Lead", latest, "excludesnobody"))
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["person"], row["notes"]) == (name.replace("=", "'="), "'@SUM(<i>)")
    assert sorted(os.listdir(tmp_path)) == ["case", "report.csv", "report.pdf"]
    assert elapse("verify", folder)[1]["ok"]


def test_a_read_only_case_is_searched_with_a_notice(elapse, filled_case, photos):
    database = filled_case.folder / "case.db"
    database.chmod(0o400)
    before = database.read_bytes()
    status, (result,), messages = elapse("search", filled_case.folder, photos.probe)
    assert (status, result["candidates"][0]["person"], "nothing is logged" in messages) == (
        0,
        "Collins",
        True,
    )
    assert elapse("add", filled_case.folder, photos.probe)[0] == 1
    assert database.read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["serch"],
        ["age", "a", "-o", "x", "--to", "200"],
        ["search", "c", "a", "--top", "0"],
        ["compare", "a"],
        ["add", "c", "a", "--born", "03/04/2009"],
    ],
)
def test_wrong_usage_exits_2(elapse, arguments):
    assert elapse(*arguments)[0] == 2


def test_a_failure_is_one_line(elapse, photos, tmp_path):
    assert elapse("search", tmp_path, photos.probe) == (
        1,
        "",
        f"elapse: {tmp_path} is not a case.\n",
    )


@pytest.mark.parametrize("module", ["cli.parser", "cli.reports", "window.main_window"])
def test_help_verify_and_the_first_window_do_not_wait_for_torch(module):
    script = f"import sys, elapse.app.{module}; print({{'torch', 'open3d'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks libraries")
def test_a_missing_library_is_named_by_its_package(monkeypatch, elapse):
    monkeypatch.setattr(system_libraries, "_loads", lambda library: "cursor" not in library)
    monkeypatch.setattr(shutil, "which", lambda program: program == "apt-get")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    status, _, messages = elapse(as_json=False)
    assert (status, "sudo apt-get install -y libxcb-cursor0" in messages) == (1, True)
