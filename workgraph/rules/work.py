"""Rules that hold the work in a repository to the plan. Only `verify` runs them."""

from collections.abc import Iterator, Sequence

from workgraph.edits import SetListEntry
from workgraph.graph import mask_of, masks_by, union
from workgraph.grouping import grouped
from workgraph.model import Finding, Severity, Task
from workgraph.paths import covering, granted, patterns, patterns_of
from workgraph.rules import contracts
from workgraph.rules.rule import Context, Offers, Rule
from workgraph.wording import count, listing, names, quote, shorten
from workgraph.writes import written

_MOST_PATHS = 20  # findings of one rule for one task; one more stands for the rest
_NAME_THE_BRANCH = "Name a task's branch with --task ID=REF."


def stray_paths(context: Context, id: str, changed: Sequence[str]) -> list[str]:
    """The changed paths that the task may not write. There are none if the task's write set is unknown."""
    task = context.relations.task(id)
    if task.write_set is None:
        return []
    allowed = covering({**written(task), **patterns_of(granted(context.plan.shared_writes))})
    return [path for path in changed if not allowed(path)]


def _declare(context: Context, finding: Finding) -> Offers:
    relations, path = context.relations, finding.path
    if not path or [each.text for each in patterns(path)] not in ([path], [f"{path}/"]):
        # As an entry, a name such as `{a,b}.html` would mean other files.
        return
    node = relations.node_of[finding.tasks[0]]
    rivals = relations.together(node, union(map(relations.writes.exclusive.owners_meeting, patterns(path))))
    outcome = f", which then conflicts with {relations.names(rivals)}" if rivals else ""
    edits = [SetListEntry("tasks", index, "writeSet", None, path) for index in context.lookup.unique(finding.tasks)]
    yield f"Add {shorten(path, 40)} to its write set{outcome}", edits


@Rule("stray-write", "error", "A task changed a path outside its write set.", fixes=_declare, concern="branches")
def stray_write(context: Context) -> Iterator[Finding]:
    for work in context.survey.work:
        task, paths = context.relations.task(work.task), stray_paths(context, work.task, work.changed)
        is_unsure = not context.relations.declares_all_files(task.id)
        severity: Severity = "warning" if is_unsure else "error"
        what = "the files that could be told from its text" if is_unsure else "its write set"
        ending = f"outside {what}. Undo that, or add it to the write set."
        yield from _by_path(stray_write, task, paths, ending, severity)
        agent = next((agent for agent in context.plan.agents if agent.id == task.agent), None)
        if agent and agent.allowed_write_prefixes is not None:
            allowed = covering(granted(agent.allowed_write_prefixes))
            barred = [path for path in work.changed if not allowed(path)]
            where = f"where its agent {quote(agent.id)} may not write. Undo that, or widen the contract."
            for finding in _by_path(contracts.write_not_allowed, task, barred, where, "error"):
                yield finding._replace(value=finding.path)


def _by_path(rule: Rule, task: Task, paths: Sequence[str], ending: str, severity: Severity) -> Iterator[Finding]:
    opening, place = f"{quote(task.id)} changed", task.place_of("writeSet")
    for path in paths[:_MOST_PATHS]:
        yield rule.finding(f"{opening} {path}, {ending}", (task.id,), place, path, severity)
    if rest := paths[_MOST_PATHS:]:
        yield rule.finding(f"{opening} {count(len(rest), 'more file')} {ending}", (task.id,), place, None, severity)


