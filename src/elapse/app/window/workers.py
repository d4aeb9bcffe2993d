"""Work off the GUI thread. Each lane is one thread, and results come back on the GUI thread."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from elapse.app import system_libraries
from elapse.engine.errors import ElapseError, explained
from elapse.engine.progress import Cancelled, Progress

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Request:
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[str], object] | None
    key: Hashable
    superseded: bool = False
    abandoned: bool = False


class Lane(QObject):
    failed = Signal(str)
    drained = Signal()
    _finished = Signal(object, object, object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, f"elapse-{name}")
        self._requests: list[_Request] = []
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._requests

    def submit(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        key: Hashable = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """A request drops those with its key that have not started.

        One that has started still arrives, or a slider that keeps moving would never show a frame.
        """
        if self._closed:
            return
        for earlier in self._requests:
            earlier.superseded |= key is not None and earlier.key == key
        self._requests.append(request := _Request(work, done, failed, key))
        self._thread.submit(self._run, request)

    def replace(
        self,
        key: Hashable,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """As `submit`, but no earlier request with this key will arrive."""
        self.abandon(key)
        self.submit(work, done, key, failed)

    def abandon(self, key: Hashable) -> None:
        for request in self._requests:
            if request.key == key:
                request.superseded = request.abandoned = True

    def close(self) -> None:
        """Finish the requests that have no key, which may be changes to a case, and drop the rest."""
        self._closed = True
        for request in self._requests:
            request.superseded, request.abandoned = request.key is not None, True
        self._thread.shutdown()

    def _run(self, request: _Request) -> None:
        result, problem = None, None
        try:
            if request.superseded:
                raise Cancelled
            result = request.work()
        except Cancelled:
            request.abandoned = True
        except Exception as error:
            if not isinstance(error, ElapseError | OSError):
                log.exception("Unexpected failure")
            problem = (isinstance(error, ImportError) and system_libraries.advice()) or explained(
                error
            )
        self._finished.emit(request, result, problem)

    def _deliver(self, request: _Request, result: object, problem: str | None) -> None:
        self._requests.remove(request)
        if problem and not request.abandoned:
            (request.failed or self.failed.emit)(problem)
        elif request.done and not request.abandoned:
            request.done(result)
        if self.idle:
            self.drained.emit()


class Jobs(Lane):
    """Long work that the status bar shows and the user can cancel."""

    progressed = Signal(str, int, int)

    def __init__(self, parent: QObject) -> None:
        super().__init__("jobs", parent)
        self._cancellations = 0

    def start(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        cancellations = self._cancellations

        def progress(count: int, total: int) -> None:
            if self._cancellations != cancellations:
                raise Cancelled
            self.progressed.emit(title, count, total)

        def watched() -> T:
            progress(0, 0)
            return work(progress)

        self.submit(watched, done)

    def cancel(self) -> None:
        self._cancellations += 1

    def close(self) -> None:
        self.cancel()
        super().close()
