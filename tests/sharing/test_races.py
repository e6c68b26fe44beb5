import multiprocessing
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.sharing import writers
from tests.sharing.samples import AUTHOR, plan

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["workgraph.sharing.store", "workgraph.sharing.migrations", "psycopg", "pytest"])


def exit_codes(target, arguments):
    started = [processes.Process(target=target, args=each, daemon=True) for each in arguments]
    for process in started:
        process.start()
    for process in started:
        process.join(120)
    return [process.exitcode for process in started]


def test_processes_that_start_together_all_migrate_and_share(store, url):
    assert exit_codes(writers.share, [(url, processes.Barrier(6))] * 6) == [0] * 6
    assert len(store.summaries()) == 6


def test_threads_share_one_store_from_its_first_use(store):
    with ThreadPoolExecutor(8) as pool:
        created = set(pool.map(lambda _: store.create("Invites", plan(), AUTHOR).id, range(8)))
    assert {summary.id for summary in store.summaries()} == created


def test_twenty_writers_some_killed_lose_nothing_acknowledged(store, url, review_id, tmp_path):
    start = processes.Barrier(20)
    fatal_steps = [None] * 13 + list(range(6, 13))  # a round has five steps, so one dies after each of them
    logs = [tmp_path / f"writer{n}.log" for n in range(20)]
    arguments = [(url, start, review_id, log, step) for log, step in zip(logs, fatal_steps, strict=True)]
    assert exit_codes(writers.write, arguments) == [0] * 13 + [-signal.SIGKILL] * 7

    review = store.review(review_id)
    stored = [f"revision {revision.number} {revision.note}" for revision in review.revisions[1:]]
    stored += [f"thread {thread.number} {thread.comments[0].text}" for thread in review.threads]
    assert sorted(stored) == sorted(line for log in logs for line in log.read_text().splitlines())
    assert review.changes == len(stored) + 1 > 13 * 2 * writers.ROUNDS
    for number, revision in enumerate(review.revisions[1:], 2):
        assert store.snapshot(review_id, number) == writers.source_of(revision.note)


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_a_write_that_runs_out_of_room_half_way_is_undone(store, url, review_id, tmp_path):
    before, log = store.review(review_id), tmp_path / "message"
    assert exit_codes(writers.save_with_little_room, [(url, review_id, 1_000_000, log)]) == [0]
    assert "space on the disk" in log.read_text()
    assert store.review(review_id) == before
    assert store.save(review_id, plan(), AUTHOR).number == 2
