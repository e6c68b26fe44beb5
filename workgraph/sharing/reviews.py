"""What a review holds, and the ways in which the store says no."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

Verdict = Literal["approved", "changes-requested"]


class StoreError(Exception):
    """The store did not do what was asked. `str()` is fit to show, and holds no password and no SQL."""


class NotFoundError(StoreError):
    """The database works, and has no such review, revision or thread."""


class RefusedError(StoreError):
    """The write is past a limit, lacks something, or has the wrong key. Nothing was changed."""


class Author(NamedTuple):
    name: str  # a verified one is "Name (address)", or the address alone
    verified: bool = False  # by login; otherwise self-declared
    account: str | None = None  # of that login: it outlasts a change of name or address. Only decisions store it

    @property
    def identities(self) -> tuple[tuple[str, str], ...]:
        """What this person is recognised by, surest first. Decisions from before accounts were stored have none."""
        if not self.verified:
            return (("name", self.name),)
        address = "address", self.name.rpartition(" (")[2].removesuffix(")")
        return (("account", self.account), address) if self.account else (address,)


class NewReview(NamedTuple):
    id: str
    delete_key: str  # only its hash is stored, so it cannot be shown again


class Summary(NamedTuple):
    id: str
    title: str
    created: datetime
    updated: datetime
    revisions: int
    comments: int


class Revision(NamedTuple):
    number: int  # from 1
    author: Author
    created: datetime
    note: str
    based_on: int | None  # None for the first

    @property
    def missed(self) -> range:
        """The numbers of the revisions that were saved after the one that this was made from, and before this."""
        return range((self.based_on or 0) + 1, self.number)


class Topic(NamedTuple):
    """The plan, a task, or the task's answer to one of the five questions."""

    task: str | None = None
    question: str | None = None


class Comment(NamedTuple):
    author: Author
    created: datetime
    text: str


class Thread(NamedTuple):
    number: int  # from 1, within its review
    topic: Topic
    revision: int  # the one that it was started on
    resolved_by: Author | None  # None while it is open
    comments: tuple[Comment, ...]


class Decision(NamedTuple):
    revision: int
    author: Author
    created: datetime
    verdict: Verdict
    note: str


@dataclass(frozen=True, slots=True)
class Review:
    """All of a review but its sources, as of one moment, oldest first. Times are in UTC."""

    id: str
    title: str
    changes: int  # what `Store.changes` gave at that moment
    revisions: tuple[Revision, ...]
    threads: tuple[Thread, ...]
    decisions: tuple[Decision, ...]  # those since replaced too

    @property
    def latest(self) -> Revision:
        return self.revisions[-1]

    def standing(self, revision: int) -> tuple[Decision, ...]:
        """Each person's latest decision on that revision."""
        latest: dict[tuple[str, str], Decision] = {}
        for made in self.decisions:
            if made.revision == revision:
                for identity in made.author.identities:
                    latest.pop(identity, None)
                latest[made.author.identities[0]] = made
        return tuple(latest.values())

    def last_decision(self, author: Author) -> Decision | None:
        """That person's latest, of those on the newest revision that they decided on."""
        theirs = [made for made in self.decisions if made.author.identities[0] in author.identities]
        return max(reversed(theirs), key=lambda made: made.revision, default=None)

    def left_out(self, revision: int) -> list[int]:
        """The revisions whose changes were passed over on the way to this one, since the last that was approved."""
        step = self.revisions[revision - 1]
        numbers = list(step.missed)
        while step.based_on and self.verdict(step.based_on) != "approved":
            step = self.revisions[step.based_on - 1]
            numbers += step.missed
        return sorted(numbers)

    def verdict(self, revision: int) -> Verdict | None:
        """None until someone decides. One request for changes outweighs any number of approvals."""
        verdicts = {made.verdict for made in self.standing(revision)}
        return "changes-requested" if "changes-requested" in verdicts else next(iter(verdicts), None)
