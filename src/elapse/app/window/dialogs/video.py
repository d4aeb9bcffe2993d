"""Scrubbing through a video to pick stills."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from elapse.app.window.dialogs.simple import ask
from elapse.app.window.session import Session
from elapse.app.window.widgets.parts import button, label, row, slider
from elapse.app.window.widgets.picture import Picture
from elapse.app.window.widgets.picture_view import PictureView

if TYPE_CHECKING:
    from elapse.engine.photos.video import Video


def pick_stills(parent: QWidget, session: Session, path: Path) -> None:
    def opened() -> "Video":
        from elapse.engine.photos.video import Video

        return Video(path)

    session.frames.submit(opened, lambda video: _scrub(parent, session, video, path.name))


def _scrub(parent: QWidget, session: Session, video: "Video", name: str) -> None:
    view, clock, lane = PictureView("Video frame"), label(wrap=False), session.frames
    position = slider("Frame", 0, video.frames - 1, 25)

    def show(number: int) -> None:
        clock.setText(video.clock(number))
        lane.submit(
            lambda: Picture.of(video.frame(number)), view.show_picture, video, view.show_message
        )

    def keep() -> None:
        number = position.value()
        lane.submit(lambda: video.still(number), lambda still: session.lay_out([still]))

    def finish() -> None:
        lane.abandon(video)
        lane.submit(video.close)

    position.valueChanged.connect(show)
    controls = row(position, clock, button("Take this still", keep, "primary"))
    dialog = ask(parent, f"Pick stills: {name}", "", lambda: None, view, controls)
    dialog.finished.connect(finish)
    dialog.resize(820, 560)
    show(0)
