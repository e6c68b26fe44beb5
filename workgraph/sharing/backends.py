"""All that differs between SQLite and PostgreSQL."""

import errno
import socket
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from sqlalchemy import URL, Connection, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, InvalidatePoolError

from workgraph.sharing.reviews import StoreError

DATABASE_URL = "WORKGRAPH_DATABASE_URL"
WAIT_SECONDS = 5  # for a connection or a lock

FULL = "its disk is full. Free some space, and try again."
BUSY = "it is locked or busy. Try again in a moment."
READ_ONLY = "it is read-only, or workgraph may not use it. Check its permissions."
DAMAGED = "it is damaged, or is not a workgraph database. Restore it from a backup."
UNREACHABLE = "it cannot be reached. Check that it is running, and try again."
NO_LOGIN = f"it refused the login, or does not exist. Check {DATABASE_URL}."
NO_FILE = "its file cannot be read or written. Check the path, its permissions and the space on the disk."

_CREATING = threading.Lock()  # closing a new file would drop any lock that another thread had taken on it


class SQLite:
    """With the rollback journal, not WAL: it works on a network drive, and no side file keeps deleted content."""

    def __init__(self, path: Path) -> None:
        self._path = path.expanduser().resolve()
        self.description = f"the SQLite file {self._path}"
        # Connecting is cheap, and a fresh connection sees a file that was restored from a backup.
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self._path.as_uri()}?mode=rw"  # SQLite itself would create a file that others can read
        connection = sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS, isolation_level=None)
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        return connection

    def exists(self, *, create: bool) -> bool:
        with _CREATING:
            if create:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    self._path.touch(mode=0o600, exist_ok=False)  # the journal takes the same mode
            return self._path.exists()

    def begin(self, connection: Connection, *, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def exclude_others(self, connection: Connection) -> None:
        """A writer is alone already."""

    def explain(self, error: BaseException) -> str:
        if isinstance(error, OSError):
            return FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else NO_FILE
        causes = {
            sqlite3.SQLITE_FULL: FULL,
            sqlite3.SQLITE_BUSY: BUSY,
            sqlite3.SQLITE_READONLY: READ_ONLY,
            sqlite3.SQLITE_CANTOPEN: NO_FILE,
            sqlite3.SQLITE_IOERR: NO_FILE,
        }
        return causes.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, DAMAGED)  # the low byte is the general cause


class PostgreSQL:
    def __init__(self, url: URL) -> None:
        place = f"{url.host or 'this machine'}{f', port {url.port}' if url.port else ''}"
        self.description = f'the PostgreSQL database "{url.database or url.username or "default"}" on {place}'
        defaults = {
            "connect_timeout": str(WAIT_SECONDS),
            "tcp_user_timeout": str(WAIT_SECONDS * 2_000),
            "keepalives_idle": str(WAIT_SECONDS),
            "keepalives_interval": "1",
            "client_encoding": "utf8",
        }
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg", query={**defaults, **url.query}),
                pool_timeout=WAIT_SECONDS,
                connect_args={"prepare_threshold": None},  # a pooler may not keep prepared statements
            )
        except ImportError:
            raise StoreError('PostgreSQL needs a driver. Install it with: pip install "psycopg[binary]"') from None
        event.listen(self.engine, "checkout", self._ping)

    def _ping(self, pooled: Any, *_: object) -> None:
        """Has a dead connection replaced. SQLAlchemy's own ping would wait for ever on a server that is frozen."""
        with socket.socket(fileno=socket.dup(pooled.fileno())) as line:
            hang_up = threading.Timer(WAIT_SECONDS, line.shutdown, [socket.SHUT_RDWR])
            hang_up.start()
            try:
                self.engine.dialect.do_ping(pooled)
            except self.engine.dialect.loaded_dbapi.Error as error:
                raise InvalidatePoolError from error
            finally:
                hang_up.cancel()

    def exists(self, *, create: bool) -> bool:
        """Creating the database is its operator's job."""
        return True

    def begin(self, connection: Connection, *, write: bool) -> None:
        # A writer waits for its review's row, and must then see what was written meanwhile. A reader sees one moment.
        connection.exec_driver_sql(
            f"SET TRANSACTION ISOLATION LEVEL {'READ COMMITTED' if write else 'REPEATABLE READ'};"
            f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s';"
            "SET LOCAL idle_in_transaction_session_timeout = '60s'"  # a frozen replica must not hold a review for ever
        )

    def exclude_others(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({int.from_bytes(b'workgrap')})")

    def explain(self, error: BaseException) -> str:
        state = getattr(error, "sqlstate", None)
        if state is None:  # a failure to connect has only its words
            signs = ("authentication", "password", "does not exist", "pg_hba", "invalid")
            return NO_LOGIN if any(sign in str(error) for sign in signs) else UNREACHABLE
        causes = {"53100": FULL, "25006": READ_ONLY, "42501": READ_ONLY, "55P03": BUSY, "57014": BUSY}
        classes = {"08": UNREACHABLE, "57": UNREACHABLE, "40": BUSY, "53": BUSY, "42": DAMAGED, "XX": DAMAGED}
        return causes.get(state) or classes.get(state[:2], f"it gave error {state}. See its log for the cause.")


Backend = SQLite | PostgreSQL


def backend_for(text: str) -> Backend:
    """The backend that a URL names, or the default one if it is blank. Nothing is opened."""
    with suppress(ArgumentError, ValueError, OSError, RuntimeError):  # the last is from a path that cannot be resolved
        if not text:
            return SQLite(platformdirs.user_data_path("workgraph", appauthor=False) / "reviews.db")
        url = make_url(text)
        is_file = url.database not in (None, "", ":memory:") and not (url.host or url.query)
        if url.drivername in ("sqlite", "sqlite+pysqlite") and is_file:
            return SQLite(Path(str(url.database)))
        # After a bare "@", the rest of a password would be taken for the host, and be shown and looked up as one.
        is_clear = "@" not in text.partition("://")[2].partition(":")[2].partition("@")[2]
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg") and is_clear:
            return PostgreSQL(url)
    raise StoreError(
        f"{DATABASE_URL} must be sqlite:///path/to/reviews.db or postgresql://user:password@host/database, "
        'with any "@" in the password written as %40.'
    )
