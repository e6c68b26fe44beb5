"""The five questions, answered for each task."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import astuple

from workgraph.checks.artifacts import unclear_inputs
from workgraph.checks.evidence import Evidence
from workgraph.model import Task
from workgraph.paths import looks_like_path
from workgraph.relations import Relations
from workgraph.wording import count, listing, quote, shorten
from workgraph.writes import unclear_writes

if TYPE_CHECKING:
    from workgraph.checks.commands import Judgement

QUESTIONS = {
    "input": "What exact input makes the work possible?",
    "artifact": "What artifact confirms completion?",
    "verifiable": "Can the output be verified without reading the executor's reasoning?",
    "overlap": "Whose write set does it overlap?",
    "retry": "Can it complete or retry on its own?",
}


class Answer(Struct, frozen=True, omit_defaults=True, gc=False):
    """A large plan has very many, so it is a struct: quick to make, and written to the JSON report as it is."""

    verdict: Literal["pass", "fail", "unknown"]
    reason: str
    field: str | None = None  # the field that would settle an unknown answer, on this task or on another


class Answers(Struct, frozen=True, gc=False):
    """In the order of QUESTIONS."""

    input: Answer
    artifact: Answer
    verifiable: Answer
    overlap: Answer
    retry: Answer

    def __iter__(self) -> Iterator[Answer]:
        return iter(astuple(self))


def answer_all(relations: Relations, evidence: Evidence) -> list[Answers | None]:
    """By node. A milestone has no questions."""
    answers: list[Answers | None] = []
    quoted = [quote(task.id) for task in relations.tasks]
    for node, task in enumerate(relations.tasks):
        if task.is_milestone:
            answers.append(None)
            continue
        if task.inputs is None:
            inputs = _undeclared_input([quoted[before] for before in relations.graph.predecessors[node]])
        else:
            inputs = _input(relations, node, evidence)
        overlap = _overlap(relations, node)
        artifact = _artifact(task, evidence.stray_outputs.get(node))
        verifiable = _verifiable(evidence.checks.get(node))
        if verifiable.verdict == "pass" and (missing := evidence.missing_scripts.get(node)):
            verifiable = Answer("fail", f"Its check calls {quote(missing[0].name)}, which does not exist.")
        answers.append(Answers(inputs, artifact, verifiable, overlap, _retry(relations, node, inputs, overlap)))
    return answers


def _undeclared_input(waits_for: Sequence[str]) -> Answer:
    known = listing(waits_for, most=3) or "no task"
    return Answer("unknown", f"It waits for {known}, but does not say what it reads. Add inputs.", "inputs")


def _input(relations: Relations, node: int, evidence: Evidence) -> Answer:
    task, supplies = relations.tasks[node], evidence.supplies.get(node, ())
    if racing := next((supply for supply in supplies if supply.unordered), None):
        makers = relations.names(racing.unordered)
        return Answer("fail", f"{shorten(racing.entry)} may still be changing: it does not wait for {makers}.")
    if early := next((s for s in supplies if s.later and not s.earlier and not s.completed), None):
        reason = (
            f"{shorten(early.entry)} is output only by {relations.names(early.later)}, which runs later. "
            "Turn that dependency round, or correct inputs."
        )
        return Answer("unknown", reason, "inputs")
    if missing := evidence.missing_inputs.get(node):
        return Answer("fail", f"{shorten(missing[0].name)} does not exist, and no earlier task declares it.")
    if unclear := unclear_inputs(task):
        return Answer("unknown", f"Its input {quote(unclear[0])} is not a path. Correct inputs.", "inputs")
    made = [supply for supply in supplies if supply.earlier or supply.completed]
    parts = [
        f"{shorten(s.entry)} comes from {relations.names(s.earlier) or quote(s.completed or '') + ', completed'}."
        for s in made[:4]
    ]
    if len(made) > 4:
        parts.append(f"Earlier tasks make {len(made) - 4:,} more.")
    given = [supply.entry for supply in supplies if not supply.earlier and not supply.completed]
    if evidence.facts and (
        seen := [entry for entry in given if looks_like_path(entry) and evidence.facts.ask("exists", entry) == "yes"]
    ):
        parts.append(f"{listing(map(shorten, seen))} {'exists' if len(seen) == 1 else 'exist'}.")
        given = [entry for entry in given if entry not in seen]
    if given:
        parts.append(f"{listing(map(shorten, given))} {'is' if len(given) == 1 else 'are'} assumed to exist.")
    return Answer("pass", " ".join(parts) or "It declares that it needs no input.")


def _artifact(task: Task, stray: Sequence[str] | None) -> Answer:
    if task.outputs is None:
        known = f"It may write {listing(task.write_set, most=3)}, but names" if task.write_set else "It names"
        return Answer("unknown", f"{known} nothing that must exist afterwards. Add outputs.", "outputs")
    if not task.outputs:
        return Answer("fail", "Its outputs are empty, so nothing shows that it is done. Name a file or a report.")
    if stray:
        return Answer("fail", f"It must leave {listing(stray)}, which its write set does not cover.")
    return Answer("pass", f"It leaves {listing(map(shorten, task.outputs), len(task.outputs))}.")


_NO_CHECK = Answer("unknown", "Nothing says how to verify it. Add a check: a command that can fail.", "check")


def _verifiable(judged: "Judgement | None") -> Answer:
    if judged is None:
        return _NO_CHECK
    check = judged.quoted
    if judged.kind == "weak":
        return Answer("fail", f"{check} {judged.flaw}.")
    if judged.kind == "unclear":
        return Answer("unknown", f"{check} {judged.flaw}.", "check")
    if judged.kind == "prose":
        return Answer("unknown", f"A person must judge {check}. Add a command to check.", "check")
    return Answer("pass", f"Anyone can run {check}, and it can fail.")


def _overlap(relations: Relations, node: int) -> Answer:
    task, writes = relations.tasks[node], relations.writes.by_node[node]
    if conflicts := relations.conflicts(node):
        paths = dict.fromkeys(
            entry for each, entry in writes.items() if conflicts & relations.writes.rivals.get(each, 0)
        )
        guess = " The paths were guessed from prose." if task.write_set_guessed else ""
        return Answer("fail", f"It can run beside {relations.names(conflicts)}, and shares {listing(paths)}.{guess}")
    lock = relations.worker_locks.get(node)
    if lock and lock.kind == "shared-write":
        return Answer("fail", f"All of its {task.fan_out:,} workers write {lock.name}.")
    if task.write_set is None or task.write_set_guessed:
        return _undeclared_overlap(relations, node)
    if relations.writes.unclear and relations.writes.unclear >> node & 1:
        field, entry = unclear_writes(task)[0]
        return Answer("unknown", f"Its files are not known in full, because of {quote(entry)}. Correct {field}.", field)
    if not writes:
        return Answer("pass", "Nobody's: it is read-only.")
    if silent := relations.together(node, relations.undeclared):
        reason = (
            f"No declared write set meets its own, but it can run beside {relations.names(silent)}, "
            "whose files are not declared. Add writeSet there."
        )
        return Answer("unknown", reason, "writeSet")
    merged = ""
    if relations.plan.shared_writes:
        entries = [entry for entry in task.write_set if relations.writes.is_merged(entry)]
        merged = f" The team merges {listing(entries)}." if entries else ""
    overlaps = relations.writes.overlaps[node]
    if ordered := overlaps and overlaps & ~(1 << node):
        return Answer("pass", f"It shares files with {relations.names(ordered)}, safely: never at once.{merged}")
    return Answer("pass", f"No other task contests {listing(task.write_set or writes.values(), most=3)}.{merged}")


def _undeclared_overlap(relations: Relations, node: int) -> Answer:
    task = relations.tasks[node]
    beside = relations.company(node)
    company = f"it can run beside {count(beside, 'task')}" if beside else "no task can run beside it"
    if task.write_set:
        reason = (
            f"Its files ({listing(task.write_set, most=3)}) were guessed from prose, and {company}. Confirm writeSet."
        )
    else:
        reason = f"It does not say which files it changes, and {company}. Add writeSet, or [] if it is read-only."
    return Answer("unknown", reason, "writeSet")


def _retry(relations: Relations, node: int, inputs: Answer, overlap: Answer) -> Answer:
    task = relations.tasks[node]
    if overlap.verdict == "fail":
        return Answer("fail", "No: another writer may change its files during an attempt, and a retry may undo theirs.")
    if inputs.verdict == "fail":
        return Answer("fail", "No: an input may be missing, or change between one attempt and the next.")
    for name in task.resources:
        if users := relations.together(node, relations.resource_users[name.lower()]):
            return Answer("fail", f"No: it competes for {quote(name)} with {relations.names(users)}.")
    if not task.idempotent and task.max_attempts > 1:
        return Answer("fail", f"No: it may be tried {task.max_attempts:,} times, and running it twice does harm.")
    if unread := task.unreadable and {"maxAttempts", "idempotent", "resources"}.intersection(task.unreadable):
        return Answer("unknown", f"Its {min(unread)} could not be read. Correct that value.", min(unread))
    return _free_to_retry(task.max_attempts, relations.descendants[node].bit_count() - 1, overlap.verdict == "pass")


@lru_cache(maxsize=1024)
def _free_to_retry(attempts: int, behind: int, certain: bool) -> Answer:
    waiting = "no task waits" if not behind else "1 task waits" if behind == 1 else f"{behind:,} tasks wait"
    facts = f"has {count(attempts, 'attempt')}, and {waiting} behind it."
    if not certain:
        return Answer("unknown", f"A retry may touch another task's files; writeSet settles it. It {facts}", "writeSet")
    return Answer("pass", f"Yes. It {facts}")
