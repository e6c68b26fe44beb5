import json
import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import Engine, event, inspect

from tests.sharing.samples import AUTHOR, AWKWARD, HOSTILE, REVIEWER, plan
from workgraph.limits import Limit
from workgraph.sharing import quotas, schema
from workgraph.sharing.reviews import Author, NotFoundError, RefusedError, Topic


def every_write(store, review_id):
    return [
        lambda: store.save(review_id, plan("b"), AUTHOR),
        lambda: store.start_thread(review_id, 1, Topic(), AUTHOR, "Why?"),
        lambda: store.reply(review_id, 1, REVIEWER, "Because."),
        lambda: store.resolve(review_id, 1, AUTHOR),
        lambda: store.reopen(review_id, 1),
        lambda: store.decide(review_id, 1, REVIEWER, "approved"),
    ]


def contents(engine):
    with engine.connect() as connection:
        return repr([connection.execute(table.select()).all() for table in schema.metadata.sorted_tables])


def test_a_new_review(store, engine):
    before = datetime.now(UTC)
    new = store.create(" Team\ninvites ", AWKWARD, REVIEWER, "First draft")
    review = store.review(new.id)
    assert re.fullmatch("[0-9a-f]{32}", new.id)
    assert (review.title, review.threads, review.verdict(1)) == ("Team invites", (), None)
    assert review.revisions == ((1, REVIEWER, review.latest.created, "First draft", None),)
    assert before <= review.latest.created <= datetime.now(UTC)
    assert store.snapshot(new.id, 1) == AWKWARD
    assert new.delete_key not in contents(engine)


def test_two_people_save_from_one_revision(store, review_id):
    first = store.save(review_id, plan("first"), AUTHOR, based_on=1)
    second = store.save(review_id, plan("second"), REVIEWER, "Split it", based_on=1)
    third = store.save(review_id, plan("third"), AUTHOR)
    assert [list(saved.missed) for saved in (first, second, third)] == [[], [2], []]
    assert store.review(review_id).revisions[1:] == (first, second, third)
    assert [store.snapshot(review_id, n) for n in (1, 2, 3)] == [plan(), plan("first"), plan("second")]


def test_threads(store, review_id):
    topics = [Topic(), Topic("a"), Topic("a", "overlap")]
    assert [store.start_thread(review_id, 1, topic, AUTHOR, "Why?") for topic in topics] == [1, 2, 3]
    store.reply(review_id, 2, REVIEWER, "Because.")
    store.resolve(review_id, 2, REVIEWER)
    store.resolve(review_id, 3, AUTHOR)
    store.reopen(review_id, 3)
    threads = store.review(review_id).threads
    assert [thread.topic for thread in threads] == topics
    assert [thread.resolved_by for thread in threads] == [None, REVIEWER, None]
    assert [(said.author, said.text) for said in threads[1].comments] == [(AUTHOR, "Why?"), (REVIEWER, "Because.")]


def test_a_persons_latest_decision_stands_on_that_revision_alone(store, review_id):
    store.decide(review_id, 1, REVIEWER, "changes-requested", "Too wide")
    store.decide(review_id, 1, Author(REVIEWER.name), "approved")  # only claims to be the reviewer
    assert store.review(review_id).verdict(1) == "changes-requested"
    store.decide(review_id, 1, REVIEWER, "approved")
    store.save(review_id, plan("b"), AUTHOR)
    review = store.review(review_id)
    assert (review.verdict(1), len(review.standing(1)), review.verdict(2)) == ("approved", 2, None)


def test_polling_sees_every_write_to_its_review_and_no_other(store, review_id):
    other = store.create("Other", plan(), AUTHOR).id
    untouched = store.review(other)
    for write in every_write(store, review_id):
        seen = store.review(review_id).changes
        assert store.changes(review_id) == seen
        write()
        assert store.changes(review_id) != seen
    assert store.review(other) == untouched


def test_polling_is_one_query_and_the_discussion_loads_no_source(store, review_id):
    statements = []

    def record(connection, cursor, statement, *rest):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", record)
    try:
        store.changes(review_id)
        assert sum("SELECT" in statement for statement in statements) == 1
        store.review(review_id)
        assert not any("snapshot" in statement for statement in statements)
    finally:
        event.remove(Engine, "before_cursor_execute", record)


def test_hostile_text_stays_text(store):
    shown = HOSTILE.translate(dict.fromkeys((0, 0xD83D, 0xDE42, 0xDCFF), "\ufffd"))
    line = " ".join(shown.split())
    author = Author(HOSTILE)
    review_id = store.create(HOSTILE, AWKWARD, author, HOSTILE).id
    store.resolve(review_id, store.start_thread(review_id, 1, Topic(HOSTILE), author, HOSTILE), author)
    store.decide(review_id, 1, author, "approved", HOSTILE)
    review = store.review(review_id)
    (thread,) = review.threads
    assert {review.latest.note, thread.comments[0].text, review.decisions[0].note} == {shown}
    assert {review.title, review.latest.author.name, thread.resolved_by.name} == {line}
    assert thread.topic.task == HOSTILE


