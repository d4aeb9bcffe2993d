"""Dates as people know them: a day, a month, a year, about a year, or a span of years."""

import re
import warnings
from datetime import date, datetime
from functools import lru_cache

from dateutil import parser

from elapse.engine.errors import ElapseError

ABOUT_YEARS = 2
_ABOUT = re.compile(
    r"^(?:~|(?:about|approx|approximately|around|circa|ca|c)(?![a-z])\.?)\s*|\s*\?$", re.I
)
UNKNOWN = {"", "?", "-", "unknown", "n/a", "unidentified", "unnamed", "none", "null", "#n/a"}
_HOW = "Write it as 2009-04-03, 2009-04, 2009, c. 2009 or 2005-2010."


def tidy_date(text: str) -> str:
    """The stored spelling: `2009-04-03`, `2009-04`, `2009`, `c. 2009`, `2005/2010`, or empty."""
    text = " ".join(text.split())
    if text.casefold() in UNKNOWN:
        return ""
    plain = _ABOUT.sub("", text)
    if span := re.fullmatch(r"(\d{4}) ?(?:[-/\u2013]|to) ?(\d{4})", plain):
        return "/".join(sorted(_calendar_date(year) for year in span.groups()))
    if decade := re.fullmatch(r"(\d{3})0'?s", plain):
        return tidy_date(f"{decade[1]}0/{decade[1]}9")
    return ("c. " if plain != text else "") + _calendar_date(plain.removesuffix(".0"))


def _calendar_date(text: str) -> str:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        raise ElapseError(f'"{text}" looks like a spreadsheet\'s day count, not a date. {_HOW}')
    # Cameras write 2009:04:03, and East Asian lists 2009年4月3日.
    plain = re.sub(r"^(\d{4})[:年](\d\d?)[:月](\d\d?)日?", r"\1-\2-\3", text)
    plain = re.sub(r"^(\d\d?)[./-](\d{4})$|^(\d{4})[./](\d\d?)$", r"\2\3-\1\4", plain)
    try:
        # Whatever differs between two defaults was not in the text.
        first, second = (
            _parse(plain, datetime(*default)) for default in ((2000, 1, 1), (2004, 3, 2))
        )
        swapped = _parse(plain, datetime(2000, 1, 1), day_first=not re.match(r"\d{4}", plain))
    except (ValueError, OverflowError) as error:
        raise ElapseError(f'"{text}" is not a date. {_HOW}') from error
    if first.year != second.year or str(first.year) not in plain:
        raise ElapseError(f'"{text}" is ambiguous: it needs a four-digit year. {_HOW}')
    if swapped != first:
        raise ElapseError(
            f'"{text}" is ambiguous: it could be {swapped.day} {swapped:%B} or {first.day} {first:%B}. '
            f"Write it as {swapped} or {first}."
        )
    if not 1800 <= first.year <= date.today().year + 1:
        raise ElapseError(f'"{text}" is not a plausible date. {_HOW}')
    return first.isoformat()[
        : 4 if first.month != second.month else 7 if first.day != second.day else 10
    ]


def _parse(text: str, default: datetime, day_first: bool = False) -> date:
    with warnings.catch_warnings(action="ignore"):
        return parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()


@lru_cache(maxsize=2**16)
def year_span(stored: str) -> tuple[float, float]:
    """The earliest and latest that a stored date can be, in years; endless if it is unknown."""
    if not stored:
        return -float("inf"), float("inf")
    slack = ABOUT_YEARS if stored.startswith("c. ") else 0
    first, _, last = stored.removeprefix("c. ").partition("/")
    parts = [int(part) for part in first.split("-")]
    lengths = (1, 1 / 12, 1 / 372)
    start = parts[0] + sum(
        (part - 1) * length for part, length in zip(parts[1:], lengths[1:], strict=False)
    )
    return start - slack, (int(last) + 1 if last else start + lengths[len(parts) - 1]) + slack


@lru_cache(maxsize=2**16)
def known_age(born: str, taken: str) -> float | None:
    """The age in a photo, if the dates fix it better than the encoder can guess it."""
    (born_first, born_last), (taken_first, taken_last) = year_span(born), year_span(taken)
    youngest, oldest = taken_first - born_last, taken_last - born_first
    return max(0, (youngest + oldest) / 2) if oldest - youngest <= 6 and 0 <= oldest < 125 else None


def overlap(first: str, second: str) -> bool:
    """Whether two stored dates could be the same day. An unknown one could be any."""
    (start, end), (other_start, other_end) = year_span(first), year_span(second)
    return max(start, other_start) < min(end, other_end) - 1e-6
