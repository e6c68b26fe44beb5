"""Remarks and prose that state an order or a file which the plan lacks. They are never read, only reported."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, pairwise

from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.names import Names, is_filler
from workgraph.formats.shared.order_words import looks_ahead, may_state_order, placed_at_an_end, split_at_order_words
from workgraph.formats.shared.reach import Reach
from workgraph.lazy import cached_property, regex
from workgraph.model import Location, Task
from workgraph.paths import covering
from workgraph.paths.names import EXTENSIONS
from workgraph.relations import graph_of, node_by_id
from workgraph.wording import quote

_LONGEST_REMARK = 200  # characters; in a longer text, only ids and numbers are looked for
_SENTENCE_END = regex(r"[.!?;](?:\s+|$)|\n|\s\|\s")
_PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!?()`\"'", " "))
_WRITES = regex(r"\b(?:files?\W*:|(?:modif|edit|creat|touch|writ|updat|chang|delet|renam|add|append)(?:[a-z]{0,4})\b)")
MAY_HOLD_PATH = regex(r"\.\w|/")
_WORD = regex(r"[\w.@][\w./*@-]*+")
_LONGEST_SENTENCE = 2_000
_MOST_SUBJECTS = 20  # one warning is enough
_A_TASK = r" (?<=[a-z:] )(?:tasks? #?|#)\d"  # quick to search for, unlike the whole phrase
_NAMES_A_WAIT = regex(
    rf"(?<!not )(?<!n't )\b(?:depends on|blocked by|requires|after|waits? for):?{_A_TASK}[\d.]*+"
    r"(?:(?:,|,? and) (?:task )?#?\d[\d.]*+)*+"
)
# "T3", "#3" or "task 3". A number alone, in a long text, is more likely a count or a code.
_NUMBERED_NAME = regex(r"[0-9](?:(?<=[a-z#-]\d)|(?<=task \d)|(?<=step \d))")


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
    def reach(self) -> Reach:
        completed = (task.id for task in self.tasks if task.status == "completed")
        return Reach(node_by_id(self.tasks), graph_of(self.tasks), completed)

    def check_texts(self, field: str, texts: Sequence[tuple[Task, str]]) -> None:
        """`check_order` for one field of many tasks. One look at all its texts together mostly settles it."""
        short = "\n".join([text for _, text in texts if len(text) <= _LONGEST_REMARK]).casefold()
        long = "\n".join([text for _, text in texts if len(text) > _LONGEST_REMARK]).casefold()
        if may_state_order(short) or (long and self._has_id(long)):
            for task, text in texts:
                self.check_order(text, task.place_of(field), task.id)

    def check_order(self, text: str, place: Location, subject: str | None = None, implied: str = "") -> None:
        """`subject` is the task that the text is about, and `implied` an order word that goes without saying."""
        folded = text.casefold()
        is_long = len(text) > _LONGEST_REMARK
        if (is_long and not self._has_id(folded)) or not (implied or may_state_order(folded)):
            return
        for sentence in _SENTENCE_END.split(text):
            folded = f"{implied} {sentence[:_LONGEST_SENTENCE].casefold()}"
            if may_state_order(folded) and (not is_long or self._has_id(folded)):
                pairs = self._stated(folded, subject)
                if late := [id for later, earlier in pairs for id in self.reach.unordered(later, earlier)]:
                    self.report_order(sentence, place, late)

    def check_ends(self, texts: Iterable[tuple[str, Location, str | None]]) -> None:
        """For "Start with T1" and "Do this last". Each text comes with its place, and the task that it is about.

        Where every other task is ordered with one of those that go first, the words only sum up the edges.
        """
        said: dict[bool, tuple[str, Location, list[str]]] = {}
        for text, place, subject in texts:
            for sentence in _SENTENCE_END.split(text[:_LONGEST_SENTENCE]):
                if placed := placed_at_an_end(folded := sentence.casefold()):
                    is_first, words = placed
                    named = self.names.mentioned(words) or ([subject] if subject and is_filler(words) else [])
                    # "T1 first, then T2" is only about those two.
                    if named and not any(map(all, self._stated(f" {folded}", None))):
                        said.setdefault(is_first, (sentence, place, []))[2].extend(named)
        for is_first, (sentence, place, named) in said.items():
            work = [task.id for task in self.tasks if task.status != "completed" and not task.is_milestone]
            if others := self.reach.ahead_of_their_wave([named, work]):
                self.report_order(sentence, place, others if is_first else named)

    def _has_id(self, folded: str) -> bool:
        if _NUMBERED_NAME.search(folded):
            return True
        return bool(self._other_ids) and not self._other_ids.isdisjoint(folded.translate(_PUNCTUATION).split())

    @cached_property
    def _other_ids(self) -> set[str]:
        return set(filterfalse(_NUMBERED_NAME.search, map(str.casefold, self.by_id)))

    def report_order(self, said: str, place: Location, late: Iterable[str]) -> None:
        wording = "This may state an order that the plan does not have: {}. If it does, add the dependency."
        self.notes.not_read(wording, place, quote(said.strip(" -*")), *late, may_hide_edge=True)

    def _stated(self, sentence: str, subject: str | None) -> Iterator[tuple[list[str], list[str]]]:
        """Each group of tasks that is said to be later, with the group that is earlier."""
        parts = ["", *split_at_order_words(sentence)]
        if len(parts) == 2:  # it has no order word
            return
        # Each group of tasks, after the order word that stands before it.
        groups = [(word, self.names.mentioned(part)) for word, part in zip(parts[::2], parts[1::2], strict=True)]
        if subject and not groups[0][1]:
            groups[0] = ("", [subject])
        groups = [group for group in groups if group[1]]
        if len(groups) == 1:
            [(word, ids)] = groups
            if subject and not word and looks_ahead(parts[2]):  # "T1 must be merged first"
                yield [subject], ids
            elif word and len(self.reach.unordered(ids[1:], ids[:1])) == len(ids) - 1:  # "After T1, do T2"
                yield ids[1:], ids[:1]
        for (_, left), (word, right) in pairwise(groups):
            yield (right, left) if looks_ahead(word) else (left, right)

    def check_descriptions(self) -> None:
        """For a tool that reads only its own field of dependencies, while its tasks' text may name more."""
        for task in self.tasks:
            text = (task.description or "").casefold()
            for clause in _NAMES_A_WAIT.findall(text) if re.search(_A_TASK, text) else ():
                self.check_order(clause, task.place_of("description"), task.id)

    def check_shared_files(self, text: str, place: Location, ids: Sequence[str]) -> None:
        """For text about several tasks, as in "both tasks also update a.py"."""
        for id in self.reach.unordered(ids[:_MOST_SUBJECTS], ids):
            self.check_files(text, place, id)

    def check_files(self, text: str, place: Location, subject: str) -> None:
        for sentence in _SENTENCE_END.split(text) if MAY_HOLD_PATH.search(text) else ():
            if (verb := _WRITES.search(sentence.casefold())) and not re.search(r"(?i)\b(?:not|never)\b|n't", sentence):
                words = (word.rstrip(".") for word in _WORD.findall(sentence, verb.end()))
                files = [word for word in words if is_file(word) and not _is_named_after(word, subject)]
                if undeclared(self.by_id[subject], files):
                    wording = "This may name a file that the task changes, and that is not among its files: {}."
                    self.notes.not_read(wording, place, quote(sentence.strip(" -*")), subject)


def _is_named_after(file: str, id: str) -> bool:
    """As the document that describes a task is."""
    return file.endswith(".md") and file.rpartition("/")[2].startswith(id)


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
