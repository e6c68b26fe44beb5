"""The account behind a decision, and the logins that were ended. Older decisions keep only their author's name."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("workgraph_decisions", sa.Column("account", sa.String(64)))
    op.create_table(
        "workgraph_logouts",
        sa.Column("login", sa.String(64), primary_key=True),
        sa.Column("created", sa.DateTime, nullable=False),
    )
