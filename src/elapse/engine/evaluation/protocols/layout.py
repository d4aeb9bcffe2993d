"""Finding and reading a published protocol's own files."""

from pathlib import Path

from elapse.engine.errors import ElapseError


def find_all(root: Path, pattern: str) -> list[Path]:
    """Up to three folders down, without walking a set's hundreds of thousands of photos."""
    for depth in range(4):
        if found := sorted(root.glob("*/" * depth + pattern)):
            return found
    return []


def find_one(root: Path, pattern: str) -> Path:
    if not (found := find_all(root, pattern)):
        raise ElapseError(f"{root} holds no {pattern}.")
    return found[0]


def lines(path: Path) -> list[list[str]]:
    """Each line's words, which commas or spaces part."""
    rows = (line.replace(",", " ").split() for line in path.read_text("utf-8-sig").splitlines())
    return [row for row in rows if row]
