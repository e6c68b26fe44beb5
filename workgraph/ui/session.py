"""What one browser tab has open, and every way of changing it. Nothing here draws."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from workgraph.analysis import Analysis
from workgraph.editing.applying import apply_edits, editable
from workgraph.edits import Edit
from workgraph.errors import ReadError, WorkgraphError
from workgraph.model import Plan, Source
from workgraph.render.views import View
from workgraph.ui.analyses import analysis_of

_MOST_STEPS = 200
_MOST_HISTORY_CHARACTERS = 60_000_000

State = TypeVar("State")


@dataclass(frozen=True)
class Draft:
    """One step of the undo history."""

    source: Source
    opened: Source  # as it was before any edit
    link: str = ""  # the end of the address that it came from: "#v1.…" or "?review=…"
    revision: int | None = None  # of that review
    unparsed: str | None = None  # source text that was typed, and cannot be read yet

    @property
    def edited(self) -> bool:
        return self.source != self.opened or self.unparsed is not None


class Refusal(NamedTuple):
    """Why the last write to a review failed."""

    place: str  # of the button that tried it
    message: str
    nameless: bool  # the writer has given no name


@dataclass
class Session:
    draft: Draft | None = None
    analysis: Analysis | None = None  # of the draft
    past: list[Draft] = field(default_factory=list)
    future: list[Draft] = field(default_factory=list)
    whole: bool = False  # completed tasks are included

    tab: str = "Graph"
    selected: str | None = None  # a task's id
    view: View | None = None  # of the graph; None for the one that suits the plan
    agents: int | None = None  # on the slider; None for the useful number
    dialog: str | None = None
    problem: str | None = None  # why the last action did nothing
    refusal: Refusal | None = None
    threads: Mapping[str, int] = field(default_factory=dict)  # open review threads, by task id

    token: str = field(default_factory=lambda: secrets.token_hex(8))
    greeted: bool = False  # the browser has said what its address and its storage hold
    epoch: int = 0  # rises when the plan is replaced, rather than edited
    watches: dict[str, Callable[[], None]] = field(default_factory=dict)  # see `inputs`
    bound: set[str] = field(default_factory=set)  # the keys of this run's bound widgets
    was_bound: set[str] = field(default_factory=set)  # and of the last run's that came to its end
    _states: dict[type, Any] = field(default_factory=dict)

    def state(self, kind: type[State]) -> State:
        """What a part of the page keeps between runs: this session's one instance of that part's own dataclass."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: State = self._states[kind]
        return state

    def open(self, source: Source, link: str = "", revision: int | None = None, whole: bool = False) -> bool:
        """Replaces the plan; undo brings the old one back. False, with a `problem`, if it cannot be read."""
        return self.open_draft(Draft(source, source, link, revision), whole)

    def open_draft(self, draft: Draft, whole: bool = False) -> bool:
        if not self._advance(draft, whole):
            return False
        self.selected = self.view = self.agents = self.dialog = None
        self.epoch += 1
        return True

    def edit(self, build: Callable[[Plan], Sequence[Edit]]) -> bool:
        """`build` is given the plan as it is at that moment, in workgraph's own format."""
        assert self.draft and self.analysis
        try:
            plan = editable(self.analysis.plan)
            edits = build(plan)
            if not edits:
                return True
            plan = apply_edits(plan, edits)
        except WorkgraphError as error:
            self.problem = f"That change was not made. {error}"
            return False
        return self._advance(replace(self.draft, source=plan.source), self.whole, plan)

    def apply(self, edits: Sequence[Edit]) -> None:
        self.edit(lambda plan: edits)

    def retype(self, source: Source, text: str) -> None:
        """`source` holds `text`, which was typed. If it does not parse, it is kept beside the last plan that did."""
        assert self.draft
        if not self._advance(replace(self.draft, source=source, unparsed=None), self.whole):
            self._advance(replace(self.draft, unparsed=text), self.whole)
        self.epoch += 1

    def has_step(self, source: Source, text: str) -> bool:
        """Whether undo or redo leads to what `retype` would."""
        return any(draft.source == source or draft.unparsed == text for draft in self.past + self.future)

    def mark_saved(self, source: Source, link: str, revision: int | None) -> None:
        """The draft is now stored as `source`. Undo still steps through its edits, which then count from there."""
        saved = self.draft
        assert saved

        def rebased(draft: Draft) -> Draft:
            if draft.opened is not saved.opened:
                return draft
            return Draft(
                source if draft.source == saved.source else draft.source, source, link, revision, draft.unparsed
            )

        self.draft, self.past, self.future = rebased(saved), [*map(rebased, self.past)], [*map(rebased, self.future)]

    def set_scope(self, whole: bool) -> None:
        if self.draft:
            self._show(self.draft, whole)

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def show_task(self, id: str) -> None:
        self.tab, self.selected = "Graph", id

    def _travel(self, towards: list[Draft], behind: list[Draft]) -> None:
        left = self.draft
        if towards and self._show(towards.pop(), self.whole) and left:
            behind.append(left)
            self.epoch += 1

    def _advance(self, draft: Draft, whole: bool, plan: Plan | None = None) -> bool:
        left = self.draft
        if not self._show(draft, whole, plan):
            return False
        if left and left != draft:
            self.future.clear()
            self.past = _recent([*self.past, left])
        return True

    def _show(self, draft: Draft, whole: bool, plan: Plan | None = None) -> bool:
        try:
            self.analysis = analysis_of(draft.source, whole, plan)
        except ReadError as error:
            self.problem = str(error)
            return False
        self.draft, self.whole, self.problem = draft, whole, None
        return True


def _recent(drafts: list[Draft]) -> list[Draft]:
    """The last of the drafts that fit in memory, and always the very last."""
    kept: list[Draft] = []
    room = _MOST_HISTORY_CHARACTERS
    for draft in reversed(drafts[-_MOST_STEPS:]):
        room -= sum(map(len, draft.source.files.values()))
        if room < 0 and kept:
            break
        kept.append(draft)
    return kept[::-1]
