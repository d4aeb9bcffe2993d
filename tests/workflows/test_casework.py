"""An examiner's day, in the real window."""

import subprocess
import sys

import cv2
import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QLineEdit,
    QPushButton,
    QSlider,
    QTextBrowser,
)

from elapse.app.window.dialogs import simple
from elapse.engine.cases import browsing
from elapse.engine.cases.verifying import verify
from elapse.engine.photos.decoding import decode
from tests.samples import collins, hopper

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_organise_with_undo_then_purge(user):
    window, page = user.window, user.window.gallery
    user.open_tab(page)
    user.click_card(page.grid, 0)
    page.details.name.setText("<b>x")
    page.details.born.setText("03/04/1956")
    user.click(page.details.save)
    assert "ambiguous" in user.news
    assert page.details.name.text() == "<b>x"
    page.details.born.setText("Nov 1956")
    user.click(page.details.save)
    assert (user.lines(page.grid), page.details.born.text()) == (
        ["<b>x"] * 2 + ["Hopper"] * 2,
        "1956-11",
    )

    user.click_card(page.grid, 2, CONTROL)
    user.click(page.merge)
    user.answer()
    assert user.lines(page.grid) == ["<b>x"] * 4
    window.menus.undo.trigger()
    user.settle()
    QTest.keyClicks(page.filter, "hop")
    user.settle()
    assert user.lines(page.grid) == ["Hopper"] * 2

    user.click_card(page.grid, 0)
    user.click(page.delete)
    assert user.lines(page.grid) == ["Hopper"]
    user.click_card(page.grid, 0)
    user.click(page.purge)
    user.answer()
    assert "Photos erased: 2" in user.news
    assert (window.photos.counts.text(), window.menus.undo.isEnabled()) == (
        "2 photos, 1 person",
        False,
    )


def test_search_compare_decide_review_and_report(user, photos, tmp_path, monkeypatch):
    window, page = user.window, user.window.compare
    user.drop(photos.group)
    user.click_card(window.face.grid, 1)
    user.open_tab(window.searching)
    user.click(window.searching.query.keep)
    user.drop(photos.probe)
    user.click(window.searching.query.go)
    assert len(window.searching.probes.keys) == 2
    user.click(window.searching.compare)
    assert page.left.mark() == page.right.mark() == ""
    page.left.dragged(QPointF(30, 0))
    assert page.right.camera.pan.x() == 30
    for aid, mark in (("Match age", "Age changed"), ("Match pose", "Turned in 3D")):
        user.click(page.aids.buttons[aid])
        assert page.left.mark().startswith(mark)

    panel = page.decision
    panel.features["Ears"].setCurrentIndex(1)
    user.click(panel.verdicts["lead"])
    assert panel.earlier.text().startswith("Lead: first examiner")
    panel.examiner.setText("second examiner")
    panel.examiner.editingFinished.emit()
    user.settle()
    assert "Lead" not in panel.earlier.text()
    assert window.searching.grid.card(window.searching.grid.keys[0]).badge == "To review"
    user.click(panel.verdicts["excluded"])
    assert [line.split(":")[0] for line in panel.earlier.text().splitlines()] == [
        "Lead",
        "Excluded",
    ]

    monkeypatch.setattr(simple, "ask_save_path", lambda *_: tmp_path / "report.pdf")
    window.menus.report.trigger()
    window.menus.verify.trigger()
    user.settle()
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert user.news.startswith("The case verifies")


def test_a_saved_picture_is_marked_and_logged(user, filled_case, tmp_path, monkeypatch):
    monkeypatch.setattr(simple, "ask_save_path", lambda *_: tmp_path / "aged.png")
    entries = browsing.revision(filled_case)
    user.open_tab(user.window.age)
    user.choose(user.window.age.save, "Picture")
    assert decode((tmp_path / "aged.png").read_bytes()).synthetic
    assert browsing.revision(filled_case) == entries + 1


