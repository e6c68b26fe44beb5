"""Alembic runs this file to apply the migrations."""

from alembic import context

from workgraph.sharing.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
