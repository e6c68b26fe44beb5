"""Threads follow their task to its own id.

Release 0.2 called the checkboxes of any list T001, T002 and so on, even where the list had numbers such as 1.1.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import sqlalchemy as sa
from alembic import op

from workgraph.errors import ReadError
from workgraph.formats import read_source
from workgraph.formats.reader import uniform
from workgraph.formats.syntax import markdown
from workgraph.sharing.snapshot import to_bytes, unpack

revision = "3"
down_revision = "2"

_THREADS = sa.table("workgraph_threads", *map(sa.column, ("review", "number", "revision", "task")))
_REVISIONS = sa.table("workgraph_revisions", *map(sa.column, ("review", "number", "snapshot")))

# These two say which lines 0.2 counted, so they must not follow the readers.
_CHECKBOX = re.compile(r"(?:[-*+]|\d++[.)]) \[[ xX]\] ")
_COMMENTARY = re.compile(
    r"(?i)(?!\W*+(?:phase|stage|user story) \d)"
    r"(?:\W*+(?:\w+ ){0,2}(?:dependenc|parallel|notes|strategy|checklist|summary|progress|execution order)"
    r"|.*依[赖存賴])"
)


def upgrade() -> None:
    connection, threads, revisions = op.get_bind(), _THREADS.c, _REVISIONS.c

    @lru_cache(maxsize=1)
    def new_ids(review: str, number: int) -> dict[bytes, bytes]:
        query = sa.select(revisions.snapshot).where(revisions.review == review, revisions.number == number)
        return _new_ids(connection.execute(query).scalar_one())

    on_tasks = sa.select(_THREADS).where(threads.task.is_not(None)).order_by(threads.review, threads.revision)
    for row in connection.execute(on_tasks).all():
        if re.fullmatch(rb"T\d{3,}", row.task) and (id := new_ids(row.review, row.revision).get(row.task)):
            thread = sa.update(_THREADS).where(threads.review == row.review, threads.number == row.number)
            connection.execute(thread.values(task=id))


def _new_ids(snapshot: bytes) -> dict[bytes, bytes]:
    """By the id that 0.2 made up. Empty for a plan whose text has such ids itself."""
    try:
        plan = read_source(unpack(snapshot).source)
    except ReadError:
        return {}
    text = plan.source.files.get(plan.location.file)
    if text is None or any(re.fullmatch(r"T\d{3,}", task.id) for task in plan.tasks):
        return {}
    id_at = {task.location.line: task.id for task in plan.tasks}
    numbered = enumerate(_counted_lines(uniform(text)), 1)
    return {b"T%03d" % number: to_bytes(id_at[line]) for number, line in numbered if line in id_at}


def _counted_lines(text: str) -> Iterator[int]:
    commentary_level = 0  # of a heading such as "Notes", while under it
    for line in markdown.scan(text.replace("<!--", "<!")):  # 0.2 counted in comments too
        if line.level and not 0 < commentary_level < line.level:
            commentary_level = line.level if line.level > 1 and _COMMENTARY.match(line.title[:200]) else 0
        elif not (line.fence or commentary_level) and _CHECKBOX.match(line.text):
            yield line.number
