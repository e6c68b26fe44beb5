"""What could run together, in a plan whose tool runs a list from top to bottom.

An edge *by position* rests on nothing but the order of that list. Those edges are dropped, and order is put back
between the tasks that may need it. No task comes to wait for one that it did not wait for.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from workgraph.edits import Edit, SetField
from workgraph.estimate.figures import Potential
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.graph import first_nodes, mask_of, members, union
from workgraph.lazy import regex
from workgraph.model import Task
from workgraph.paths import looks_like_path, patterns
from workgraph.relations import Relations, relate
from workgraph.wording import count
from workgraph.writes import join_by_owner

_MOST_EDGES = 20  # put back for each task, on average; the tasks that come after that keep their places
_LONGEST_NAME = 200
_WORD = regex(r"[\w@./-]+")
_STANDS_FOR_ITS_FOLDER = ("index", "__init__", "mod")


def potential_of(now: Scheduler) -> Potential | None:
    """None where it gains nothing."""
    relations = now.relations
    loosened = _loosened(relations)
    if not loosened:
        return None
    tasks = [
        replace(task, implied_depends_on=loosened[node], by_position=()) if node in loosened else task
        for node, task in enumerate(relations.tasks)
    ]
    freer = Scheduler(relate(replace(relations.plan, tasks=tuple(tasks)), whole=True, before=relations))
    finish = freer.finish
    if finish >= min(now.finishes.values()):
        return None
    return Potential(freer.useful_agents, freer.timing.time(finish), _assumptions(relations))


def potential_edits(relations: Relations) -> list[Edit]:
    """The edits after which the plan's estimate is its potential."""
    index_of = {task.id: index for index, task in enumerate(relations.plan.tasks)}
    return [
        SetField("tasks", index_of[relations.tasks[node].id], "impliedDependsOn", list(ids) or None)
        for node, ids in _loosened(relations).items()
    ]


def _assumptions(relations: Relations) -> tuple[str, ...]:
    notes = ["A task waits only where the plan says so, where two share a file, or where one names the other's file."]
    if anchored := _anchors(relations).bit_count():
        keep = count(anchored, "task keeps its", "tasks keep their")
        notes.append(f"{keep} place in the list, since the files read or written are unknown.")
    if guessed := relations.guessed.bit_count():
        notes.append(f"The files of {count(guessed, 'task')} are guessed, and taken as they stand.")
    return tuple(notes)


def _loosened(relations: Relations) -> dict[int, tuple[str, ...]]:
    """The new implied dependencies of each task in which they change. Empty if all the order is still needed."""
    tasks, graph, ancestors = relations.tasks, relations.graph, relations.ancestors
    related, reach = _related(relations), [0] * len(tasks)
    changed, edges_left = {}, _MOST_EDGES * len(tasks)
    for node in graph.order:
        task, stated, reached = tasks[node], set(tasks[node].depends_on), 1 << node
        dropped = {id for id in task.by_position if id in relations.node_of}
        for before in graph.predecessors[node]:
            if tasks[before].id in stated or tasks[before].id not in dropped:
                reached |= reach[before]
        needed = ancestors[node] if edges_left < 0 or task.is_milestone else ancestors[node] & related[node]
        restored = []
        while missing := needed & ~reached:
            before = missing.bit_length() - 1  # the last in the file, which tends to wait for the others
            restored.append(tasks[before].id)
            reached |= reach[before]
        reach[node] = reached
        edges_left -= len(restored)
        if dropped != set(restored):
            changed[node] = (*(id for id in task.implied_depends_on if id not in dropped), *reversed(restored))
    return changed if reach != ancestors else {}


def _anchors(relations: Relations) -> int:
    """The tasks that keep their place. One that writes nothing is a review or a test run, which may read anything."""
    silent = relations.where(lambda task: task.write_set is None or not (task.write_set or task.inputs))
    return (silent | relations.writes.unclear) & ~relations.where(lambda task: task.is_milestone)


def _related(relations: Relations) -> list[int]:
    """For each node, the mask of the tasks with which it keeps the order that it has."""
    tasks = relations.tasks
    everyone, anchors = first_nodes(len(tasks)), _anchors(relations)
    anchored = set(members(anchors))
    naming = join_by_owner(len(tasks), _namings(relations))
    return [
        everyone if node in anchored else anchors | naming[node] | relations.excludes[node]
        for node in range(len(tasks))
    ]


def _namings(relations: Relations) -> Iterator[tuple[Sequence[int], int]]:
    """Tasks that name a file, with the mask of those that write it; and the same the other way round."""
    by_entry: dict[str, int] = defaultdict(int)
    by_module: dict[str, int] = defaultdict(int)
    readers: dict[str, list[int]] = defaultdict(list)
    mentions: dict[str, list[int]] = defaultdict(list)
    for node, task in enumerate(relations.tasks):
        for entry in (*(task.write_set or ()), *(task.outputs or ())):
            by_entry[entry.casefold()] |= 1 << node
            by_module[_module(entry)] |= 1 << node
        for entry in task.inputs or ():
            readers[entry].append(node)
        for word in _file_like_words(task):
            mentions[word].append(node)

    def writers(entry: str) -> int:
        meeting = map(relations.writes.exclusive.owners_meeting, patterns(entry) if looks_like_path(entry) else ())
        return by_entry.get(entry.casefold(), 0) | union(meeting)

    def named_by(word: str) -> int:
        """`app/writer.py` is named in full, or as `writer.py`, `./writer` or `app.writer`. A folder names nothing."""
        in_full = writers(word) if "." in word.rpartition("/")[2] else 0
        return in_full or by_module.get(_module(word), 0) | by_module.get(word.rpartition(".")[2].casefold(), 0)

    namers: dict[int, set[int]] = defaultdict(set)
    for find, named in ((writers, readers), (named_by, mentions)):
        for name, nodes in named.items():
            if mask := find(name):
                namers[mask].update(nodes)
    for mask, naming in namers.items():
        yield list(naming), mask
        yield list(members(mask)), mask_of(naming)


def _file_like_words(task: Task) -> set[str]:
    text = " ".join([task.title or "", task.description or "", *(task.check or ())])
    words = (word.rstrip(".") for word in set(_WORD.findall(text)) if len(word) <= _LONGEST_NAME)
    return {word for word in words if ("." in word or "/" in word) and not word.endswith("/")}


def _module(path: str) -> str:
    """The name by which code imports a file: `writer` for `app/writer.py` and for `app/writer/index.ts`."""
    *folders, file = path.casefold().rstrip("/").split("/")
    stem = file.rpartition(".")[0] or file
    return folders[-1] if folders and stem in _STANDS_FOR_ITS_FOLDER else stem
