"""Transactions on a database whose tables are up to date, with every failure turned into a `StoreError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec
from sqlalchemy import Connection, column, inspect, select, table
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from workgraph.sharing import schema
from workgraph.sharing.backends import BUSY, DAMAGED, Backend, backend_for
from workgraph.sharing.reviews import NotFoundError, StoreError

NO_REVIEW = "There is no such review here. It may have been deleted, or its link cut short or meant for another server."
_BAD_VALUE = (ValueError, TypeError, msgspec.DecodeError)  # a damaged SQLite file can hold any value in any column


class Database:
    def __init__(self, url: str) -> None:
        self._url = url
        self._is_current = False  # spares a reader the look at the version

    @cached_property
    def backend(self) -> Backend:
        return backend_for(self._url)

    def close(self) -> None:
        if "backend" in vars(self):
            self.backend.engine.dispose()

    @contextmanager
    def transaction(self, *, write: bool = False, create: bool = False) -> Iterator[Connection]:
        """Commits at the end. Without `create`, a database that nothing was shared to raises `NotFoundError`."""
        try:
            if not self.backend.exists(create=create):
                raise NotFoundError(NO_REVIEW)
            with self.backend.engine.connect() as connection:
                if write or not self._is_current:  # a newer replica may have migrated since the last write
                    self._make_current(connection, create=create)
                with connection.begin():
                    self.backend.begin(connection, write=write)
                    yield connection
        except (SQLAlchemyError, OSError, *_BAD_VALUE) as error:
            self._is_current = False
            # The driver's own words may hold SQL, users' text or the password.
            raise self._failure(self._explain(error)) from None

    def _make_current(self, connection: Connection, *, create: bool) -> None:
        self._is_current = False
        with connection.begin():
            self.backend.begin(connection, write=False)
            version = _version(connection)
        if version is None and not create:
            raise NotFoundError(NO_REVIEW)
        if version != schema.VERSION:
            self._migrate(connection)
        self._is_current = True

    def _migrate(self, connection: Connection) -> None:
        from workgraph.sharing import migrations  # Alembic is slow to import, and seldom needed

        known = migrations.versions()
        with connection.begin():
            self.backend.begin(connection, write=True)
            self.backend.exclude_others(connection)
            if _version(connection) not in (None, *known):
                raise self._failure("it was written by a newer release of workgraph. Upgrade workgraph.")
            migrations.upgrade(connection)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, DBAPIError | OSError):
            return self.backend.explain(getattr(error, "orig", error))
        return BUSY if isinstance(error, PoolTimeoutError) else DAMAGED

    def _failure(self, cause: str) -> StoreError:
        return StoreError(f"The review store, {self.backend.description}, cannot be used: {cause}")


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(schema.VERSION_TABLE):
        return None
    version: str | None = connection.scalar(select(table(schema.VERSION_TABLE, column("version_num"))))
    return version