@Rule("merge-conflict", "error", "Git cannot merge a task's work.", concern="branches")
def merge_conflict(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for tasks, paths, with_base in survey.clashes:
        clash = f"they conflict in {listing(paths)}" if paths else "they conflict"
        if with_base:
            whose = f", which {names(tasks[1:])} changed there" if tasks[1:] else ""
            message = f"Git cannot merge the work of {quote(tasks[0])} into {survey.base}: {clash}{whose}. "
            message += f"Merge {survey.base} into its branch."
        else:
            message = f"Git cannot merge the work of {names(tasks)}: {clash}.{_whose(context, tasks, paths)} "
            message += "Merge one, and then take it into the other's branch."
        yield merge_conflict.finding(message, tasks, context.relations.task(tasks[0]).location, next(iter(paths), None))


def _whose(context: Context, tasks: Sequence[str], paths: Sequence[str]) -> str:
    owners = [id for id in tasks if context.relations.task(id).write_set and not stray_paths(context, id, paths)]
    if not paths or len(owners) != 1:
        return ""
    return f" The plan gives {'it' if len(paths) == 1 else 'them'} to {quote(owners[0])}."


@Rule("same-file", "warning", "Unordered tasks changed one file.", concern="branches")
def same_file(context: Context) -> Iterator[Finding]:
    relations, survey = context.relations, context.survey
    is_shared = covering(granted(context.plan.shared_writes))
    node_of = relations.node_of
    conflicting = masks_by((path, node_of[id]) for each in survey.clashes for path in each.paths for id in each.tasks)
    changers = grouped((path, node_of[work.task]) for work in survey.work for path in work.changed)
    for path, nodes in changers.items():
        group, troubled = mask_of(nodes), conflicting.get(path, 0)
        meeting = [n for n in nodes if relations.together(n, group & ~troubled if troubled >> n & 1 else group)]
        if meeting and not is_shared(path):
            ids = relations.ids(mask_of(meeting))
            message = (
                f"{names(ids)} changed {path} side by side. Git can merge that, so check that the result makes sense."
            )
            yield same_file.finding(message, ids, relations.tasks[meeting[0]].location, path)


@Rule("stale-base", "error", "A task's branch lacks work that it waits for.", concern="branches")
def stale_base(context: Context) -> Iterator[Finding]:
    survey = context.survey
    works = {work.task: work for work in survey.work}
    for id, awaited in survey.stale:
        message = f"{quote(id)} waits for {quote(awaited)}, but "
        if works[awaited].changed:
            source = survey.base if works[awaited].merged else works[awaited].ref
            message += f"{works[id].ref} lacks that work. Merge {source} into it."
        else:
            message += f"that work was reverted on {survey.base}. Bring it back before you merge {works[id].ref}."
        yield stale_base.finding(message, (id, awaited), context.relations.task(id).place_of("dependsOn"))


@Rule("reverted-work", "error", "A task's work was merged, and then reverted.", concern="branches")
def reverted_work(context: Context) -> Iterator[Finding]:
    relations, survey = context.relations, context.survey
    works = {work.task: work for work in survey.work}
    for id, lost in survey.reverted.items():
        task, is_partial = relations.task(id), works[id].merged
        # To undo a stray write is just what was advised.
        if not (paths := sorted({*lost} - {*stray_paths(context, id, lost)}) if is_partial else lost):
            continue
        waiting = [work.task for work in survey.work if work.changed and relations.waits_for(work.task, id)]
        message = f"The changes of {quote(id)} to {listing(paths)} were merged into {survey.base}, and then reverted. "
        message += f"The work of {names(waiting)} may need them. " if waiting else ""
        message += "Revert the revert, or do the work again: to merge the same commits again brings nothing back."
        is_relied_on = not is_partial and (waiting or task.status == "completed")
        severity: Severity = "error" if is_relied_on else "warning"
        yield reverted_work.finding(message, (id, *waiting), task.location, paths[0], severity)


@Rule("missing-output", "warning", "A completed task's output does not exist.", concern="branches")
def missing_output(context: Context) -> Iterator[Finding]:
    for id, entry in context.survey.missing_outputs:
        message = (
            f"{quote(id)} is completed, but its output {entry} does not exist. Reopen the task, or correct outputs."
        )
        yield missing_output.finding(message, (id,), context.relations.task(id).place_of("outputs"), entry)


@Rule("unmatched-work", "warning", "It is unclear whose work a branch is.", concern="branches")
def unmatched_work(context: Context) -> Iterator[Finding]:
    survey = context.survey
    for base in survey.likely_bases:
        message = (
            f"Work seems to be merged into {base}, but it was verified against {survey.base}. "
            f"Give --base {base}, or --base {survey.base} if that is right."
        )
        yield unmatched_work.finding(message, tuple(work.task for work in survey.work))
    for sentence, tasks in survey.unclear:
        message = f"{sentence} So it was not verified. {_NAME_THE_BRANCH}"
        yield unmatched_work.finding(message, tasks, context.relations.task(tasks[0]).location)
    if survey.strangers:
        message = f"No task is named by {names(survey.strangers)}, so that work was not verified. {_NAME_THE_BRANCH}"
        yield unmatched_work.finding(message, severity="info")
    if survey.unread:
        yield unmatched_work.finding(
            f"Only the commits of {names(survey.unread)} were verified, since the worktree lies outside this folder. "
            "For uncommitted work too, run `workgraph verify`."
        )
    yield from _work_not_found(context)


def _work_not_found(context: Context) -> Iterator[Finding]:
    relations, survey = context.relations, context.survey
    found = {work.task for work in survey.work if work.changed or work.task in survey.reverted}
    unseen = [task for task in relations.tasks if not (task.id in found or task.is_milestone or task.write_set == ())]
    for task in (task for task in unseen if task.id in survey.told):
        message = (
            f"No work of {quote(task.id)} was found beyond {survey.base}, so none was verified. "
            f"If it was committed on {survey.base} itself, give --base the commit that it began at."
        )
        yield unmatched_work.finding(message, (task.id,), task.location)
    if started := tuple(task.id for task in unseen if task.status != "pending" and task.id not in survey.told):
        message = (
            f"No work was found for {names(started)}, although the plan says that it has started. {_NAME_THE_BRANCH}"
        )
        yield unmatched_work.finding(message, started, relations.task(started[0]).location, severity="info")
    unfinished = mask_of(relations.node_of[task.id] for task in unseen if task.status != "completed")
    for id in survey.merge_order:
        if awaited := relations.ancestors[relations.node_of[id]] & unfinished:
            whom = relations.names(awaited)
            message = f"{quote(id)} waits for {whom}, of which no work was found. It may have started too early."
            yield unmatched_work.finding(message, (id,), relations.task(id).place_of("dependsOn"), severity="info")