def test_paste_a_picture_and_name_its_face(user, photos):
    QGuiApplication.clipboard().setImage(QImage(str(photos.probe)))
    user.window.menus.paste.trigger()
    user.settle()
    QGuiApplication.clipboard().clear()
    user.click(user.window.face.name)
    user.answer("collins")
    assert (user.window.focus.record.name, user.window.focus.record.source) == (
        "Collins",
        "the clipboard",
    )


def test_a_list_asks_which_face_has_the_name(user, photos, tmp_path):
    (tmp_path / "list.csv").write_text(f"photo;person\n{photos.group};Roe\n{photos.coffee};Doe\n")
    user.drop(tmp_path / "list.csv")
    assert "Names to place: 1" in user.news
    assert "No face was found" in user.news
    user.click_card(user.window.photos.grid, 0)
    assert "came with the name Roe" in user.window.face.warnings.text()
    page = user.window.gallery
    user.open_tab(page)
    page.status.setCurrentText("Name not placed")
    user.settle()
    user.click_card(page.grid, 0)
    user.click(page.details.claim)
    assert page.grid.keys == []
    assert (user.window.focus.record.name, user.window.focus.record.questions) == ("Roe", [])


def test_pick_a_still_from_a_video(user, tmp_path):
    writer = cv2.VideoWriter(
        str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (300, 300)
    )
    for image in [hopper().resize((300, 300))] * 5 + [collins()] * 5:
        writer.write(np.asarray(image)[..., ::-1])
    writer.release()
    user.drop((tmp_path / "clip.avi").rename(tmp_path / "影片.avi"))
    dialog = user.dialog()
    dialog.findChild(QSlider).setValue(7)
    user.click(next(found for found in dialog.findChildren(QPushButton) if "still" in found.text()))
    dialog.reject()
    user.click(user.window.face.search)
    assert user.lines(user.window.searching.grid)[0] == "1. Collins"
    assert "frame 7 at 00:00.70" in user.window.focus.record.source


def test_the_window_and_the_command_write_at_once(user, filled_case, photos, qtbot):
    window, page = user.window, user.window.gallery
    user.open_tab(page)
    user.click_card(page.grid, 0)
    command = subprocess.Popen(
        [sys.executable, "-m", "elapse", "add", filled_case.folder, photos.group]
    )
    edits = 0
    while command.poll() is None:
        edits += 1
        page.details.notes.setPlainText(f"note {edits}")
        user.click(page.details.save)
    qtbot.waitUntil(lambda: window.photos.counts.text() == "5 photos, 4 people", timeout=30_000)
    assert (command.returncode, user.news) == (0, "")
    assert browsing.stored_faces(filled_case, [1])[1].notes == f"note {edits}"
    assert verify(filled_case).problems == []


def test_a_read_only_case_can_be_searched_but_not_changed(open_window, filled_case, photos):
    (filled_case.folder / "case.db").chmod(0o400)
    user = open_window()
    user.drop(filled_case.folder)
    assert "nothing is logged" in user.news
    user.drop(photos.probe)
    user.click(user.window.face.search)
    user.click(user.window.searching.compare)
    assert user.window.compare.left.picture
    assert not user.window.compare.decision.verdicts["lead"].isEnabled()


def test_inputs_have_accessible_names_and_the_theme_is_remembered(user, open_window):
    inputs = [
        found
        for kind in (QComboBox, QLineEdit, QSlider, QAbstractItemView)
        for found in user.window.findChildren(kind)
    ]
    own = [
        found
        for found in inputs
        if not found.parent().inherits("QAbstractSpinBox")
        and not found.isHidden()
        and found.window() is user.window
    ]
    assert len(own) > 20
    assert [found for found in own if not found.accessibleName()] == []
    user.window.menus.guide.trigger()
    assert "Search" in user.dialog().findChild(QTextBrowser).toPlainText()
    user.window.set_theme("Light")
    user.close()
    assert open_window().window.theme == "Light"
