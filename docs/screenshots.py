"""Makes the README's and the guide's pictures. Run `python -m docs.screenshots` with a display."""

import os
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from skimage import data

from elapse.engine.cases.case import Case
from elapse.engine.cases.importing.enrolment import enrol
from elapse.engine.cases.importing.entries import Entry
from elapse.engine.photos.files import PhotoFile
from elapse.resources import FOLDER
from tests import samples
from tests.driver import Driver


def shoot(path, width=900):
    user.settle()
    picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
    picture.thumbnail((width, width), Image.Resampling.LANCZOS)
    picture.save(path, optimize=True)


os.environ["ELAPSE_EXAMINER"] = "Examiner 1"
application = QApplication([])
with tempfile.TemporaryDirectory() as scratch:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
    case = Case(Path(scratch, "Sample case"), create=True)
    portraits = {
        "Eileen Collins": Image.fromarray(data.astronaut()),
        "Grace Hopper": samples.hopper(),
    }
    enrol(
        case,
        [
            Entry(PhotoFile(Path(f"{name.split()[1]}.jpg"), samples.encode(image)), name)
            for name, image in portraits.items()
        ],
    )
    Path(scratch, "old print.jpg").write_bytes(
        samples.encode(samples.retaken(samples.collins()).convert("L"))
    )
    user = Driver()
    window, guide = user.window, FOLDER / "guide"
    window.resize(1280, 720)
    window.warm_up()
    user.drop(case.folder)
    user.click_card(window.photos.grid, 1)
    user.open_tab(window.pose)
    shoot(guide / "pose.png")
    user.open_tab(window.age)
    window.age.controls.source_age.setValue(42)
    window.age.slider.setValue(750)
    shoot(guide / "age.png")
    shoot(Path(__file__).with_name("window.png"), 1280)
    user.drop(Path(scratch, "old print.jpg"))
    user.click(window.face.search)
    shoot(guide / "search.png")
    user.click(window.searching.compare)
    shoot(guide / "compare.png")
    user.close()
