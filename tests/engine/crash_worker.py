"""Imports and edits in forked children that are killed, starved of disk, or run side by side.

The photo is analysed once, before forking, so that the children's time is all spent writing.
Prints the changes that were acknowledged, as JSON.
"""

import hashlib
import itertools
import json
import os
import random
import resource
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from elapse.engine.cases import browsing
from elapse.engine.cases.case import Case
from elapse.engine.cases.importing import enrolment
from elapse.engine.cases.importing.entries import Entry
from elapse.engine.cases.organising import people
from elapse.engine.errors import ElapseError
from elapse.engine.faces.analysis import analyse
from elapse.engine.photos.files import PhotoFile

mode, folder, photo = sys.argv[1:]
(ANALYSIS,) = analyse([PhotoFile(Path(photo))])


def distinct_copies(files, known):
    for file in files:
        content = ANALYSIS.content + file.stem.encode()
        yield replace(
            ANALYSIS, file=file, content=content, sha256=hashlib.sha256(content).hexdigest()
        )


def work(child, steps, acknowledge):
    case = Case(folder, create=True)
    for step in steps:
        name = f"person {child}.{step}."
        result = enrolment.enrol(case, [Entry(PhotoFile(Path(f"{name}jpg")), name)])
        if result.skipped:
            raise ElapseError(result.skipped[0].reason)
        acknowledge(["added", name])
        (face,) = browsing.stored_faces(case, browsing.find_faces(case, name)).values()
        people.edit_person(case, face.person, name, "", "missing", "")
        acknowledge(["edited", name])


def start(child, steps, file_limit=None):
    if process := os.fork():
        return process

    def acknowledge(change):
        os.write(1, json.dumps(change).encode() + b"\n")

    try:
        if file_limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
        work(child, steps, acknowledge)
    except ElapseError as error:
        acknowledge(["refused", str(error)])
    except Exception as error:
        acknowledge(["crashed", repr(error)])
    os._exit(0)


enrolment.analyse = distinct_copies
if mode == "kill":
    moments = random.Random(0)
    for child in range(200):
        process = start(child, itertools.count())
        time.sleep(moments.uniform(0, 0.05))
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
elif mode == "full":
    os.waitpid(start(0, range(1000), 300_000), 0)
else:
    for process in [start(child, range(15)) for child in range(3)]:
        os.waitpid(process, 0)
