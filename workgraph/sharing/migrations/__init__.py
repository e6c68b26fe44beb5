"""Brings a database's tables up to this release."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

_ALEMBIC = threading.Lock()  # it keeps the running migration in module globals


def versions() -> list[str]:
    """Every version that this release knows, newest first."""
    return [script.revision for script in ScriptDirectory(Path(__file__).parent).walk_revisions()]


def upgrade(connection: Connection) -> None:
    """Runs within the caller's transaction, so a crash leaves the database as it was."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "workgraph.sharing:migrations")
    with _ALEMBIC:
        command.upgrade(config, "head")
