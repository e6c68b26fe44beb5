"""The review store. A write that has returned is safe on disk, and one that is cut off leaves no part of itself."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, get_args

from sqlalchemy import Connection, Table, func, select

from workgraph.checks.answers import QUESTIONS
from workgraph.errors import LimitError
from workgraph.limits import NAME_LENGTH, Limit
from workgraph.sharing import quotas, reading
from workgraph.sharing.access import LONGEST_LOGIN
from workgraph.sharing.backends import DATABASE_URL
from workgraph.sharing.database import NO_REVIEW, Database
from workgraph.sharing.reviews import (
    Author,
    NewReview,
    NotFoundError,
    RefusedError,
    Review,
    Revision,
    Summary,
    Topic,
    Verdict,
)
from workgraph.sharing.schema import comments, decisions, logouts, reviews, revisions, threads
from workgraph.sharing.snapshot import Snapshot, pack, to_bytes
from workgraph.wording import listing, shorten

_RANDOM_BYTES = 16  # written in hexadecimal, which never starts with a dash and survives any chat


class Store:
    """One serves all threads of a process. Making it opens nothing and never fails; all else may raise `StoreError`."""

    def __init__(self, url: str | None = None) -> None:
        """By default, the store that the environment names, or else a file in the user's data folder."""
        self._database = Database((os.environ.get(DATABASE_URL, "") if url is None else url).strip())

    @property
    def description(self) -> str:
        """`the SQLite file …` or `the PostgreSQL database "…" on …`, with no password."""
        return self._database.backend.description

    def close(self) -> None:
        self._database.close()

    def create(self, title: str, snapshot: Snapshot, author: Author, note: str = "") -> NewReview:
        """A review with its first revision. A long title is shortened, since it is usually the plan's own."""
        new = NewReview(secrets.token_hex(_RANDOM_BYTES), secrets.token_hex(_RANDOM_BYTES))
        first = _revision_values(snapshot, author, note)
        title = quotas.storable(shorten(" ".join(title.split()), quotas.TITLE.most)) or "Untitled plan"
        head = {"id": new.id, "title": title, "delete_key_hash": _hash(new.delete_key), "changes": 1}
        with self._database.transaction(write=True, create=True) as connection:
            connection.execute(reviews.insert(), {**head, "created": first["created"], "updated": first["created"]})
            _append(connection, revisions, new.id, first)
        return new

    def save(
        self, review_id: str, snapshot: Snapshot, author: Author, note: str = "", based_on: int | None = None
    ) -> Revision:
        """Adds a revision, made from `based_on` or else from the latest. Its `missed` says what came between."""
        values = _revision_values(snapshot, author, note)
        with self._changing(review_id) as connection:
            base = _existing(connection, revisions, review_id, based_on)
            number = _append(connection, revisions, review_id, {**values, "based_on": base}, quotas.REVISIONS)
        saver = Author(values["author"], author.verified)
        return Revision(number, saver, values["created"].replace(tzinfo=UTC), values["note"], base)

    def start_thread(self, review_id: str, revision: int, topic: Topic, author: Author, text: str) -> int:
        """Gives the new thread's number."""
        task, question = topic
        if question is not None and (task is None or question not in QUESTIONS):
            raise RefusedError(f"A thread on an answer needs a task, and one of {listing(QUESTIONS, word='or')}.")
        quotas.within(NAME_LENGTH, len(task or ""), "Shorten the task's id.")
        about = {"revision": revision, "task": None if task is None else to_bytes(task), "question": question}
        comment = _comment_values(author, text)
        with self._changing(review_id) as connection:
            _existing(connection, revisions, review_id, revision)
            thread = _append(connection, threads, review_id, _signed(author, **about))
            _append(connection, comments, review_id, {**comment, "thread": thread}, quotas.COMMENTS)
        return thread

    def reply(self, review_id: str, thread: int, author: Author, text: str) -> None:
        comment = _comment_values(author, text)
        with self._changing(review_id) as connection:
            _existing(connection, threads, review_id, thread)
            _append(connection, comments, review_id, {**comment, "thread": thread}, quotas.COMMENTS)

    def resolve(self, review_id: str, thread: int, author: Author) -> None:
        self._set_resolver(review_id, thread, _name(author), author.verified)

    def reopen(self, review_id: str, thread: int) -> None:
        self._set_resolver(review_id, thread, None, None)

    def decide(self, review_id: str, revision: int, author: Author, verdict: Verdict, note: str = "") -> None:
        if verdict not in get_args(Verdict):
            raise RefusedError(f"A decision is {listing(get_args(Verdict), word='or')}.")
        values = _signed(author, revision=revision, verdict=verdict, note=quotas.prose(note, quotas.NOTE))
        values["account"] = author.account
        with self._changing(review_id) as connection:
            _existing(connection, revisions, review_id, revision)
            _append(connection, decisions, review_id, values, quotas.DECISIONS)

    def changes(self, review_id: str) -> int:
        """For polling: one look-up, which differs from `Review.changes` once anything has been written."""
        with self._opening(review_id) as connection:
            changes: int | None = connection.scalar(select(reviews.c.changes).where(reviews.c.id == review_id))
        if changes is None:
            raise NotFoundError(NO_REVIEW)
        return changes

    def review(self, review_id: str) -> Review:
        """The history and the discussion, with no source."""
        with self._opening(review_id) as connection:
            return reading.read_review(connection, review_id)

    def snapshot(self, review_id: str, revision: int) -> Snapshot:
        """One revision's source and options. They never change, so they can be cached."""
        with self._opening(review_id) as connection:
            return reading.read_snapshot(connection, review_id, _existing(connection, revisions, review_id, revision))

    def show(self, review_id: str) -> dict[str, Any]:
        """The whole review, ready for `json.dumps`."""
        with self._opening(review_id) as connection:
            return reading.read_json(connection, review_id)

    def summaries(self) -> list[Summary]:
        """Every review, the last changed first. For the operator only: an id is the key to its review."""
        try:
            with self._database.transaction() as connection:
                return reading.read_summaries(connection)
        except NotFoundError:
            return []

    def delete(self, review_id: str, key: str) -> None:
        with self._changing(review_id) as connection:
            keyed = reviews.delete().where(reviews.c.id == review_id, reviews.c.delete_key_hash == _hash(key.strip()))
            if not connection.execute(keyed).rowcount:
                raise RefusedError("That is not this review's delete key. Whoever runs the server can also delete it.")

    def delete_as_operator(self, review_id: str) -> None:
        with self._changing(review_id) as connection:
            connection.execute(reviews.delete().where(reviews.c.id == review_id))

    def end_login(self, login: str) -> None:
        """A logout is kept until well after its login would have expired."""
        with self._database.transaction(write=True, create=True) as connection:
            self._database.backend.exclude_others(connection)  # two replicas may be told of one logout
            needless = (logouts.c.login == login) | (logouts.c.created < _now() - 2 * LONGEST_LOGIN)
            connection.execute(logouts.delete().where(needless))
            connection.execute(logouts.insert(), {"login": login, "created": _now()})

    def login_has_ended(self, login: str) -> bool:
        try:
            with self._database.transaction() as connection:
                return connection.scalar(select(logouts.c.login).where(logouts.c.login == login)) is not None
        except NotFoundError:
            return False

    def _set_resolver(self, review_id: str, thread: int, name: str | None, verified: bool | None) -> None:
        with self._changing(review_id) as connection:
            _existing(connection, threads, review_id, thread)
            update = threads.update().where(threads.c.review == review_id, threads.c.number == thread)
            connection.execute(update.values(resolved_by=name, resolver_verified=verified))

    @contextmanager
    def _opening(self, review_id: str, *, write: bool = False) -> Iterator[Connection]:
        if not re.fullmatch(r"[\w-]{1,64}", review_id, re.ASCII):  # it comes from a link, and may be anything
            raise NotFoundError(NO_REVIEW)
        with self._database.transaction(write=write) as connection:
            yield connection

    @contextmanager
    def _changing(self, review_id: str) -> Iterator[Connection]:
        """Counting the change first locks the review's row, so its writers take turns and numbers never clash."""
        counting = reviews.update().where(reviews.c.id == review_id).values(changes=reviews.c.changes + 1)
        with self._opening(review_id, write=True) as connection:
            if not connection.execute(counting.values(updated=_now())).rowcount:
                raise NotFoundError(NO_REVIEW)
            yield connection


