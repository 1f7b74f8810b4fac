"""Picks, queries, repositories and ticks, remembered in one private SQLite file."""

import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

HALF_LIFE_SECONDS = 14 * 24 * 3600
BUSY_SECONDS = 5
MAX_READ = 1000
# Paths and queries are blobs, because they need not be UTF-8. `weight` is the decayed number of picks at `time`.
# Each entry takes the file from one version of the format to the next.
MIGRATIONS = (
    (
        "CREATE TABLE picks (root BLOB, path BLOB, weight REAL NOT NULL, time REAL NOT NULL, PRIMARY KEY (root, path))",
        "CREATE TABLE queries (root BLOB, mode TEXT, text BLOB, time REAL NOT NULL, PRIMARY KEY (root, mode, text))",
        "CREATE TABLE roots (root BLOB PRIMARY KEY, time REAL NOT NULL)",
    ),
    ("CREATE TABLE last_lists (root BLOB PRIMARY KEY, list TEXT NOT NULL, time REAL NOT NULL)",),
    ("CREATE TABLE ticks (root BLOB, path BLOB, diff TEXT, time REAL NOT NULL, PRIMARY KEY (root, path, diff))",),
)
FORMAT_VERSION = len(MIGRATIONS)
LAST_LISTS_SINCE = 2
TICKS_SINCE = 3
NO_LIMIT = -1


