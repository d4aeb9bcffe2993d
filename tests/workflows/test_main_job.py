"""From a dropped photo to a reopened case, in the real window with the shipped weights."""

import sys

import pytest
from PySide6.QtWidgets import QFileDialog, QRadioButton

CONNECTIONS = []
sys.addaudithook(
    lambda event, details: (
        event in ("socket.connect", "socket.sendto", "socket.getaddrinfo")
        and CONNECTIONS.append(details)
    )
)


def shown(view):
    return view.picture.levels[0]


def test_the_main_job(open_window, photos, tmp_path, monkeypatch):
    CONNECTIONS.clear()
    user = open_window()
    window = user.window
    assert window.welcome.isVisible()

    user.drop(photos.group)
    main, other = window.photo.view.boxes()
    user.click(window.photo.view, other.center().toPoint())
    assert (window.face.heading.text(), main.width() > other.width()) == ("Face 2 of 2", True)

    user.open_tab(window.pose)
    assert [view.picture.synthetic for view in window.pose.presets] == ["0°", "45°", "75°"]
    assert shown(window.pose.presets[0]) != shown(window.pose.presets[1])
    before = shown(window.pose.view)
    user.drag(window.pose.view, -150)
    assert (window.pose.view.picture.synthetic, window.pose.slider.value()) == (
        "Turned in 3D to -25°",
        -25,
    )
    assert shown(window.pose.view) != before

    user.open_tab(window.age)
    assert shown(window.age.view) == shown(window.age.original)
    for position in range(100, 751, 10):
        window.age.slider.setValue(position)
    user.settle()
    assert window.age.view.picture.synthetic.endswith("to 75")
    assert shown(window.age.view) != shown(window.age.original)

    user.click(window.photos.clear)
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "case"), "")
    )
    user.drop(photos.people)
    user.click(window.photos.add)
    user.dialog().findChildren(QRadioButton)[2].click()
    user.answer()
    assert window.photos.counts.text() == "4 photos, 2 people"
    user.drop(photos.probe)
    user.click(window.face.search)
    grid = window.searching.grid
    assert user.lines(grid) == ["1. Collins", "2. Hopper"]
    assert not grid.card(grid.keys[0]).image.isNull()

    user.open_tab(window.accuracy)
    (curve,) = window.accuracy.chart.plot.listDataItems()
    assert (curve.xData[-1], curve.yData.min()) == (0, 100)
    assert "Right person first\n100.0%" in window.accuracy.figures.toPlainText()

    user.close()
    user = open_window()
    window = user.window
    window.menus.recent.actions()[0].trigger()
    user.settle()
    assert sorted(user.lines(window.photos.grid)) == [
        "1",
        "1",
        "2",
        "2",
        "probe",
    ]
    user.open_tab(window.gallery)
    assert user.lines(window.gallery.grid) == ["Collins", "Collins", "Hopper", "Hopper"]
    user.open_tab(window.searching)
    window.searching.history.searches.setCurrentIndex(0)
    window.searching.history.searches.activated.emit(0)
    user.settle()
    assert user.lines(window.searching.grid) == ["1. Collins", "2. Hopper"]
    assert CONNECTIONS == []


@pytest.mark.parametrize(
    ("name", "message"), [("coffee", "No face was found"), ("broken", "damaged or incomplete")]
)
def test_a_photo_that_cannot_be_used_gets_a_plain_message(open_window, photos, name, message):
    user = open_window()
    window = user.window
    user.drop(getattr(photos, name))
    assert message in window.photo.caption.text() + window.photo.view.message
    assert not window.face.search.isEnabled()
    user.open_tab(window.age)
    assert message in window.age.view.message
