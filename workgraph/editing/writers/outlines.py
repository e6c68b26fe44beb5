"""Writes changes into a Markdown outline: Spec Kit, Kiro, OpenSpec, Superpowers, BMAD, or a plain one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from workgraph.editing.writers import Revision, TaskChange
from workgraph.editing.writers.entries import declared_files
from workgraph.editing.writers.outline_text import OutlineText
from workgraph.editing.writers.waves import with_waves_following
from workgraph.errors import EditError
from workgraph.formats.outlines import bmad, kiro, openspec, plain, speckit, superpowers
from workgraph.formats.outlines.checks import EXACT_CHECK
from workgraph.formats.outlines.outline import Item, Outline, id_key
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.references import References
from workgraph.formats.outlines.status import STATUS_IN_TITLE, status_fields
from workgraph.formats.outlines.tasks import PARALLEL_MARK
from workgraph.formats.outlines.waits import ASIDE, Mention, awaited, written_on
from workgraph.formats.reader import File
from workgraph.formats.shared.common import besides
from workgraph.formats.shared.prose import listed_files
from workgraph.model import Plan, Task
from workgraph.wording import quote

_DIALECTS = {
    dialect.name: dialect
    for dialect in (speckit.SPECKIT, kiro.KIRO, openspec.OPENSPEC, superpowers.SUPERPOWERS, bmad.BMAD, plain.PLAIN)
}
_LIST_FILES = (superpowers.SUPERPOWERS, plain.PLAIN)  # the dialects in which a task may get a list of its files
_STATUS_WORDS = {"pending": "pending", "running": "in progress", "completed": "done", "failed": "failed"}
_SPRINT_WORDS = _STATUS_WORDS | {"pending": "backlog", "running": "in-progress"}


def write(revision: Revision) -> Mapping[str, str]:
    plan, dialect = revision.plan, _DIALECTS[revision.plan.format]
    name = plan.location.file
    writer = _Writer(dialect, _outline_of(plan, dialect, revision.texts[name]), plan, revision.texts[name])
    sprint = next((File(other, text) for other, text in revision.texts.items() if other != name), None)
    written, changes = _in_sprint(sprint, revision.changed) if sprint else ({}, revision.changed)
    for old, new in changes:
        writer.change(old, new)
    for task in revision.removed:
        writer.text.remove_item(writer.item_of(task))
    for task in revision.added:
        writer.add(task)
    text = writer.text.result()
    return {**written, name: with_waves_following(text, revision) if dialect is kiro.KIRO else text}


def _outline_of(plan: Plan, dialect: Dialect, text: str) -> Outline:
    """The outline that the plan was read from."""
    first_tasks = [(task.id, task.location.line) for task in plan.tasks[:2]]
    # How a file is read may depend on whether it was the only one, and on whether its format was named.
    for alone, told in ((True, None), (False, None), (True, dialect.name)):
        outline = dialect.outline(File(plan.location.file, text, alone=alone, told=told))
        if outline and [(item.id, item.line) for item in outline.items[:2]] == first_tasks:
            return outline
    raise EditError("This list cannot be changed where it stands. Save it as a file of its own.")


def _in_sprint(sprint: File, changes: Sequence[TaskChange]) -> tuple[dict[str, str], list[TaskChange]]:
    """BMAD's file of statuses with the new ones, and the changes that are left."""
    if all((old.status, old.hold) == (new.status, new.hold) for old, new in changes):
        return {}, list(changes)
    statuses, keys = bmad.story_keys(sprint)
    lines, line_of, left = sprint.text.split("\n"), statuses.lines(), []
    for old, new in changes:
        if (key := keys.get(id_key(old.id))) and (old.status, old.hold) != (new.status, new.hold):
            at, word = line_of[key] - 1, new.hold or _SPRINT_WORDS[new.status]
            lines[at] = re.sub(r"(?<=: )( *+[\"']?)[\w -]*\w", rf"\1{word}", lines[at], count=1)
            new = replace(new, status=old.status, hold=old.hold)
        left.append(TaskChange(old, new))
    return {sprint.name: "\n".join(lines)}, left