def test_list_and_show(store, review_id):
    store.create("", plan(), AUTHOR)
    store.create("long " * 100, plan(), AUTHOR)
    for write in every_write(store, review_id):
        write()
    listed = [(found.title[:13], found.revisions, found.comments) for found in store.summaries()]
    assert listed == [("Invites", 2, 2), ("long long lon", 1, 0), ("Untitled plan", 1, 0)]
    shown = json.loads(json.dumps(store.show(review_id)))
    assert [(revision["number"], revision["files"], revision["verdict"]) for revision in shown["revisions"]] == [
        (1, {"plan.yaml": "- id: a\n"}, "approved"),
        (2, {"plan.yaml": "b"}, None),
    ]
    assert [(said["text"], said["verified"]) for said in shown["comments"]] == [("Why?", False), ("Because.", True)]


@pytest.mark.parametrize("by_key", [True, False])
def test_deleting_removes_all_of_one_review(store, review_id, engine, tmp_path, by_key):
    before = contents(engine)
    new = store.create("confidential", plan("confidential" * 5_000), AUTHOR)
    for write in every_write(store, new.id):
        write()
    for wrong in ("", new.id, HOSTILE):
        with pytest.raises(RefusedError, match="delete key"):
            store.delete(new.id, wrong)
    with pytest.raises(RefusedError, match="delete key"):
        store.delete(review_id, new.delete_key)
    store.delete(new.id, f" {new.delete_key}\n") if by_key else store.delete_as_operator(new.id)
    assert contents(engine) == before
    assert not any(b"confidential" in path.read_bytes() for path in tmp_path.iterdir())


def assert_unknown(store, review_id):
    reads = (store.review, store.changes, store.show, store.delete_as_operator, lambda name: store.snapshot(name, 1))
    for call in (*every_write(store, review_id), *(lambda read=read: read(review_id) for read in reads)):
        with pytest.raises(NotFoundError, match="no such review"):
            call()


def test_an_unknown_link_gets_a_plain_message(store, review_id):
    for unknown in ("0" * 32, review_id[:-1], "", HOSTILE):
        assert_unknown(store, unknown)


def test_nothing_is_created_until_someone_shares(store, engine, tmp_path):
    assert_unknown(store, "0" * 32)
    assert store.summaries() == []
    with pytest.raises(RefusedError):
        store.create("Invites", plan(), Author(""))
    assert list(tmp_path.iterdir()) == []
    assert engine.name == "sqlite" or inspect(engine).get_table_names() == []


def test_an_unknown_revision_or_thread(store, review_id):
    for number in (0, 2, 10**30):
        for call, *arguments in (
            (store.snapshot, number),
            (store.save, plan(), AUTHOR, "", number),
            (store.decide, number, AUTHOR, "approved"),
            (store.start_thread, number, Topic(), AUTHOR, "Why?"),
            (store.reply, number, AUTHOR, "Why?"),
            (store.reopen, number),
        ):
            with pytest.raises(NotFoundError, match=f"no (revision|thread) {number}"):
                call(review_id, *arguments)


def test_a_refused_write_changes_nothing(store, review_id, monkeypatch):
    for write in every_write(store, review_id):
        write()
    before = store.review(review_id)
    for name in ("REVISIONS", "COMMENTS", "DECISIONS"):
        monkeypatch.setattr(quotas, name, Limit(1 if name == "DECISIONS" else 2, name))
    for message, call, *arguments in (
        ("your name", store.reply, 1, Author(" "), "Why?"),
        ("in a name", store.reply, 1, Author("a" * 201), "Why?"),
        ("Write a comment", store.reply, 1, AUTHOR, " \n"),
        ("in a comment", store.reply, 1, AUTHOR, "a" * 10_001),
        ("in a note", store.save, plan(), AUTHOR, "a" * 2_001),
        ("10 MB", store.save, plan("é" * 5_000_001), AUTHOR),
        ("agents", store.save, plan()._replace(agents=0), AUTHOR),
        ("in an id", store.start_thread, 1, Topic("a" * 1_001), AUTHOR, "Why?"),
        ("needs a task", store.start_thread, 1, Topic(None, "input"), AUTHOR, "Why?"),
        ("needs a task", store.start_thread, 1, Topic("a", "sixth"), AUTHOR, "Why?"),
        ("A decision is", store.decide, 1, AUTHOR, "perhaps"),
        ("REVISIONS", store.save, plan(), AUTHOR),
        ("COMMENTS", store.start_thread, 1, Topic(), AUTHOR, "Why?"),
        ("COMMENTS", store.reply, 1, AUTHOR, "Why?"),
        ("DECISIONS", store.decide, 1, AUTHOR, "approved"),
    ):
        with pytest.raises(RefusedError, match=message):
            call(review_id, *arguments)
    assert store.review(review_id) == before
