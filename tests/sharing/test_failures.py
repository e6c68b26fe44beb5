import os
import random
import re
import signal
import socket
import sys
import traceback
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import Engine, event

from tests.postgres import PASSWORD
from tests.sharing.samples import AUTHOR, plan
from workgraph.sharing import backends
from workgraph.sharing.reviews import StoreError
from workgraph.sharing.store import Store

on_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("url", ["postgresql"], indirect=True)


@contextmanager
def fails(cause):
    with pytest.raises(StoreError, match=cause) as caught:
        yield
    assert type(caught.value) is StoreError  # and so is not taken for a review that was deleted
    told = "".join(traceback.format_exception(caught.value, limit=0))
    assert not re.search(f"{PASSWORD}|SELECT|INSERT|UPDATE|sqlalchemy", told)


@contextmanager
def at_each_begin(statement):
    def run(connection):
        connection.exec_driver_sql(statement)

    event.listen(Engine, "begin", run)
    try:
        yield
    finally:
        event.remove(Engine, "begin", run)


def test_the_default_store_is_private_to_its_user(data_folder):
    modes = {}

    def look(connection):
        modes.update({path.name: path.stat().st_mode & 0o777 for path in data_folder.rglob("*")})

    store = Store()
    assert store.summaries() == []
    assert not data_folder.exists()
    mask = os.umask(0)
    event.listen(Engine, "commit", look)
    try:
        store.create("Invites", plan(), AUTHOR)
    finally:
        event.remove(Engine, "commit", look)
        os.umask(mask)
    assert modes == {"workgraph": 0o700, "reviews.db": 0o600, "reviews.db-journal": 0o600}
    assert store.description == f"the SQLite file {data_folder.resolve()}/workgraph/reviews.db"


def test_the_environment_names_the_store(url, review_id, monkeypatch):
    monkeypatch.setenv("WORKGRAPH_DATABASE_URL", url.replace("postgresql:", "postgres:"))
    with closing(Store()) as store:
        assert store.review(review_id).title == "Invites"


@pytest.mark.parametrize("login", [f"me:{PASSWORD}@127.0.0.1:1/plans", f"me@127.0.0.1:1/plans?password={PASSWORD}"])
def test_a_description_has_no_password(login):
    pytest.importorskip("psycopg")
    assert Store(f"postgresql://{login}").description == 'the PostgreSQL database "plans" on 127.0.0.1, port 1'


@pytest.mark.parametrize(
    "bad",
    [
        *("reviews.db", "sqlite://", "sqlite:///:memory:", "sqlite://folder/reviews.db", "mysql://127.0.0.1/plans"),
        *(f"postgresql://me:{PASSWORD}/plans", f"postgresql://me:a@{PASSWORD}@127.0.0.1/plans"),
    ],
)
def test_a_bad_url(bad):
    store = Store(bad)
    with fails("WORKGRAPH_DATABASE_URL must be"):
        _ = store.description


def test_a_missing_driver(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with fails(r"psycopg\[binary\]"):
        _ = Store("postgres://127.0.0.1:1/plans").description


def test_a_path_that_cannot_hold_a_file(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path, tmp_path / "file/reviews.db"):
        with fails("Check the path"):
            Store(f"sqlite:///{path}").create("Invites", plan(), AUTHOR)


def test_a_wrong_password_or_database(postgres):
    for wrong in (postgres.url.replace(PASSWORD, PASSWORD + "x"), postgres.url + "x"):
        with fails("refused the login, or does not exist"):
            Store(wrong).summaries()


def test_a_server_that_never_answers(monkeypatch):
    pytest.importorskip("psycopg")
    monkeypatch.setattr(backends, "WAIT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent, fails("cannot be reached"):
        Store(f"postgresql://me:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/plans").summaries()


@on_postgresql
def test_a_database_that_goes_down_and_comes_back(store, review_id, postgres):
    postgres.stop()
    try:
        with fails("cannot be reached"):
            store.changes(review_id)
        with fails("cannot be reached"):
            store.save(review_id, plan(), AUTHOR)
    finally:
        postgres.start()
    assert store.save(review_id, plan(), AUTHOR).number == 2
    postgres.stop()
    postgres.start()
    assert store.save(review_id, plan(), AUTHOR).number == 3


@on_postgresql
def test_a_frozen_connection_is_replaced(store, review_id, engine, monkeypatch):
    others = """SELECT pid FROM pg_stat_activity
        WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"""
    with engine.connect() as connection:
        serving_the_store = connection.exec_driver_sql(others).scalar_one()
    monkeypatch.setattr(backends, "WAIT_SECONDS", 1)
    os.kill(serving_the_store, signal.SIGSTOP)
    try:
        assert store.changes(review_id) == 1
    finally:
        os.kill(serving_the_store, signal.SIGCONT)


@contextmanager
def no_room(engine):
    """SQLite really runs out of pages. PostgreSQL is made to raise the error that it gives for a full disk."""
    if engine.name == "sqlite":
        with at_each_begin("PRAGMA max_page_count = 1"):
            yield
        return
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        run = connection.exec_driver_sql
        run("CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
        run("CREATE TRIGGER no_room AFTER INSERT ON workgraph_revisions EXECUTE FUNCTION no_room()")
        yield
        run("DROP FUNCTION no_room CASCADE")


def test_a_full_disk(store, review_id, engine):
    before = store.review(review_id)
    with no_room(engine):
        with fails("disk is full"):
            store.save(review_id, plan("a" * 100_000), AUTHOR)
        assert store.review(review_id) == before
    assert store.save(review_id, plan("a" * 100_000), AUTHOR).number == 2


def test_a_read_only_database_is_still_read(store, review_id, engine):
    with at_each_begin("PRAGMA query_only = ON" if engine.name == "sqlite" else "SET TRANSACTION READ ONLY"):
        with fails("read-only"):
            store.save(review_id, plan(), AUTHOR)
        assert store.snapshot(review_id, 1) == plan()
    assert store.save(review_id, plan(), AUTHOR).number == 2


def test_a_locked_database(store, review_id, engine, monkeypatch):
    with engine.connect() as other, monkeypatch.context() as patch:
        patch.setattr(backends, "WAIT_SECONDS", 0.05)
        other.exec_driver_sql("BEGIN EXCLUSIVE" if engine.name == "sqlite" else "LOCK workgraph_reviews")
        with fails("locked or busy"):
            store.save(review_id, plan(), AUTHOR)
        with fails("locked or busy"):
            store.changes(review_id)
    assert store.save(review_id, plan(), AUTHOR).number == 2


@pytest.mark.parametrize("harm", ["DROP TABLE workgraph_comments", "UPDATE workgraph_revisions SET snapshot = 'abc'"])
def test_damaged_tables(store, review_id, engine, harm):
    with engine.begin() as connection:
        connection.exec_driver_sql(harm)
    with fails("damaged"):
        store.show(review_id)


@on_sqlite
def test_a_corrupt_file_is_left_alone_until_it_is_restored(store, review_id, tmp_path):
    path = tmp_path / "reviews.db"
    backup = path.read_bytes()
    for corrupt in (b"not a database" * 100, backup[:5_000], backup[:100] + random.Random(1).randbytes(50_000)):
        path.write_bytes(corrupt)
        with fails("damaged"):
            store.create("Invites", plan(), AUTHOR)
        assert path.read_bytes() == corrupt
    path.write_bytes(backup)
    assert store.snapshot(review_id, 1) == plan()