class History:
    """A file that cannot be used is never an error and is never replaced: `warning` names it."""

    def __init__(self, file: Path, *, recording: bool) -> None:
        self.file = file
        self.recording = recording
        self.warning = ""
        self._unsaved_ticks: dict[Path, dict[tuple[str, str], bool]] = {}  # they last for this run

    def frecency(self, root: Path) -> dict[str, float]:
        """Returns each picked path's weight now, the latest pick first."""
        now = time.time()
        rows = self._read("SELECT path, weight, time FROM picks WHERE root = ?", os.fsencode(root))
        return {os.fsdecode(path): _decayed(weight, now - then) for path, weight, then in rows}

    def queries(self, root: Path) -> list[tuple[str, str]]:
        """Returns modes and texts, the latest first."""
        rows = self._read("SELECT mode, text FROM queries WHERE root = ?", os.fsencode(root))
        return [(mode, os.fsdecode(text)) for mode, text in rows]

    def last_list(self, root: Path) -> str:
        """Returns the JSON of `resume.py`, or nothing."""
        rows = self._read("SELECT list FROM last_lists WHERE root = ?", os.fsencode(root), since=LAST_LISTS_SINCE)
        return str(rows[0][0]) if rows else ""

    def record_queries(self, root: Path, queries: Iterable[tuple[str, str]], last_list: str = "") -> None:
        """Records modes and texts, given the earliest first."""
        if not self.recording:
            return
        key = os.fsencode(root)
        with self._warn_on_failure(), self._writing() as database:
            for mode, text in queries:
                database.execute(
                    "REPLACE INTO queries VALUES (?, ?, ?, ?)", (key, mode, os.fsencode(text), time.time())
                )
            if last_list:
                database.execute("REPLACE INTO last_lists VALUES (?, ?, ?)", (key, last_list, time.time()))

    def ticks(self, root: Path) -> set[tuple[str, str]]:
        """Returns the paths that were viewed, each with the fingerprint of its diff."""
        select = "SELECT path, diff FROM ticks WHERE root = ?"
        rows = self._read(select, os.fsencode(root), since=TICKS_SINCE, limit=NO_LIMIT)
        ticks = {(os.fsdecode(path), diff): True for path, diff in rows} | self._unsaved_ticks.get(root, {})
        return {tick for tick, is_viewed in ticks.items() if is_viewed}

    def record_ticks(self, root: Path, ticks: Collection[tuple[str, str]], *, is_viewed: bool) -> None:
        unsaved = self._unsaved_ticks.setdefault(root, {})
        unsaved |= dict.fromkeys(ticks, is_viewed)
        if not self.recording:
            return
        rows = [(os.fsencode(root), os.fsencode(path), diff) for path, diff in ticks]
        with self._warn_on_failure():
            with self._writing() as database:
                database.executemany("DELETE FROM ticks WHERE root = ? AND path = ? AND diff = ?", rows)
                if is_viewed:
                    database.executemany("INSERT INTO ticks VALUES (?, ?, ?, ?)", [(*row, time.time()) for row in rows])
            for tick in ticks:
                del unsaved[tick]

    def roots(self) -> list[Path]:
        return [Path(os.fsdecode(root)) for (root,) in self._read("SELECT root FROM roots")]

    def record(self, root: Path, paths: Iterable[str] = (), mode: str = "", query: str = "") -> None:
        if not self.recording:
            return
        key, now = os.fsencode(root), time.time()
        with self._warn_on_failure(), self._writing() as database:
            database.execute("REPLACE INTO roots VALUES (?, ?)", (key, now))
            if query.strip():
                database.execute("REPLACE INTO queries VALUES (?, ?, ?, ?)", (key, mode, os.fsencode(query), now))
            database.executemany(
                "INSERT INTO picks VALUES (?1, ?2, 1, ?3) "
                "ON CONFLICT (root, path) DO UPDATE SET weight = decayed(weight, ?3 - time) + 1, time = ?3",
                [(key, os.fsencode(path), now) for path in dict.fromkeys(paths)],
            )

    def clear(self) -> bool:
        """Returns whether the history is now empty."""
        self._unsaved_ticks = {}
        if not os.path.exists(self.file):
            return True
        with self._warn_on_failure():
            with self._writing() as database:
                for table in ("picks", "queries", "roots", "last_lists", "ticks"):
                    database.execute(f"DELETE FROM {table}")
            return True
        return False

    def _read(self, select: str, *parameters: object, since: int = 1, limit: int = MAX_READ) -> list[Any]:
        if os.path.exists(self.file):
            with self._warn_on_failure(), closing(self._connect()) as database:
                if self.recording and not os.access(self.file, os.W_OK):
                    self._warn("it is read-only")
                if _version(database) >= since:
                    return database.execute(f"{select} ORDER BY time DESC LIMIT {limit}", parameters).fetchall()
        return []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            self.file.touch(mode=0o600, exist_ok=False)
        with closing(self._connect()) as database:
            database.create_function("decayed", 2, _decayed)
            database.execute("PRAGMA secure_delete = ON")  # cleared queries must not linger in free pages
            database.execute("BEGIN IMMEDIATE")
            # Writing to a damaged file could destroy what is left of it.
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"it is damaged: {verdict.splitlines()[-1]}")
            if missing := MIGRATIONS[_version(database) :]:
                for statement in (*chain(*missing), f"PRAGMA user_version = {FORMAT_VERSION}"):
                    database.execute(statement)
            yield database
            database.execute("COMMIT")

    def _connect(self) -> sqlite3.Connection:
        if self.file.stat().st_size == 1:  # SQLite would take it for an empty database, and write over it
            raise sqlite3.DatabaseError("file is not a database")
        return sqlite3.connect(self.file, timeout=BUSY_SECONDS, isolation_level=None)

    @contextmanager
    def _warn_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._warn(str(error))

    def _warn(self, cause: str) -> None:
        self.warning = f"History is not being saved: {self.file} is left as it is ({cause})."


def _version(database: sqlite3.Connection) -> int:
    """Returns the format's version, which is 0 for a new file."""
    version, tables = database.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    ).fetchone()
    if (version, tables) != (0, 0) and not 0 < version <= FORMAT_VERSION:
        raise sqlite3.DatabaseError(f"its format is version {version}, and this release knows {FORMAT_VERSION}")
    return int(version)


def _decayed(weight: float, age: float) -> float:
    return float(weight * 0.5 ** (max(age, 0) / HALF_LIFE_SECONDS))
