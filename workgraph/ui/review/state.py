"""What one browser tab keeps about a review between runs, where several parts of the page read it."""

from dataclasses import dataclass, field

from workgraph.ui.session import Kept


@dataclass
class Focus(Kept):
    """What the Review tab shows."""

    view: str = "Discussion"
    about: str | None = None  # the task of the threads that are listed, and of a new one
    question: str | None = None  # the answer of that task which a new thread is on
    status: str = "Open"
    answering: int | None = None  # the thread that has the reply box
    most_threads: int = 8  # more are shown on request
    before: int | None = None  # the revisions that are compared; None for the usual one
    after: int | None = None


@dataclass
class Outbox(Kept):
    """What the store does not have, and so only this tab could lose."""

    name: str = ""
    unsent: dict[str, str] = field(default_factory=dict)  # by the place where it was typed
    writes: dict[str, int] = field(default_factory=dict)  # how many have succeeded, by place
    delete_keys: dict[str, str] = field(default_factory=dict)  # by review id, until their owner has kept them

    def holds_unsaved(self) -> bool:
        return bool(self.delete_keys) or any(text.strip() for text in self.unsent.values())
