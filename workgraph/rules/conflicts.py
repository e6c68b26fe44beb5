"""Rules about what tasks that may run together have in common: files and resources."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

from workgraph.edits import MOST_EDITS, Edit, SetListEntry
from workgraph.graph import mask_of, members
from workgraph.model import Finding, Severity
from workgraph.paths import Pattern, common_path, path_outside, patterns
from workgraph.relations import Relations
from workgraph.rules.follow_up import follow_up
from workgraph.rules.rule import Context, Offers, Rule
from workgraph.rules.turns import take_turns
from workgraph.wording import count, listing, names, quote, shorten

# Ten thousand globs can meet in fifty million places. Past these counts the rest is reported as one finding.
_MOST_PATHS = 1000
_MOST_PAIRS = 200_000


@dataclass
class _Contest:
    """The tasks that may run together and meet at one path."""

    entries: tuple[Pattern, Pattern]  # the first two that were seen to meet there
    tasks: int = 0
    same_case: bool = False
    declared: bool = False  # by two of them, in the same letter case
    certain: bool = False  # and no waves keep those two apart


def _order_or_share(context: Context, finding: Finding) -> Offers:
    if finding.path and finding.severity != "info":
        yield from take_turns(context, finding)
        yield from follow_up(context, finding)
        if _sharing_settles(context.relations, finding.path):
            yield _share(finding.path)


def _share(*paths: str) -> tuple[str, list[Edit]]:
    what = shorten(paths[0], 40) if len(paths) == 1 else count(len(paths), "path")
    return f"Declare {what} shared", [SetListEntry("plan", 0, "sharedWrites", None, path) for path in paths]


def _sharing_settles(relations: Relations, path: str) -> bool:
    """Whether listing the path in sharedWrites ends the conflict. Not if two wider entries also meet elsewhere."""
    shared, index = next(iter(patterns(path)), None), relations.writes.exclusive
    if shared is None or shared not in index.owners:
        return False
    others = [other for other in index.meeting(shared) if other != shared][:MOST_EDITS]
    wider = [other.folded() for other in others if path_outside(other, [shared])]
    written_twice = any(other.text.lower() == path.lower() and index.owners[other][1:] for other in others)
    return not written_twice and all(common_path(*pair) != path.lower() for pair in combinations(wider[:6], 2))


def _whoever_contests(finding: Finding) -> None:
    """A path that fewer tasks contest is still the same finding."""


@Rule(
    "write-conflict",
    "error",
    "Tasks that may run together write one path.",
    fixes=_order_or_share,
    stops=lambda finding: (),  # one of them may start, and the others then wait for it
    in_answers=True,
    subject=_whoever_contests,
)
def write_conflict(context: Context) -> Iterator[Finding]:
    relations = context.relations
    named = 0
    contests, complete = _contests(relations)
    for path, contest in contests.items():
        named |= contest.tasks
        yield _conflict_finding(relations, path, contest)
    if not complete:
        yield _remaining_conflicts(relations, named)
    yield from _merged_overlaps(relations)


def _merged_overlaps(relations: Relations) -> Iterator[Finding]:
    merged = relations.writes.merged
    for pattern, owners in list(merged.owners.items())[:_MOST_PATHS]:
        rivals = merged.owners_meeting(pattern) | relations.writes.exclusive.owners_meeting(pattern)
        if tasks := contested(mask_of(owners), rivals, relations.together):
            ids = relations.ids(tasks)
            message = f"{names(ids)} may write {pattern.text} at the same time. It is in sharedWrites, so none waits."
            yield write_conflict.finding(message, ids, relations.plan.place_of("sharedWrites"), pattern.text, "info")


def contested(some: int, others: int, beside: Callable[[int, int], int]) -> int:
    """The tasks on either side that may run beside a task on the other."""
    if some.bit_count() > others.bit_count():
        some, others = others, some
    tasks = 0
    for node in members(some):
        if against := beside(node, others):
            tasks |= against | 1 << node
    return tasks


def _contests(relations: Relations) -> tuple[dict[str, _Contest], bool]:
    """The contest at each path, and False if the search stopped before it had found them all."""
    index, rivals = relations.writes.exclusive, relations.writes.rivals
    contests: dict[str, _Contest] = {}
    spellings: dict[str, str] = {}
    settled: set[Pattern] = set()
    pairs = 0
    for pattern in sorted(rivals, key=lambda pattern: (pattern.kind != "file", pattern.kind == "glob")):
        owners = mask_of(index.owners[pattern])
        if not any(relations.together(node, rivals[pattern]) for node in index.owners[pattern]):
            continue
        for other in index.meeting(pattern):
            pairs += 1
            if len(contests) >= _MOST_PATHS or pairs > _MOST_PAIRS:
                return contests, False
            others = mask_of(index.owners[other])
            if other in settled or not (tasks := contested(owners, others, relations.together)):
                continue
            exact = common_path(pattern, other)
            if not (path := exact or common_path(pattern.folded(), other.folded())):
                return contests, False  # the index has given up on exclusions
            path = spellings.setdefault(path.lower(), pattern.text if path == pattern.folded().text else path)
            contest = contests.setdefault(path, _Contest((pattern, other)))
            contest.tasks |= tasks
            if exact and not contest.certain:
                sides = owners & ~relations.guessed, others & ~relations.guessed
                contest.same_case = True
                contest.declared |= not tasks & relations.guessed or bool(contested(*sides, relations.together))
                contest.certain = contest.declared and any(
                    relations.in_one_wave(n, sides[1]) for n in members(sides[0])
                )
        settled.add(pattern)
    return contests, True


def _severity(relations: Relations, certain: bool) -> Severity:
    return "error" if certain and not relations.retrospective else "warning"


def _conflict_finding(relations: Relations, path: str, contest: _Contest) -> Finding:
    ids, first = relations.ids(contest.tasks), relations.tasks[next(members(contest.tasks))]
    all_running = contest.tasks & relations.running == contest.tasks
    if all_running:
        sentences = [f"{names(ids)} are running at the same time, and {'all' if ids[2:] else 'both'} write {path}."]
    elif len(ids) == 2:
        sentences = [f"{names(ids)} both write {path}, and neither waits for the other."]
    else:
        sentences = [f"{names(ids)} write {path}, and each is unordered with at least one of the others."]
    entries = list(dict.fromkeys(pattern.text for pattern in contest.entries))
    if not contest.same_case:
        sentences.append(f"{listing(entries)} differ only by letter case, so they meet on macOS and Windows.")
    elif wider := [entry for entry in entries if entry != path]:
        sentences.append(f"It lies in {listing(wider)}.")
    sentences += _contradicted_claim(relations, contest.tasks)
    if contest.same_case and not contest.declared:
        sentences.append("The path was guessed from prose, and may only be read.")
    elif contest.same_case and not contest.certain:
        sentences.append("Only their waves keep them apart, which is safe while one wave ends before the next starts.")
    if relations.retrospective:
        sentences.append("They could have overwritten each other.")
    else:
        sentences.append(f"{'Stop one' if all_running else 'Order them'}, split the path, or list it in sharedWrites.")
    severity = _severity(relations, contest.certain)
    return write_conflict.finding(" ".join(sentences), ids, first.place_of("writeSet"), path, severity)


def _contradicted_claim(relations: Relations, tasks: int) -> list[str]:
    claims = Counter(claim for node in members(tasks) if (claim := relations.tasks[node].parallel_claim))
    for claim, _ in claims.most_common(5):
        alike = mask_of(node for node in members(tasks) if relations.tasks[node].parallel_claim == claim)
        if together := contested(alike, alike, relations.together):
            who = "they" if together == tasks else names(relations.ids(together))
            return [f"That contradicts the plan, where {who} are {claim}."]
    return []


def _remaining_conflicts(relations: Relations, named: int) -> Finding:
    nodes = [node for node in range(len(relations.tasks)) if relations.conflicts(node)]
    overlaps, guessed = relations.writes.overlaps, relations.guessed
    certain = any(not guessed >> node & 1 and relations.in_one_wave(node, overlaps[node] & ~guessed) for node in nodes)
    rest = [node for node in nodes if not named >> node & 1] or nodes
    message = (
        f"More paths are contested than can be listed: {count(len(nodes), 'task')} are in conflict in all. "
        "Narrow the widest write sets, then check again."
    )
    ids = relations.ids(mask_of(rest))
    return write_conflict.finding(message, ids, relations.plan.location, severity=_severity(relations, certain))


@Rule(
    "resource-conflict",
    "warning",
    "Tasks that may run together need one resource.",
    fixes=take_turns,
    in_answers=True,
    subject=_whoever_contests,
)
def resource_conflict(context: Context) -> Iterator[Finding]:
    relations = context.relations
    for key, users in relations.resource_users.items():
        if tasks := contested(users, users, relations.together):
            first = relations.tasks[next(members(tasks))]
            name = next(name for name in first.resources if name.lower() == key)
            ids = relations.ids(tasks)
            message = (
                f"{names(ids)} need {quote(name)} in no set order, so they must take turns. "
                "Order them, or give each its own."
            )
            yield resource_conflict.finding(message, ids, first.place_of("resources"), name)


def _share_among_workers(context: Context, finding: Finding) -> Offers:
    if context.lookup.unique(finding.tasks):
        yield _share(*context.relations.paths_of_every_worker(context.relations.node_of[finding.tasks[0]]))


@Rule(
    "fan-out-conflict",
    "error",
    "Every worker of a task writes the same path.",
    fixes=_share_among_workers,
    in_answers=True,
)
def fan_out_conflict(context: Context) -> Iterator[Finding]:
    relations = context.relations
    for node, lock in relations.worker_locks.items():
        if lock.kind == "shared-write":
            task = relations.tasks[node]
            paths = listing(relations.paths_of_every_worker(node))
            message = (
                f"All {task.fan_out:,} workers of {quote(task.id)} write {paths}. "
                "Give each its own path with a placeholder, as in out/{i}.json, and merge them in a later task."
            )
            severity = _severity(relations, not task.write_set_guessed)
            yield fan_out_conflict.finding(message, (task.id,), task.place_of("writeSet"), lock.name, severity)