class _Writer:
    def __init__(self, dialect: Dialect, outline: Outline, plan: Plan, text: str) -> None:
        self.text = OutlineText(text)
        self._dialect, self._outline, self._references = dialect, outline, References(outline)
        self._positions = {item.line: at for at, item in enumerate(outline.items)}
        self._tasks = dict(zip(outline.items, plan.tasks, strict=False))  # added milestones come last
        self._stating, self._silent = plain.free_tasks(self._tasks) if dialect is plain.PLAIN else (set(), set())
        noun = re.search(r"(?i)(?:task|story|step|ticket|phase|stage) (?=\S+$)", outline.items[0].head[0])
        self._noun = noun[0] if noun else ""

    def item_of(self, task: Task) -> Item:
        item = self._outline.items[self._positions.get(task.location.line or 0, 0)]
        if item.id != task.id:
            raise EditError(f"{quote(task.id)} is not written in the list, so it cannot be changed there.")
        return item

    def change(self, old: Task, new: Task) -> None:
        item = self.item_of(old)
        if new.id != old.id:
            self._require_ids()
            self.text.replace(item.line, *item.head.span("id"), new.id)
        if new.title and old.title and new.title != old.title:
            self.text.replace_words(item.line, old.title, new.title, start=item.head.end())
        if set(new.depends_on) != set(old.depends_on):  # first, since it may add to the end of the first line
            self._set_dependencies(item, old, new)
        if (new.status, new.hold) != (old.status, old.hold):
            self._set_status(item, new)
        if (files := declared_files(new)) is not None and files != declared_files(old):
            self._set_files(item, files)
        if new.duration and new.duration != old.duration:
            for field in item.labelled("time")[:1]:
                self.text.replace(field.line, *field.span, new.duration.text)
        # The side file gives only what the plan lacks, so a change to what it has must be written into it.
        if old.check and new.check and new.check != old.check:
            self.text.remove_fields([field for field in item.fields if field.label == EXACT_CHECK.casefold()])
            for check in new.check:
                self.text.add_field(item, f"**{EXACT_CHECK}:** `{check}`")
        for label, had, has in (("Inputs", old.inputs, new.inputs), ("Outputs", old.outputs, new.outputs)):
            for entry in besides(has or (), *had) if had is not None else ():
                self.text.add_field(item, f"**{label}:** {entry}")

    def add(self, task: Task) -> None:
        """At the end of the list, in the style of the task that was last."""
        self._require_ids()
        last = self._outline.items[-1]
        line = self.text.line_like(last, task.id, task.label)
        if not (found := self._outline.shape.match(line)) or found["id"] != task.id:
            raise EditError(f"{quote(task.id)} does not fit this list. Give it an id like {quote(last.id)}.")
        fields = []
        if self._dialect is plain.PLAIN and (self._stating or self._silent):
            fields += [self._label(task.depends_on)] if task.depends_on or not self._silent else []
        elif task.depends_on and self._dialect.waits_label:
            fields.append(self._label(task.depends_on, also=self._dialect is plain.PLAIN))
        elif task.depends_on:
            line += f" (depends on {self._named(task.depends_on)})"
        if task.write_set and self._dialect in _LIST_FILES:
            fields.append(f"**Files:** {_in_backticks(task.write_set)}")
        self.text.add_item(last, line, fields)

    def _require_ids(self) -> None:
        if self._outline.items[0].head["id"] != self._outline.items[0].id:
            raise EditError("The list does not give each task an id of its own, so nothing can refer to one. Add ids.")

    def _named(self, ids: Sequence[str]) -> str:
        return ", ".join(self._noun + id for id in ids)

    def _label(self, ids: Sequence[str], also: bool = False) -> str:
        label = (self._dialect.waits_label or "").format(self._named(ids) or "none")
        return label.replace("Depends", "Also depends") if also else label

    def _set_dependencies(self, item: Item, old: Task, new: Task) -> None:
        self._require_ids()
        at = self._positions[item.line]
        mentions = written_on(item, self._references, [each.id for each in self._outline.items[:at]])
        wanted, added = set(new.depends_on), besides(new.depends_on, *old.depends_on)
        # The new ids join a list that is there already, unless it is unclear or a part of the title.
        lists = [each for each in mentions if each.field or each.line != item.line or ASIDE.match(each.phrase)]
        host = next((each for each in reversed(lists) if each.understood), None)
        for mention in mentions:
            had = awaited(item, mention)
            kept, more = [id for id in had if id in wanted], added if mention is host else ()
            if had and len(kept) == len(had) and more:
                self.text.change_mention(mention, (mention.span[1],) * 2, f", {self._named(more)}")
            elif (kept or more) and (more or kept != had):
                self.text.change_mention(mention, mention.span, self._named([*kept, *more]))
            elif kept != had:
                self.text.remove_mention(mention)
        if added and not host:
            self._add_dependencies(item, added)
        if not wanted and item in self._stating:
            self._say_none(item, mentions)
        if old.parallel_claim and any(self._runs_beside(at, id) for id in added):
            self.text.remove_match(item.line, PARALLEL_MARK)

    def _add_dependencies(self, item: Item, ids: Sequence[str]) -> None:
        if self._dialect.waits_label:
            # In a plain outline, "Depends on" would also free the task from its place in the list.
            also = self._dialect is plain.PLAIN and item not in self._stating and item not in self._silent
            self.text.add_field(item, self._label(ids, also))
        else:
            self.text.add_to_title(item, f" (depends on {self._named(ids)})")

    def _say_none(self, item: Item, mentions: Sequence[Mention]) -> None:
        """Once one task says "none", another's silence no longer means that, so they must all say it."""
        silent = [each for each in self._outline.items if each in self._silent]
        for each in silent if any(mention.field for mention in mentions) else [item, *silent]:
            self.text.add_field(each, self._label(()))
        self._silent = set()
        self._stating.update(silent)

    def _runs_beside(self, at: int, id: str) -> bool:
        """Whether `id` is in the same run of marked lines as the item at a position."""
        items = self._outline.items

        def is_in_run(other: Item) -> bool:
            return other.section is items[at].section and bool(self._tasks[other].parallel_claim)

        run = (*takewhile(is_in_run, reversed(items[:at])), *takewhile(is_in_run, items[at + 1 :]))
        return any(other.id == id for other in run)

    def _set_files(self, item: Item, paths: Sequence[str]) -> None:
        fields = [field for field in item.labelled("files", "verb") if field.prose]
        if not fields:
            if self._dialect in _LIST_FILES:
                self.text.add_field(item, f"**Files:** {_in_backticks(paths) or 'none'}")
            return
        entries = [(field, line) for field in fields for line in field.values if not line.fence]
        listed = [listed_files([line.text]).written for _, line in entries]
        added = besides(paths, *(path for each in listed for path in each))
        for (field, line), had in zip(entries, listed, strict=True):
            if (kept := [path for path in had if path in paths]) != list(had):
                self.text.change_entry(field, line, _in_backticks(kept))
        last, line = entries[-1]
        if added and last.label == "files" and line.number > last.line:
            verb = "Modify: " * (self._dialect is superpowers.SUPERPOWERS)
            self.text.add_entries(last, [f"{verb}`{path}`" for path in added])
        elif added and last.label == "files" and line.text.endswith("`") and set(listed[-1]) <= set(paths):
            self.text.replace(last.line, last.span[1], last.span[1], f", {_in_backticks(added)}")
        elif added:
            self.text.add_field(item, f"**Files:** {_in_backticks(added)}")

    def _set_status(self, item: Item, new: Task) -> None:
        word = new.hold or _STATUS_WORDS[new.status]
        mark = {"completed": "x", "running": "-" if "-" in self._dialect.boxes else " "}.get(new.status, " ")
        has_box = item.head["box"] is not None
        if has_box:
            self.text.replace(item.line, *item.head.span("box"), mark)
        box_says_it = has_box and (mark != " " or (word == "pending" and not STATUS_IN_TITLE.search(item.rest)))
        fields = status_fields(item)
        for field in fields:
            self.text.replace(field.line, *field.span, word)
        if not fields and not box_says_it:
            self.text.add_field(item, f"**Status:** {word}")


def _in_backticks(paths: Sequence[str]) -> str:
    return ", ".join(f"`{path}`" for path in paths)
