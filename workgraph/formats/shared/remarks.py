"""Remarks and prose that state an order or a file which the plan lacks. They are never read, only reported."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from workgraph import graph
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.names import Names
from workgraph.lazy import cached_property
from workgraph.model import Location, Task
from workgraph.paths import covering
from workgraph.paths.names import EXTENSIONS
from workgraph.relations import graph_of, node_by_id
from workgraph.wording import quote

_LOOKS_BACK = (
    r"after|once|until|follow(?:s|ing)|needs?|requires?|uses|consumes|depend(?:s|ent|ing)?(?: (?:up)?on)?|deps|"
    r"dependenc(?:y|ies)|blocked(?: by| on)?|blockers?|wait(?:s|ing)?(?: for| on)?|prereq\w*|predecessors?|"
    r"(?:builds?|built|based|relies) on|conflicts with|nach|après|después de"
)
_LOOKS_AHEAD = r"before|then|first|followed by|precedes|prior to|(?:un)?blocks|blocking|(?:needed|required) (?:by|for)"
_ARROW = r"->|=>|[→⟶⇒►▶]"
_ORDER_WORD = re.compile(rf"(\b(?:{_LOOKS_AHEAD}|{_LOOKS_BACK})\b|{_ARROW}|←)")
_AHEAD = re.compile(f"{_LOOKS_AHEAD}|{_ARROW}")
_BESIDE = r"(?:parallel|concurrent|simultaneous|independent|alongside|beside|same time|together)"
_NOT_BESIDE = rf"(?:not|n't|never) (?:\w++ ){{0,3}}{_BESIDE}\w*+(?: with| as| to)?"
# Each of these rewords a sentence so that its order words can be trusted.
_REWORDINGS = (
    (_NOT_BESIDE, " after "),
    (r"(?:\bno|\bnot|n't|\bwithout|\bnever) (?:\w++ )?(?:depend|need|requir|block|wait|conflict)[^,)]*+", ""),
    (rf"\b(?:{_BESIDE}\w*+(?: with| of| to| as)|alongside|beside|see|unlike|related to)\b[^,)]*+", ""),
    (r"^\W*+with\b.*", ""),
)
_MAY_STATE_ORDER = re.compile(f"{_ORDER_WORD.pattern}|{_NOT_BESIDE}")
_SENTENCE_END = re.compile(r"[.!?;](?:\s+|$)|\n|\s\|\s")
_WRITES = re.compile(r"\b(?:files?\W*:|(?:modif|edit|creat|touch|writ|updat|chang|delet|renam|add)(?:[a-z]{0,4})\b)")
_WORD = re.compile(r"[\w.@][\w./*@-]*+")
_LONGEST_SENTENCE = 2_000


class Remarks:
    """Holds what is said of a plan against what the plan has."""

    def __init__(self, tasks: Sequence[Task], notes: Notes) -> None:
        self.tasks, self.notes = tasks, notes

    @cached_property
    def by_id(self) -> dict[str, Task]:
        return {task.id: task for task in self.tasks}

    @cached_property
    def names(self) -> Names:
        return Names((task.id, task.title) for task in self.tasks)

    @cached_property
    def _ordered(self) -> tuple[dict[str, int], list[int]]:
        """Each task's node, and a mask of those that cannot run beside it: before it, after it, or completed."""
        nodes, edges = node_by_id(self.tasks), graph_of(self.tasks)
        done = graph.mask_of(nodes[task.id] for task in self.tasks if task.status == "completed")
        before, after = graph.ancestors(edges), graph.descendants(edges)
        every = -1  # as a mask
        return nodes, [
            every if done >> at & 1 else before[at] | after[at] | done | 1 << at for at in range(len(before))
        ]

    def unordered(self, ids: Iterable[str], others: Iterable[str]) -> list[str]:
        """Those of `ids` that may run beside one of the `others`."""
        nodes, ordered = self._ordered
        mask = graph.mask_of(nodes[id] for id in others)
        return [id for id in ids if mask & ~ordered[nodes[id]]]

    def ahead_of_their_wave(self, waves: Sequence[Sequence[str]]) -> list[str]:
        """The tasks that wait for nothing in the wave before theirs. If none, the waves only sum up the edges."""
        nodes, ordered = self._ordered
        late: list[str] = []
        for before, wave in pairwise(waves):
            mask = graph.mask_of(nodes[id] for id in before)
            late += (id for id in wave if not mask & ordered[nodes[id]])
        return late

    def check_order(self, text: str, place: Location, subject: str | None = None) -> None:
        """`subject` is the task that the text is about."""
        for sentence in _SENTENCE_END.split(text) if _MAY_STATE_ORDER.search(text.casefold()) else ():
            pairs = self._stated(sentence[:_LONGEST_SENTENCE].casefold(), subject)
            if late := [id for later, earlier in pairs for id in self.unordered(later, earlier)]:
                self.report_order(sentence, place, late)

    def report_order(self, said: str, place: Location, late: Iterable[str]) -> None:
        wording = "This may state an order that the plan does not have: {}. If it does, add the dependency."
        self.notes.not_read(wording, place, quote(said.strip(" -*")), *late, may_hide_edge=True)

    def _stated(self, sentence: str, subject: str | None) -> Iterator[tuple[list[str], list[str]]]:
        """Each group of tasks that is said to be later, with the group that is earlier."""
        if not _MAY_STATE_ORDER.search(sentence):
            return
        for pattern, replacement in _REWORDINGS:
            sentence = re.sub(pattern, replacement, sentence)
        parts = ["", *_ORDER_WORD.split(sentence)]
        # Each group of tasks, after the order word that stands before it.
        groups = [(word, self.names.mentioned(part)) for word, part in zip(parts[::2], parts[1::2], strict=True)]
        if subject and not groups[0][1]:
            groups[0] = ("", [subject])
        groups = [group for group in groups if group[1]]
        if len(groups) == 1 and len(parts) > 2:
            [(word, ids)] = groups
            if subject and not word and _AHEAD.match(parts[2]):  # "T1 must be merged first"
                yield [subject], ids
            elif word and len(self.unordered(ids[1:], ids[:1])) == len(ids) - 1:  # "After T1, do T2"
                yield ids[1:], ids[:1]
        for (_, left), (word, right) in pairwise(groups):
            yield (right, left) if _AHEAD.match(word) else (left, right)

    def check_files(self, text: str, place: Location, subject: str) -> None:
        for sentence in _SENTENCE_END.split(text) if _WRITES.search(text.casefold()) else ():
            if (verb := _WRITES.search(sentence.casefold())) and not re.search(r"(?i)\b(?:not|never)\b|n't", sentence):
                words = (word.rstrip(".") for word in _WORD.findall(sentence, verb.end()))
                if undeclared(self.by_id[subject], [word for word in words if is_file(word)]):
                    wording = "This may name a file that the task changes, and that is not among its files: {}."
                    self.notes.not_read(wording, place, quote(sentence.strip(" -*")), subject)


def is_file(word: str) -> bool:
    """Stricter than for a declared path: `Node.js`, `1/2` and `CI/CD` are none."""
    if re.search(r"[ @]|//|^[A-Z]\w+\.js$|^[\w.-]+\.(?:com|org|io|net)\b", word):
        return False
    stem, _, ending = word.rpartition(".")
    return (bool(stem) and ending in EXTENSIONS) or word.endswith(("/", "/*", "/**"))


def undeclared(task: Task, paths: Sequence[str]) -> bool:
    """Whether one of the paths is in none of the task's lists. A bare file name may stand for a path that is."""
    declared = [*(task.write_set or ()), *(task.inputs or ()), *(task.outputs or ())]
    known = {*declared, *(path.rpartition("/")[2] for path in declared)}
    others = [path for path in paths if path not in known]
    return bool(others) and not all(map(covering(declared), others))
