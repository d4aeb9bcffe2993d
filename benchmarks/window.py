"""The real window: how soon it answers, and how long its thread ever stalls."""

import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.bench import elapse, large_photos, seconds, show
from elapse.engine.cases.case import Case
from tests.driver import Driver

FACES = 100_000


@contextmanager
def timed(user, name):
    beats = [time.perf_counter()]
    heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    yield
    user.settle()
    heart.stop()
    beats.append(time.perf_counter())
    show(name, f"{beats[-1] - beats[0]:.2f} s; longest stall {1000 * np.diff(beats).max():.0f} ms")


def frames(user, name, move, positions):
    times = []
    for position in positions:
        began = time.perf_counter()
        move(position)
        user.settle()
        times.append(time.perf_counter() - began)
    show(
        name,
        "median {:.0f} ms, 95th percentile {:.0f} ms".format(
            *1000 * np.percentile(times, [50, 95])
        ),
    )


def big_case(bench):
    """FG-NET's faces repeated as made-up people. The originals are not repeated."""
    folder = bench.scratch / "big"
    elapse("add", folder, bench.folder("fg-net") / "images")
    with Case(folder).writing() as database:
        real = database.execute("SELECT max(id) FROM faces").fetchone()[0]
        for shift in range(real, FACES, real):
            for statement in (
                "INSERT INTO photos SELECT id + :n, sha256 || :n, suffix, name, source, added, width, height,"
                " faces_found, taken, notes, '', '' FROM photos",
                "INSERT INTO people SELECT id + :n, name || ' ' || :n, name_key || ' ' || "
                ":n, 0, '', '', '' FROM people",
                "INSERT INTO faces SELECT id + :n, photo + :n, number, frame, person + :n, 0 FROM faces",
                "INSERT INTO encodings SELECT face + :n, models, code, age, hard, warnings FROM encodings",
                "INSERT INTO thumbnails SELECT face + :n, jpeg FROM thumbnails",
            ):
                database.execute(f"{statement} WHERE rowid <= :real", {"n": shift, "real": real})
    return folder


def run(bench):
    photos, case = large_photos(bench, 2), big_case(bench)
    show("Launch to a painted window", f"{seconds(module='benchmarks.launch'):.2f} s")
    _application = QApplication.instance() or QApplication([])
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(bench.scratch))
    user = Driver()
    window = user.window
    with timed(user, "Loading the models"):
        window.warm_up()
    user.drop(photos / "0.jpg")
    with timed(user, "Dropping a 12 MP photo, to faces"):
        user.drop(photos / "1.jpg")
    with timed(user, "Opening Pose, to four views"):
        user.open_tab(window.pose)
    frames(user, "Yaw to painted frame", window.pose.slider.setValue, range(-60, 60))
    with timed(user, "Opening Age"):
        user.open_tab(window.age)
    frames(user, "Age slider to painted frame", window.age.slider.setValue, range(100, 800, 5))
    user.open_tab(window.gallery)
    with timed(user, f"Opening a case of {FACES:,} faces"):
        user.drop(case)
    bar = window.gallery.grid.verticalScrollBar()
    frames(
        user,
        "Gallery: jump to loaded thumbnails",
        bar.setValue,
        range(0, bar.maximum(), bar.maximum() // 40),
    )
    frames(
        user,
        "Gallery: filter",
        window.gallery.filter.setText,
        ["0", "04", "04a", "", "A1", "A12", ""],
    )
    with timed(user, "Search"):
        window.search()
    user.close()
