"""Aging, turning and correcting faces, and measuring accuracy, in the real window."""

from datetime import date

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog

from elapse.app.window.dialogs import simple
from elapse.app.window.dialogs.recognisers import RecognisersPanel
from elapse.engine.cases.storing import all_corrections
from elapse.engine.cases.verifying import verify
from elapse.engine.photos import synthetic
from elapse.engine.photos.decoding import decode


def test_each_way_of_seeing_an_age_is_marked(user, photos, monkeypatch, qtbot):
    page = user.window.age
    user.open_tab(page)
    user.click(page.controls.today)
    user.answer(f"{date.today().year - 70}-{date.today():%m}-01")
    assert page.controls.aging.age in (69, 70)
    user.click(page.modes.buttons["Wipe"])
    user.drag(page.original, 60)
    assert (page.original.share > 0.5, page.original.mark()[:11]) == (True, "Age changed")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(photos.collins), ""))
    for mode, view, mark in (
        ("Attention", page.view, "Age changed"),
        ("3D", page.head, "Turned in 3D"),
        ("Strip", page.sheet, "Ages changed"),
        ("Blend", page.sheet, "Blended"),
    ):
        user.click(page.modes.buttons[mode])
        assert view.isVisible()
        assert view.mark().startswith(mark)
    user.click(page.modes.buttons["Beside"])
    user.click(page.controls.play)
    qtbot.waitUntil(lambda: page.controls.play.text() == "Play", timeout=30_000)
    assert page.controls.aging.age == 85


@pytest.mark.parametrize(
    ("tab", "kind"),
    [
        ("age", "Poster"),
        ("age", "Strip"),
        ("age", "Animation"),
        ("pose", "Grid"),
        ("pose", "Picture"),
    ],
)
def test_every_export_is_marked_and_refused_as_a_photo(
    user, elapse, tmp_path, monkeypatch, tab, kind
):
    monkeypatch.setattr(
        simple, "ask_save_path", lambda _, title, name, kinds: tmp_path / "out" / name
    )
    page = getattr(user.window, tab)
    user.open_tab(page)
    user.choose(page.save, kind)
    (path,) = (tmp_path / "out").iterdir()
    assert synthetic.has_margin(decode(path.read_bytes()).pixels)
    _, result, _ = elapse("add", tmp_path / "other case", path)
    assert "synthetic" in result["skipped"][0]["reason"]


def test_a_head_uses_the_persons_other_photos_in_each_style(user):
    page = user.window.pose
    user.open_tab(page)
    assert page.together.text() == "Use 2 photos of this person"
    pictures = []
    for style in range(page.looks.count()):
        page.looks.setCurrentIndex(style)
        user.settle()
        assert page.view.picture.levels[0] not in pictures
        pictures.append(page.view.picture.levels[0])
    user.drag(page.view, 0, -40)
    assert page.view.pitch > 0
    for mode, mark in (("Grid", "Turned in 3D"), ("Fit", "")):
        user.click(page.modes.buttons[mode])
        assert page.sheet.picture.synthetic == mark


def test_the_case_keeps_corrected_faces(user, filled_case):
    page, focus = user.window.photo, user.window.focus
    user.open_tab(page)
    box = page.view.boxes()[0].toRect()
    user.click(page.dismiss)
    assert (focus.analysis.faces, user.window.session.contents.people) == ((), 2)
    user.click(page.draw_box)
    user.drag(page.view, box.width(), box.height(), box.topLeft())
    assert (page.view.boxes()[0].center() - box.center()).manhattanLength() < 0.1 * box.width()
    user.click(page.seed)
    nose = page.view.points[2]
    user.drag(page.view, 12, 0, page.view.to_widget(page.view.picture).map(nose).toPoint())
    user.click(page.apply)
    user.click(page.seed)
    assert page.view.points[2].x() > nose.x() + 1
    (kept,) = all_corrections(filled_case).values()
    assert [correction.kind for correction in kept] == ["dismiss", "box", "points"]
    assert verify(filled_case).problems == []


def test_accuracy_has_a_draggable_threshold_pairs_and_an_export(user, tmp_path):
    page = user.window.accuracy
    user.open_tab(page)
    user.click(page.views.buttons["Scores"])
    plot, reading = page.chart.plot, page.reading.text()
    line = plot.mapFromScene(page.chart.line.scenePos()).x()
    user.drag(plot.viewport(), 80, 0, QPoint(line, plot.height() // 2))
    assert page.reading.text() != reading
    user.click(page.views.buttons["By age"])
    assert "Years apart" in page.breakdown.toPlainText()
    page.export_to(tmp_path / "plots")
    user.settle()
    assert {path.suffix for path in (tmp_path / "plots").iterdir()} == {".png", ".csv"}


def test_an_add_on_ranks_without_rates_and_aim_shows_each_view(user, photos, tiny_recogniser):
    window, page = user.window, user.window.searching
    user.drop(photos.probe)
    user.click(window.face.search)
    assert "at 45°" in page.views.text()
    panel = RecognisersPanel(window.session)
    panel.add(str(tiny_recogniser))
    user.settle()
    user.click(window.face.search)
    assert "not calibrated" in page.summary.text()
    assert [found.likeness.false_match_rate for found in page.result.candidates] == [None, None]
