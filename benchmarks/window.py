"""The real window: how soon it answers, and how long its thread ever stalls."""

import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.bench import cost, in_a_child, show
from benchmarks.inputs import large_case, large_photos
from elapse.engine.cases.case import Case
from tests.driver import Driver


def megabytes(kind="VmRSS"):
    """As Linux reports it. VmHWM is the peak."""
    fields = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return f"{int(fields[kind].split()[0]) / 1024:,.0f} MB"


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


def until(done):
    while not done():
        QApplication.processEvents()
        time.sleep(0.001)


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


def run(bench):
    photos = in_a_child(large_photos, bench)
    cases = {count: in_a_child(large_case, bench, count) for count in (10_000, 1_000_000)}
    labelled = in_a_child(large_case, bench, 10_000, 10)
    show("Launch to a painted window", min(cost(module="benchmarks.launch") for _ in range(3)))
    _application = QApplication.instance() or QApplication([])
    settings = str(bench.fresh("settings"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
    user = Driver()
    with timed(user, "Loading the models"):
        user.window.warm_up()
    exploring(user, photos)
    profile = next(row["file"] for row in bench.labels("cfp", "test") if row["view"] == "profile")
    for count, case in cases.items():
        with Case(case).writing() as database:
            database.execute("DELETE FROM codes")
        casework(user, f"{count:,} faces", case, {"frontal": photos / "2.jpg", "profile": profile})
    show("Peak memory", megabytes("VmHWM"))
    user.drop(labelled)
    with timed(user, "Measuring accuracy on 10,000 faces"):
        user.open_tab(user.window.accuracy)
    user.close()


def exploring(user, photos):
    window = user.window
    user.drop(photos / "0.jpg")
    with timed(user, "Dropping a 12 MP photo, to faces, 3D views and a slider"):
        user.drop(photos / "1.jpg")
        user.open_tab(window.pose)
        user.open_tab(window.age)
    frames(user, "Age slider to painted frame", window.age.slider.setValue, range(100, 800, 3))
    before = megabytes()
    for move in range(10_000):
        window.age.slider.setValue(100 + move % 700)
        QApplication.processEvents()
    user.settle()
    show("Memory before and after 10,000 slider moves", f"{before}, {megabytes()}")
    user.open_tab(window.pose)
    frames(user, "Yaw to painted frame", window.pose.slider.setValue, range(-90, 90))
    user.click(window.photos.clear)


def casework(user, size, case, probes):
    window = user.window
    window.tabs.setCurrentWidget(window.gallery)
    with timed(user, f"Opening a case of {size}, ready to search"):
        began = time.perf_counter()
        user.drop(case, settle=False)
        until(lambda: window.session.case and window.session.case.folder == case)
        show("  its gallery shown", f"{time.perf_counter() - began:.2f} s")
    bar = window.gallery.grid.verticalScrollBar()
    jumps = range(0, bar.maximum(), bar.maximum() // 40)
    frames(user, "  jumping in the gallery", bar.setValue, jumps)
    frames(user, "  filtering it", window.gallery.filter.setText, ["0", "04", "04a", "", "A1", ""])
    for kind, probe in probes.items():
        user.drop(probe)
        for views in ("no views cached", "views cached"):
            with timed(user, f"  {kind} search, {views}"):
                began, before = time.perf_counter(), window.searching.result
                window.search()
                until(lambda before=before: window.searching.result is not before)
                show("    first ranking", f"{time.perf_counter() - began:.2f} s")
