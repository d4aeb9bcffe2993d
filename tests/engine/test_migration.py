import hashlib
import sqlite3
from contextlib import closing
from importlib.resources import files

import pytest

from elapse.engine.cases.case import FORMAT, Case
from elapse.engine.cases.searching import decisions
from elapse.engine.cases.verifying import verify

RELEASED = {1: "50f0a2a6182d82d0"}


def tables(folder):
    with closing(sqlite3.connect(folder / "case.db")) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {name: database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}
        return database.execute("PRAGMA user_version").fetchone()[0], rows


@pytest.fixture
def format_1(filled_case, photos, elapse, tmp_path, monkeypatch):
    """A case with every kind of row, in the tables of format 1 alone."""
    elapse("search", filled_case.folder, photos.probe, "--save")
    decisions.decide(filled_case, 1, 1, "lead", "the ears")
    _, rows = tables(filled_case.folder)
    (filled_case.folder / "case.db").unlink()
    (filled_case.folder / "case.db").touch()
    with monkeypatch.context() as patch:
        patch.setattr("elapse.engine.cases.case.FORMAT", 1)
        with Case(filled_case.folder).writing() as database:
            database.execute("PRAGMA defer_foreign_keys=ON")
            for name in set(tables(filled_case.folder)[1]) - {"sqlite_sequence"}:
                for row in rows[name]:
                    database.execute(f"INSERT INTO {name} VALUES ({','.join('?' * len(row))})", row)
    return filled_case.folder


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_format_never_changes(version):
    lines = (files("elapse.engine.cases") / "formats" / f"{version}.sql").read_text().splitlines()
    statements = "\n".join(line for line in lines if not line.startswith("--"))
    assert hashlib.sha256(statements.encode()).hexdigest()[:16] == RELEASED[version]


def test_format_1_opens_whole(format_1):
    version, before = tables(format_1)
    assert not verify(Case(format_1)).problems
    assert (version, tables(format_1)) == (1, (FORMAT, before | {"corrections": [], "codes": []}))


def test_a_read_only_format_1_case_is_searched_untouched(format_1, elapse, photos, tiny_recogniser):
    (format_1 / "case.db").chmod(0o400)
    before = (format_1 / "case.db").read_bytes()
    elapse("models", "add", tiny_recogniser)
    for using in ((), ("--recogniser", "tiny-net")):
        status, (result,), _ = elapse("search", format_1, photos.hopper, *using)
        assert (status, result["candidates"][0]["person"]) == (0, "Hopper")
    assert (format_1 / "case.db").read_bytes() == before
