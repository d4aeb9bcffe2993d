import threading

import pytest

from elapse.app.window.workers import Jobs


@pytest.fixture
def lane(qapp):
    lane = Jobs(qapp)
    yield lane
    lane.close()


def hold(lane, done, key):
    """Start a request that runs until it is released."""
    started, release = threading.Event(), threading.Event()
    lane.submit(lambda: (started.set(), release.wait(), "first")[-1], done, key)
    assert started.wait(30)
    return release


def test_a_moving_slider_shows_the_running_and_the_latest_frame_only(lane, qtbot):
    shown = []
    release = hold(lane, shown.append, "slider")
    for position in range(50):
        lane.submit(lambda position=position: position, shown.append, "slider")
    release.set()
    qtbot.waitUntil(lambda: lane.idle)
    assert shown == ["first", 49]


def test_a_replaced_request_never_arrives(lane, qtbot):
    shown = []
    release = hold(lane, shown.append, "photo")
    lane.replace("photo", lambda: "second", shown.append)
    release.set()
    qtbot.waitUntil(lambda: lane.idle)
    assert shown == ["second"]


def test_cancel_stops_a_job_but_not_the_next(lane, qtbot):
    def endless(progress):
        while not threading.Event().wait(0.01):
            progress(1, 2)

    finished = []
    with qtbot.waitSignal(lane.progressed):
        lane.start("Endless", endless, finished.append)
    lane.cancel()
    lane.start("Next", lambda progress: threading.current_thread(), finished.append)
    qtbot.waitUntil(lambda: lane.idle)
    assert [thread is threading.main_thread() for thread in finished] == [False]
