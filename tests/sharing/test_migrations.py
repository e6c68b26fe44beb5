import json
import shutil
from contextlib import closing
from unittest.mock import Mock

import pytest
from alembic import op
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from tests.sharing.samples import AUTHOR, AWKWARD, FIXTURES, plan
from workgraph.model import Source
from workgraph.sharing import migrations, schema
from workgraph.sharing.reviews import Author, StoreError, Topic
from workgraph.sharing.snapshot import Snapshot
from workgraph.sharing.store import Store


@pytest.mark.usefixtures("review_id")
def test_the_migrations_give_the_declared_schema(engine):
    options = {"version_table": schema.VERSION_TABLE, "compare_server_default": True}
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.VERSION == migrations.versions()[0]
    for table in schema.metadata.sorted_tables:  # Alembic does not compare these
        assert inspect(engine).get_pk_constraint(table.name)["constrained_columns"] == table.primary_key.columns.keys()


@pytest.fixture
def kept(engine, tmp_path):
    """Fills the database as version 1 did, and gives what it then held."""
    if engine.name == "sqlite":
        shutil.copy(FIXTURES / "v1.sqlite", tmp_path / "reviews.db")
    else:
        with engine.begin() as connection:
            connection.connection.cursor().execute((FIXTURES / "v1.postgresql.sql").read_bytes())
        engine.dispose()
    return json.loads((FIXTURES / "v1.json").read_text())


def test_a_version_1_database_opens_whole_and_takes_more(store, kept):
    review_id = kept["review"]["id"]
    assert json.loads(json.dumps(store.show(review_id))) == kept["review"]
    assert store.snapshot(review_id, 2) == AWKWARD
    assert store.save(review_id, plan(), AUTHOR).number == 4
    store.delete(review_id, kept["deleteKey"])
    assert store.summaries() == []


def test_a_version_1_request_for_changes_is_lifted_by_its_address_under_any_name(store, kept):
    review_id = kept["review"]["id"]
    store.decide(review_id, 1, Author("Reviewer (reviewer@example.com) (other@example.com)", True, "2"), "approved")
    store.decide(review_id, 1, Author("reviewer@example.com"), "approved")
    assert store.review(review_id).verdict(1) == "changes-requested"
    renamed = Author("Renamed (reviewer@example.com)", True, "1")
    assert store.review(review_id).last_decision(renamed).revision == 3
    store.decide(review_id, 1, renamed, "approved")
    assert store.review(review_id).verdict(1) == "approved"


NUMBERED = """# Tasks

## Notes
- [ ] Ask about the budget

## 1. Storage
- [ ] 1.1 Add the table
<!--
- [ ] Dropped
-->
```
- [ ] A sample
```
- [ ] 1.2 Fill it
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (NUMBERED, ["1.1", "T002", "1.2", None]),
        ("# Tasks\n- [ ] T003 First\n- [ ] T001 Second\n", ["T001", "T002", "T003", None]),
    ],
)
def test_threads_on_made_up_ids_follow_their_tasks(store, engine, url, text, expected):
    review_id = store.create("Storage", Snapshot(Source({"tasks.md": text})), AUTHOR).id
    for task in ("T001", "T002", "T003", None):
        store.start_thread(review_id, 1, Topic(task, None), AUTHOR, "Why?")
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE workgraph_version SET version_num = '2'")
    with closing(Store(url)) as upgraded:
        assert [thread.topic.task for thread in upgraded.review(review_id).threads] == expected


def test_a_cut_off_upgrade_leaves_version_1_as_it_was(store, kept, engine, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(op, "create_table", Mock(side_effect=KeyboardInterrupt))
        store.summaries()
    assert "account" not in [column["name"] for column in inspect(engine).get_columns("workgraph_decisions")]
    assert json.loads(json.dumps(store.show(kept["review"]["id"]))) == kept["review"]


def test_a_database_from_a_newer_release_is_refused(store, review_id, engine, url):
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE workgraph_version SET version_num = '999'")
    with pytest.raises(StoreError, match="newer release"):
        store.save(review_id, plan(), AUTHOR)
    with closing(Store(url)) as restarted, pytest.raises(StoreError, match="newer release"):
        restarted.review(review_id)


def test_a_migration_that_is_cut_off_leaves_nothing(store, engine, monkeypatch):
    create_table = op.create_table

    def interrupt_at_the_last(name, *columns):
        if name == "workgraph_decisions":
            raise KeyboardInterrupt
        create_table(name, *columns)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(op, "create_table", interrupt_at_the_last)
        store.create("Invites", plan(), AUTHOR)
    assert inspect(engine).get_table_names() == []
    assert store.snapshot(store.create("Invites", plan(), AUTHOR).id, 1) == plan()
