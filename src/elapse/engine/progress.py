"""How long work reports progress. A callback stops the work by raising `Cancelled`."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with how much is done and how much there is."""


class Cancelled(Exception):  # noqa: N818
    pass


def unwatched(done: int, total: int) -> None:
    """The callback for work that nobody is watching."""
