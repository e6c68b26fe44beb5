"""Rows of the store as records, and a review as JSON."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Table, func, select

from workgraph.grouping import grouped
from workgraph.sharing import schema
from workgraph.sharing.database import NO_REVIEW
from workgraph.sharing.reviews import (
    Author,
    Comment,
    Decision,
    NotFoundError,
    Review,
    Revision,
    Summary,
    Thread,
    Topic,
)
from workgraph.sharing.snapshot import Snapshot, to_text, unpack


def read_summaries(connection: Connection) -> list[Summary]:
    reviews = schema.reviews.c
    counts = (
        select(func.count()).where(table.c.review == reviews.id).scalar_subquery()
        for table in (schema.revisions, schema.comments)
    )
    query = select(reviews.id, reviews.title, reviews.created, reviews.updated, *counts)
    rows = connection.execute(query.order_by(reviews.updated.desc()))
    return [Summary(row.id, row.title, _utc(row.created), _utc(row.updated), *row[4:]) for row in rows]


def read_review(connection: Connection, review_id: str) -> Review:
    def rows(table: Table) -> Iterable[Any]:
        columns = (column for column in table.c if column is not schema.revisions.c.snapshot)
        return connection.execute(select(*columns).where(table.c.review == review_id).order_by(table.c.number)).all()

    head = connection.execute(select(schema.reviews).where(schema.reviews.c.id == review_id)).first()
    if head is None:
        raise NotFoundError(NO_REVIEW)
    said = grouped((row.thread, Comment(*_signature(row), row.text)) for row in rows(schema.comments))
    return Review(
        review_id,
        head.title,
        head.changes,
        tuple(Revision(row.number, *_signature(row), row.note, row.based_on) for row in rows(schema.revisions)),
        tuple(_thread(row, said.get(row.number, [])) for row in rows(schema.threads)),
        tuple(map(_decision, rows(schema.decisions))),
    )


def read_snapshot(connection: Connection, review_id: str, revision: int) -> Snapshot:
    revisions = schema.revisions.c
    query = select(revisions.snapshot).where(revisions.review == review_id, revisions.number == revision)
    return unpack(connection.execute(query).scalar_one())


def _thread(row: Any, comments: list[Comment]) -> Thread:
    topic = Topic(None if row.task is None else to_text(row.task), row.question)
    resolver = None if row.resolved_by is None else Author(row.resolved_by, row.resolver_verified)
    return Thread(row.number, topic, row.revision, resolver, tuple(comments))


def _decision(row: Any) -> Decision:
    return Decision(
        row.revision, Author(row.author, row.verified, row.account), _utc(row.created), row.verdict, row.note
    )


def _signature(row: Any) -> tuple[Author, datetime]:
    return Author(row.author, row.verified), _utc(row.created)


def _utc(stored: datetime) -> datetime:
    return stored.replace(tzinfo=UTC)


def read_json(connection: Connection, review_id: str) -> dict[str, Any]:
    review = read_review(connection, review_id)
    return {
        "id": review.id,
        "title": review.title,
        "revisions": [
            _revision_json(revision, review, read_snapshot(connection, review_id, revision.number))
            for revision in review.revisions
        ],
        "comments": [
            {
                "thread": thread.number,
                "revision": thread.revision,
                **thread.topic._asdict(),
                "resolved": thread.resolved_by is not None,
                **_signature_json(comment),
                "text": comment.text,
            }
            for thread in review.threads
            for comment in thread.comments
        ],
        "decisions": [
            {"revision": made.revision, **_signature_json(made), "verdict": made.verdict, "note": made.note}
            for made in review.decisions
        ],
    }


def _revision_json(revision: Revision, review: Review, snapshot: Snapshot) -> dict[str, Any]:
    return {
        "number": revision.number,
        "basedOn": revision.based_on,
        **_signature_json(revision),
        "note": revision.note,
        "verdict": review.verdict(revision.number),
        "files": dict(snapshot.source.files),
        "choice": snapshot.source.choice,
        **({"format": snapshot.source.format} if snapshot.source.format else {}),
        **({"facts": dict(snapshot.source.facts)} if snapshot.source.facts else {}),
        "wholePlan": snapshot.whole_plan,
        "agents": snapshot.agents,
    }


def _signature_json(entry: Revision | Comment | Decision) -> dict[str, Any]:
    name, verified, _ = entry.author
    return {"author": name, "verified": verified, "created": entry.created.isoformat(timespec="seconds")}
