"""The store's tables. To change them, add a file to `migrations/versions` and set `VERSION` to its revision."""

from typing import Any

from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, MetaData, String, Table, Text

VERSION = "3"
VERSION_TABLE = "workgraph_version"  # every name has this prefix, so that the database can hold other things too

metadata = MetaData()

reviews = Table(
    "workgraph_reviews",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("title", Text, nullable=False),
    Column("delete_key_hash", String(64), nullable=False),
    Column("changes", Integer, nullable=False),
    Column("created", DateTime, nullable=False),  # in UTC, as all times are
    Column("updated", DateTime, nullable=False),
)


def _entries(name: str, *columns: Column[Any]) -> Table:
    """Things that people add to a review, numbered from 1 within it."""
    return Table(
        name,
        metadata,
        Column("review", String(32), ForeignKey(reviews.c.id, ondelete="CASCADE"), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("author", Text, nullable=False),
        Column("verified", Boolean, nullable=False),
        Column("created", DateTime, nullable=False),
        *columns,
    )


revisions = _entries(
    "workgraph_revisions",
    Column("note", Text, nullable=False),
    Column("based_on", Integer),
    Column("snapshot", LargeBinary, nullable=False),  # last, so that SQLite reads the others without passing over it
)

threads = _entries(
    "workgraph_threads",
    Column("revision", Integer, nullable=False),
    Column("task", LargeBinary),  # as bytes, since it must match the plan's id whatever that holds
    Column("question", Text),
    Column("resolved_by", Text),
    Column("resolver_verified", Boolean),
)

comments = _entries(
    "workgraph_comments",
    Column("thread", Integer, nullable=False),
    Column("text", Text, nullable=False),
)

decisions = _entries(
    "workgraph_decisions",
    Column("revision", Integer, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("account", String(64)),
)

logouts = Table(
    "workgraph_logouts",
    metadata,
    Column("login", String(64), primary_key=True),
    Column("created", DateTime, nullable=False),
)
