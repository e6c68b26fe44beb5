"""The one owner of what a browser tab has open: its draft, its undo history, its address and its place.

Every change goes through a method here, and the page only draws the result. Nothing here imports Streamlit.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import msgspec

from workgraph.analysis import Analysis
from workgraph.edits import Edit
from workgraph.errors import ReadError, UnwritableError, WorkgraphError
from workgraph.model import Plan, Source
from workgraph.render.views import View
from workgraph.repository.files import Repository
from workgraph.ui.analyses import Subject, after_edits, analysis_of, edited_copy
from workgraph.ui.state.drafts import Draft, Files, Upload

MOST_STEPS = 200
MOST_HISTORY_CHARACTERS = 60_000_000

State = TypeVar("State")
BuildEdits = Callable[[Plan], Sequence[Edit]]  # it is given the plan as it is at that moment


class Kept:
    """Marks a dataclass for `Session.state` as one that comes back after a reload or a restart. It is kept as JSON."""

    def holds_unsaved(self) -> bool:
        """Whether closing the tab would lose something that the user would miss."""
        return False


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
    epoch: int = 0  # rises whenever a task's position may have come to mean another task
    repositories: Mapping[str, Repository] = field(default_factory=dict)  # by `Upload.served`: no other plan has one

    tab: str = "Graph"
    selected: str | None = None  # a task's id
    view: View | None = None  # of the graph; None for the one that suits the plan
    agents: int | None = None  # on the slider; None for the useful number
    dialog: str | None = None
    problem: str | None = None  # why the last action did nothing
    notice: str | None = None  # what has just happened to the plan, where that is not plain to see
    unwritable: BuildEdits | None = None  # the last edit, if it failed only because of the plan's format
    refusal: Refusal | None = None
    threads: Mapping[str, int] = field(default_factory=dict)  # open review threads, by task id

    token: str = field(default_factory=lambda: secrets.token_hex(8))
    greeted: bool = False  # the browser has said what its address and its storage hold
    typed: dict[str, str] = field(default_factory=dict)  # what boxes held when the last session ended; see `inputs`
    held: dict[str, object] = field(default_factory=dict)  # analyses and feeds last only while a session holds them
    watches: dict[str, Callable[[], None]] = field(default_factory=dict)  # see `inputs`
    bound: set[str] = field(default_factory=set)  # the keys of this run's bound widgets
    was_bound: set[str] = field(default_factory=set)  # and of the last run's that came to its end
    _states: dict[type, Any] = field(default_factory=dict)
    _stored: dict[str, Any] = field(default_factory=dict)  # kept states that have not been asked for yet, by name

    def state(self, kind: type[State]) -> State:
        """What a part of the page keeps between runs: this session's one instance of that part's own dataclass."""
        if kind not in self._states:
            self._states[kind] = kind()
            if issubclass(kind, Kept) and kind.__name__ in self._stored:
                with suppress(msgspec.ValidationError):  # another release wrote it
                    self._states[kind] = msgspec.convert(self._stored.pop(kind.__name__), kind, str_keys=True)
        state: State = self._states[kind]
        return state

    def kept_states(self) -> dict[str, Any]:
        return self._stored | {kind.__name__: state for kind, state in self._states.items() if issubclass(kind, Kept)}

    def restore_states(self, stored: Mapping[str, Any]) -> None:
        self._stored = dict(stored)
        self._states = {kind: state for kind, state in self._states.items() if kind.__name__ not in stored}
        for kind in Kept.__subclasses__():
            self.state(kind)

    @property
    def has_unsaved_work(self) -> bool:
        """Edits to a plan that has since been replaced count too: they exist only under Undo."""
        latest = {draft.upload: draft for draft in (*self.past, self.draft) if draft}
        states = (state for state in self._states.values() if isinstance(state, Kept))
        return any(draft.unsaved for draft in latest.values()) or any(state.holds_unsaved() for state in states)

    def open(self, source: Source, link: str = "", revision: int | None = None, whole: bool = False) -> bool:
        """Replaces the plan; undo brings the old one back. False, with a `problem`, if it cannot be read."""
        return self.open_draft(Draft(Upload(source.files, source.files), source, source, link, revision), whole)

    def open_files(self, source: Source, encodings: Mapping[str, str], served: str = "") -> bool:
        """The same for the user's own files, which are given back in the encodings that they came in."""
        return self.open_draft(Draft(Upload(source.files, source.files, encodings, served), source, source))

    def open_draft(self, draft: Draft, whole: bool = False) -> bool:
        if not self._advance(draft, whole):
            return False
        self.selected = self.view = self.agents = self.dialog = None
        self.epoch += 1
        return True

    def choose(self, choice: str) -> None:
        """Shows another plan of the same upload. The files keep their edits, and each plan its link."""
        assert self.draft
        source = self.draft.source._replace(choice=choice)
        draft = replace(self.draft, source=source, opened=source, link="", revision=None)
        visits = (each for each in reversed(self.past) if each.upload is draft.upload and each.source.choice == choice)
        if last := next(visits, None):
            draft = replace(
                draft, opened=last.opened if last.edited else source, link=last.link, revision=last.revision
            )
        self.open_draft(draft)

    def revise(self, reviewed: Draft) -> None:
        """Makes the open plan an unsaved edit of the review that `reviewed` came from."""
        assert self.draft
        self._advance(replace(self.draft, opened=reviewed.opened, link=reviewed.link, revision=reviewed.revision))

    def restore(self, past: list[Draft], draft: Draft, future: list[Draft], whole: bool) -> bool:
        """Takes over the history of an earlier session of this tab. A draft that fails to open stays under Undo."""
        if not self._show(draft, whole):
            self.past = [*past, draft]
            return False
        self.past, self.future, self.view = past, future, None
        return True

    def repository_for(self, draft: Draft) -> Repository | None:
        return self.repositories.get(draft.upload.served)

    def preview(self, edits: Sequence[Edit]) -> tuple[Draft, Analysis]:
        """What the edits would give. Raises WorkgraphError."""
        assert self.draft and self.analysis
        edited = after_edits(Subject(self.draft.source, self.whole, self.repository_for(self.draft)), edits)
        return (self.draft.with_files(edited.files), edited.analysis) if edited else (self.draft, self.analysis)

    def try_edit(self, build: BuildEdits) -> str | None:
        """Makes the change, or gives the reason why not, for the caller to show beside its field."""
        assert self.analysis
        try:
            draft, analysis = self.preview(build(self.analysis.plan))
        except WorkgraphError as error:
            self.unwritable = build if isinstance(error, UnwritableError) else None
            return str(error)
        self._advance(draft, analysis=analysis)
        return None

    def continue_in_copy(self) -> None:
        """Converts the plan to workgraph YAML, and makes there the edit that its own format could not hold."""
        assert self.draft and self.analysis
        if not (build := self.unwritable):
            return
        try:
            facts = tuple(self.analysis.context.facts.record().items())
            source = edited_copy(self.analysis, build(self.analysis.plan))._replace(facts=facts)
        except WorkgraphError as error:
            self.problem = str(error)
            return
        self._advance(replace(self.draft, upload=Upload({}, {}), source=source, unparsed=None))
        self.epoch += 1

    def edit(self, build: BuildEdits) -> bool:
        if reason := self.try_edit(build):
            self.problem = f"That change was not made. {reason}"
        return not reason

    def apply(self, edits: Sequence[Edit]) -> None:
        self.edit(lambda plan: edits)

    def retype(self, name: str, text: str) -> None:
        """Replaces a file's text. If the plan then cannot be read, the text is kept beside the last plan that could."""
        assert self.draft
        source, files = self.draft.source, self.draft.source.files
        typed = {each: new for each, new in {**(self.draft.unparsed or {}), name: text}.items() if new != files[each]}
        if not self._advance(replace(self.draft, source=source._replace(files={**files, **typed}), unparsed=None)):
            self._advance(replace(self.draft, unparsed=typed))
        self.epoch += 1

    def discard_unparsed(self) -> None:
        assert self.draft
        self._advance(replace(self.draft, unparsed=None))

    def has_step(self, name: str, text: str) -> bool:
        """Whether undo or redo leads to a draft in which the file has this text."""
        drafts = (*self.past, *self.future)
        return any(text in (draft.source.files.get(name), (draft.unparsed or {}).get(name)) for draft in drafts)

    def mark_downloaded(self) -> None:
        assert self.draft
        self.draft.upload.secured = self.draft.source.files

    def mark_written(self, files: Files) -> None:
        """These files have been saved to the disk that the upload came from."""
        assert self.draft
        upload = self.draft.upload
        upload.files, upload.secured = {**upload.files, **files}, {**upload.secured, **files}
        self._show(self.draft.with_files(files), self.whole)
        if not self.draft.link:  # a review's edits count from its revision
            self._rebase()

    def mark_shared(self, link: str, revision: int | None) -> None:
        """The plan is now that revision of a review. Without a link, its review is gone."""
        saved = self.draft
        assert saved and self.analysis
        own = {name: saved.source.files[name] for name in self.analysis.plan.source.files}
        saved.upload.secured = {**saved.upload.secured, **own} if link else saved.upload.files
        self._rebase(link=link, revision=revision)

    def _rebase(self, **origin: Any) -> None:
        """Undo still steps through the plan's edits, which from now on count from the present draft."""
        saved = self.draft
        assert saved

        def rebased(draft: Draft) -> Draft:
            same_plan = draft.upload is saved.upload and draft.source.choice == saved.source.choice
            return replace(draft, opened=saved.source, **origin) if same_plan else draft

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

    def show_around(self, ids: tuple[str, ...]) -> None:
        self.tab, self.selected, self.view = "Graph", ids[0], View("around", ids)

    def _travel(self, towards: list[Draft], behind: list[Draft]) -> None:
        left = self.draft
        if towards and self._show(towards[-1], self.whole):
            towards.pop()
            behind += [left] if left else []
            self.epoch += 1

    def _advance(self, draft: Draft, whole: bool | None = None, analysis: Analysis | None = None) -> bool:
        left = self.draft
        if not self._show(draft, self.whole if whole is None else whole, analysis):
            return False
        if left and left != self.draft:
            self.future.clear()
            self.past = _recent([*self.past, left])
        return True

    def _show(self, draft: Draft, whole: bool, analysis: Analysis | None = None) -> bool:
        try:
            self.analysis = analysis or analysis_of(draft.source, whole, self.repository_for(draft))
        except ReadError as error:
            self.problem = str(error)
            return False
        self.typed = {}  # it was typed over another draft
        plan = self.analysis.plan
        if plan.choices and draft.source.choice != plan.source.choice:  # or an edit could make another the likeliest
            source, opened = (each._replace(choice=plan.source.choice) for each in (draft.source, draft.opened))
            draft = replace(draft, source=source, opened=opened if draft.opened.files is source.files else draft.opened)
        self.draft, self.whole, self.problem, self.notice, self.unwritable = draft, whole, None, None, None
        return True


def _recent(drafts: list[Draft]) -> list[Draft]:
    """The last of the drafts that fit in memory, and always the very last. Drafts share the texts that are the same."""
    kept: list[Draft] = []
    counted: set[int] = set()
    room = MOST_HISTORY_CHARACTERS
    for draft in reversed(drafts[-MOST_STEPS:]):
        texts = [*draft.source.files.values(), *(draft.unparsed or {}).values()]
        room -= sum(len(text) for text in texts if id(text) not in counted)
        counted.update(map(id, texts))
        if room < 0 and kept:
            break
        kept.append(draft)
    return kept[::-1]
