"""Opening a case folder, and its transactions. Any thread or process may use a case at any time."""

import getpass
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from elapse.engine.errors import ElapseError
from elapse.engine.photos.files import CASE_DATABASE

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"Elps")
READ_ONLY_NOTICE = "This case is read-only. You can view and search it, but nothing is logged."
_WAIT_SECONDS = 120
_EXPLANATIONS = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space and try again; the case is unharmed.",
    sqlite3.SQLITE_BUSY: "Another program has kept the case locked. Close it and try again.",
    sqlite3.SQLITE_NOTADB: "The case's database is damaged, or is not Elapse's.",
}
# Takes a JSON list, which unlike separate parameters may be of any length.
AMONG = "IN (SELECT value FROM json_each(?))"
Database = sqlite3.Connection


def is_case(path: Path) -> bool:
    return (path / CASE_DATABASE).is_file()


def default_examiner() -> str:
    try:
        return os.environ.get("ELAPSE_EXAMINER") or getpass.getuser()
    except (KeyError, OSError):  # An account with no name, as in many containers.
        return "unknown"


class Case:
    def __init__(
        self, folder: Path | str, create: bool = False, examiner: str | None = None
    ) -> None:
        self.folder = Path(folder).absolute()
        self.examiner = examiner or default_examiner()
        self._database = self.folder / CASE_DATABASE
        if not is_case(self.folder):
            if not create:
                raise ElapseError(f"{folder} is not a case.")
            self._make_folder()
        self._stand_ins: list[str] = []
        self.read_only = not (_writable(self.folder) and _writable(self._database))
        with self.reading() as database:
            application, version = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
            blank = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
        if not blank and application != APPLICATION_ID:
            raise ElapseError(f"{folder} is not a case.")
        if version > FORMAT:
            raise ElapseError(
                f"{folder} was saved by a newer Elapse (case format {version}; this one reads {FORMAT}). "
                "Update Elapse to open it. Nothing was changed."
            )
        if version < FORMAT and self.read_only and not blank:
            # It cannot be migrated, so empty tables in memory stand in for the ones that it lacks.
            tables = (step for step in _migration(version) if "CREATE TABLE" in step)
            self._stand_ins = [step.replace("CREATE TABLE", "CREATE TEMP TABLE") for step in tables]
        elif version < FORMAT:
            self._migrate()

    @property
    def name(self) -> str:
        return self.folder.name

    def original(self, sha256: str, suffix: str) -> Path:
        return self.folder / "originals" / sha256[:2] / f"{sha256}{suffix}"

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """One consistent view of the case."""
        with self._transaction("BEGIN") as database:
            yield database

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """All of the changes or none, safely on disk by the time that the block ends."""
        self.check_writable()
        with self._transaction("BEGIN IMMEDIATE") as database:
            yield database

    def check_writable(self) -> None:
        if self.read_only:
            raise ElapseError("This case is read-only, so it cannot be changed.")

    def compact(self) -> None:
        """Rewrite the database, so that no page keeps a trace of what was deleted."""
        with self._transaction("VACUUM"):
            pass

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[Database]:
        # Not Path.as_uri, whose form for a Windows share SQLite refuses.
        path = quote(
            os.fsencode("/" * bool(self.folder.drive.endswith(":")) + self._database.as_posix())
        )
        address = f"file://{path}?mode={'ro' if self.read_only else 'rw'}"
        try:
            with closing(
                sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)
            ) as database:
                database.row_factory = sqlite3.Row
                # No write-ahead log, so that a case works on shares and read-only media.
                # Temporary tables stay in memory, so that nothing of a case leaves its folder.
                for setting in (
                    "foreign_keys=ON",
                    "secure_delete=ON",
                    "synchronous=EXTRA",
                    "temp_store=MEMORY",
                ):
                    database.execute(f"PRAGMA {setting}")
                for statement in (*self._stand_ins, opening):
                    database.execute(statement)
                yield database
                database.commit()
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            raise ElapseError(
                _EXPLANATIONS.get(code, f"The case's database failed: {error}.")
            ) from error

    def _make_folder(self) -> None:
        if self.folder.is_file():
            raise ElapseError(f"{self.folder} is a file, not a case.")
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        if any(path.name[0] != "." for path in self.folder.iterdir()) and not is_case(self.folder):
            raise ElapseError(
                f"{self.folder} is not a case, and holds other files. Name a new or empty folder."
            )
        self.folder.chmod(0o700)
        self._database.touch(0o600)

    def _migrate(self) -> None:
        with self.writing() as database:
            # Read again, because another process may have got here first.
            for statement in _migration(database.execute("PRAGMA user_version").fetchone()[0]):
                database.execute(statement)
            database.execute(f"PRAGMA application_id={APPLICATION_ID}")
            database.execute(f"PRAGMA user_version={FORMAT}")


def _migration(version: int) -> list[str]:
    """The statements that bring a case of this format up to date. A new case is of format 0."""
    files = (Path(__file__).parent / "formats" / f"{n}.sql" for n in range(version + 1, FORMAT + 1))
    return [statement for file in files for statement in file.read_text().split(";\n")]


def _writable(path: Path) -> bool:
    # An administrator may write anything, but a case marked read-only is meant to stay as it is.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
