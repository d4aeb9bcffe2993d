"""Results on standard output; progress and messages on standard error."""

import json
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence


def say(message: str) -> None:
    print(("\r\033[K" if sys.stderr.isatty() else "") + printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """A name or path cannot move the cursor or recolour the terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[printable(str(cell)) for cell in row] for row in rows]
    if not lines:
        return
    lines = [list(headings), *lines] if headings else lines
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(
                cell + " " * (width - _width(cell))
                for cell, width in zip(line, widths, strict=True)
            ).rstrip()
        )


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text
    )


class ProgressLine:
    """Rewrites one line on a terminal; in a log, adds a line now and then."""

    def __init__(self, doing: str) -> None:
        self._doing, self._shown = doing, time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        live = sys.stderr.isatty()
        if live and done == total:
            print("\r\033[K", end="", file=sys.stderr)
        elif time.monotonic() - self._shown > (0.2 if live else 10):
            self._shown = time.monotonic()
            print(
                f"{self._doing}: {done:,} of {total:,}",
                end="\033[K\r" if live else "\n",
                file=sys.stderr,
            )
