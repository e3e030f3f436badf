"""The SQLite file: opening it safely, transactions, and erasing what was deleted."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from understudy.errors import UserError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"UNDS")
_BUSY_SECONDS = 10
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = (
    """CREATE TABLE items (
        pk TEXT NOT NULL, sk TEXT NOT NULL, attributes TEXT NOT NULL, expires INTEGER, due_at INTEGER,
        PRIMARY KEY (pk, sk)
    )""",
    "CREATE INDEX items_expiring ON items (expires) WHERE expires IS NOT NULL",
    "CREATE INDEX items_due ON items (due_at) WHERE due_at IS NOT NULL",
    """CREATE TABLE messages (
        number INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, "group" TEXT NOT NULL, id TEXT NOT NULL,
        owner INTEGER NOT NULL, body TEXT NOT NULL, state TEXT NOT NULL, tries INTEGER NOT NULL, until REAL NOT NULL
    )""",
    'CREATE INDEX messages_in_order ON messages (queue, "group", state)',
    "CREATE TABLE sent (queue TEXT, id TEXT, until REAL NOT NULL, PRIMARY KEY (queue, id)) WITHOUT ROWID",
    "CREATE TABLE portraits (owner INTEGER PRIMARY KEY, folder TEXT NOT NULL UNIQUE)",
    """CREATE TABLE moved (
        target TEXT, owner INTEGER, key_hash TEXT, revision TEXT NOT NULL, PRIMARY KEY (target, owner, key_hash)
    ) WITHOUT ROWID""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class DatabaseFailed(BaseException):
    """The database is full, damaged or out of reach, and the process has to stop.

    It is no Exception, so that a handler cannot catch it and spend a message's tries on it. To a handler it is a kill,
    which the fault rules allow for.
    """

    def __init__(self, error: UserError) -> None:
        super().__init__(error.key)
        self.error = error


class Database:
    """One connection, which threads take in turns. After one failure it refuses everything, and writes no more."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._failure: UserError | None = None
        self._durable: bool | None = None
        with self._guarded():
            self._check()
            # SQLite gives its -wal and -shm files the mode of this one.
            if not path.exists():
                path.touch(0o600)
            self._connection = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        # secure_delete zeroes what is deleted, and temp_store keeps VACUUM's copy out of any file.
        for pragma in ("journal_mode = WAL", "secure_delete = ON", "temp_store = MEMORY"):
            self.rows(f"PRAGMA {pragma}")
        with self.transaction():
            if self.rows("PRAGMA user_version") == [(0,)]:
                for statement in _SCHEMA:
                    self.rows(statement)

    def rows(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        """Run one statement, and give all its rows."""
        with self._guarded():
            return self._connection.execute(statement, values).fetchall()

    def change(self, statement: str, values: Sequence[object] = ()) -> int:
        """Run one statement that writes, and give the number of rows that it changed."""
        with self.transaction():
            return self._connection.execute(statement, values).rowcount

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing. One inside another is part of it.

        One that is not `durable` does not wait for the disk. It survives a kill, and a power cut can undo it only
        together with all that came after it.
        """
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            if durable != self._durable:
                self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def empty_log(self, wait: float = 0) -> bool:
        """Empty the write-ahead log, which holds earlier versions of rows. False if a reader is in the way."""
        with self._guarded():
            self.rows(f"PRAGMA busy_timeout = {int(wait * 1000)}")
            [(busy, _, _)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            self.rows(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
            return not busy

    def erase_deleted(self) -> bool:
        """Leave no trace of a deleted row in any file. False if a reader is in the way.

        secure_delete is not enough: when SQLite rebalances pages, it leaves copies of rows in their unused space.
        """
        with self._guarded():
            self.rows("VACUUM")
            return self.empty_log(_BUSY_SECONDS)

    def close(self) -> None:
        with self._lock:
            if self._failure is None:
                self._connection.close()
            else:
                # The last connection to close copies the log into the database, unless it is read-only.
                with suppress(sqlite3.Error), closing(self._reader()) as reader:
                    reader.execute("PRAGMA user_version")
                    self._connection.close()
            self._failure = self._failure or UserError("standalone.stopping")

    def _check(self) -> None:
        """Refuse a file that is damaged, someone else's or newer, before anything can write to it."""
        log = self.path.with_name(f"{self.path.name}-wal")
        if not _size(self.path):
            if _size(log):  # SQLite would delete it.
                raise DatabaseFailed(UserError("standalone.damaged", path=self.path))
            return
        with closing(self._reader()) as reader:
            names = ("quick_check(1)", "application_id", "user_version", "schema_version")
            check, application, version, changes = (reader.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
        if check != "ok" or (changes and application != _APPLICATION_ID):
            raise DatabaseFailed(UserError("standalone.damaged", path=self.path))
        if version > FORMAT:
            raise DatabaseFailed(UserError("standalone.newer", path=self.path))

    def _reader(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=ro", _BUSY_SECONDS, uri=True)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            if self._failure:
                raise DatabaseFailed(self._failure)
            try:
                yield
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise  # A bug of ours, which says nothing about the file.
            except (sqlite3.DatabaseError, OSError) as error:
                self._failure = self._explained(error)
                raise DatabaseFailed(self._failure) from None

    def _explained(self, error: sqlite3.DatabaseError | OSError) -> UserError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE:
            return UserError("standalone.damaged", path=self.path)
        # Depending on which of its files could not grow, SQLite may report a full disk as another error.
        if code == sqlite3.SQLITE_FULL or not os.statvfs(self.path.parent).f_bavail:
            return UserError("standalone.disk_full", path=self.path)
        return UserError("standalone.unusable", path=self.path, why=getattr(error, "strerror", None) or error)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
