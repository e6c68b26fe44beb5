"""Reviews, with their revisions, threads, comments and decisions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "workgraph_reviews",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("delete_key_hash", sa.String(64), nullable=False),
        sa.Column("changes", sa.Integer, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("updated", sa.DateTime, nullable=False),
    )
    _create_entries(
        "workgraph_revisions",
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("based_on", sa.Integer),
        sa.Column("snapshot", sa.LargeBinary, nullable=False),
    )
    _create_entries(
        "workgraph_threads",
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("task", sa.LargeBinary),
        sa.Column("question", sa.Text),
        sa.Column("resolved_by", sa.Text),
        sa.Column("resolver_verified", sa.Boolean),
    )
    _create_entries(
        "workgraph_comments",
        sa.Column("thread", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    _create_entries(
        "workgraph_decisions",
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
    )


def _create_entries(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        name,
        sa.Column("review", sa.String(32), sa.ForeignKey("workgraph_reviews.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("verified", sa.Boolean, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        *columns,
    )
