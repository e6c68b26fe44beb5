"""What the racing processes run."""

import os
import resource
import signal

from sqlalchemy import Engine, event

from tests.sharing.samples import AUTHOR, plan
from workgraph.sharing import backends
from workgraph.sharing.reviews import StoreError, Topic
from workgraph.sharing.store import Store

ROUNDS = 4


def racing_store(url, start):
    backends.WAIT_SECONDS = 60  # a loaded machine is no reason to fail
    store = Store(url)
    start.wait(60)
    return store


def share(url, start):
    racing_store(url, start).create("Invites", plan(), AUTHOR)


def source_of(name):
    return plan(name * 2_000)


def write(url, start, review_id, log, fatal_step):
    """Logs each acknowledged write. With a `fatal_step`, it is killed after that many changes to rows."""
    steps = 0

    @event.listens_for(Engine, "after_cursor_execute")
    def step(connection, cursor, statement, *rest):
        nonlocal steps
        steps += statement.startswith(("INSERT", "UPDATE"))
        if steps == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    store = racing_store(url, start)
    with log.open("w", buffering=1) as acknowledged:
        for turn in range(ROUNDS):
            name = f"{log.stem}-{turn}"
            number = store.save(review_id, source_of(name), AUTHOR, name, based_on=1).number
            print("revision", number, name, file=acknowledged)
            print("thread", store.start_thread(review_id, number, Topic(), AUTHOR, name), name, file=acknowledged)


def save_with_little_room(url, review_id, room, log):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    try:
        Store(url).save(review_id, plan("a" * 5_000_000), AUTHOR)
    except StoreError as error:
        log.write_text(str(error))