def _last(connection: Connection, table: Table, review_id: str) -> int:
    return connection.scalar(select(func.max(table.c.number)).where(table.c.review == review_id)) or 0


def _existing(connection: Connection, table: Table, review_id: str, number: int | None) -> int:
    """The number, or for None the last one. Numbers have no gaps."""
    last = _last(connection, table, review_id)
    if number is None:
        return last
    if 1 <= number <= last:
        return number
    if table is threads:
        raise NotFoundError(f"This review has no thread {number}.")
    raise NotFoundError(f"This review has no revision {number}. Its latest is {last}." if last else NO_REVIEW)


def _append(
    connection: Connection, table: Table, review_id: str, values: dict[str, Any], limit: Limit | None = None
) -> int:
    number = _last(connection, table, review_id) + 1
    if limit:
        quotas.within(limit, number, "Share the plan as a new review.")
    connection.execute(table.insert(), {"review": review_id, "number": number, **values})
    return number


def _revision_values(snapshot: Snapshot, author: Author, note: str) -> dict[str, Any]:
    try:
        packed = pack(snapshot)
    except LimitError as error:
        raise RefusedError(str(error)) from None
    quotas.within(quotas.SOURCE, len(packed), "Split the plan, or send it as a file.")
    return _signed(author, snapshot=packed, note=quotas.prose(note, quotas.NOTE))


def _comment_values(author: Author, text: str) -> dict[str, Any]:
    return _signed(author, text=quotas.prose(text, quotas.COMMENT, "Write a comment first."))


def _signed(author: Author, **values: object) -> dict[str, Any]:
    return {"author": _name(author), "verified": author.verified, "created": _now(), **values}


def _name(author: Author) -> str:
    return quotas.prose(" ".join(author.name.split()), quotas.NAME, "Give your name first.")


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def _hash(key: str) -> str:
    """A key is random, so a fast hash with no salt is enough."""
    return hashlib.sha256(to_bytes(key)).hexdigest()
