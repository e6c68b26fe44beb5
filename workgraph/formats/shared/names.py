"""Which task is meant by a name: its id, its number or its title, as people and trackers write them."""

import re
from collections.abc import Callable, Iterable, Sequence

from workgraph.fields import loose_id
from workgraph.formats.shared.common import unique
from workgraph.formats.shared.values import split_list
from workgraph.lazy import regex

TASK_WORDS = ("task", "aufgabe", "vorgang", "tâche", "tarea", "tarefa", "attività", "задача", "任务", "タスク")
RANGE_MARK = r"(?:[-–—~〜]|\.\.\.?|to|through)"
_NOUN = regex(rf"^(?:(?:{'|'.join(TASK_WORDS)}|step|row)s?[ -]?)?#?(?=\d)|^tasks? ", re.IGNORECASE)
_LABEL = regex(r"(?:task |step )?[a-z-]{0,12}\d[\w.-]{0,12}?(?=[:.]? )", re.IGNORECASE)  # T1, in "T1: Models"
_NUMBERED = regex(r"(?<=[a-z])[ _-]?(\d{1,6})$")
_RANGE = regex(rf"(\D{{0,20}}?)(\d{{1,6}}) ?{RANGE_MARK} ?\1?(\d{{1,6}})")
_BETWEEN = regex(r"(?i)\b(?:task|step)s? |[\uff0c、]|(?<=\d)[+/](?=[a-z])")
_JOINERS = frozenset({"and", "&", "+", "|", "/", "-", "*", "•"})
# In prose, "3" and "api" may be anything. "T3", "#3" and "task 3" can only be tasks.
_CODE = regex(r"(?:\b(?:task|step) |#)\d[\w.]*+|(?<![\w/.])(?=[\w-]{0,30}\d)[^\W\d][\w.-]*+", re.IGNORECASE)
_NUMBER = regex(r"(?:task|issue|t)?[ #_-]*+(\d++(?:\.\d++)*+)(?:[-_ ].*|\.md)?")
_PREFIX = regex(r"^[^\W\d]++-?(?=\d)")
_PHRASE_END = regex(r"[,&+:()\[\]]|\b(?:and|or)\b")
_FILLERS = frozenset(
    "the task tasks step steps is are has have must should will can can't cannot only not to be been go goes run runs "
    "start starts come comes do merge merged land lands landed done finish finishes finished complete completes "
    "completed ready exists both it this please note leave save".split()
)


def _loose(name: str) -> str:
    return _NOUN.sub("", loose_id(name))


def _gist(phrase: str) -> str:
    words = re.findall(r"\w(?:[\w'.-]*\w)?", loose_id(phrase))
    return " ".join(word for word in words if word not in _FILLERS)


def is_filler(phrase: str) -> bool:
    """Whether it has only words such as those of "this must be done"."""
    return not _gist(phrase)


def _claim(names: dict[str, str | None], name: str, id: str) -> None:
    if name and names.setdefault(name, id) != id:
        names[name] = None


def number_in(name: str) -> str:
    """`010`, `#10`, `task-10` and `10-login.md` are all 10. Any other name only loses its case and its padding."""
    found = _NUMBER.fullmatch(loose := loose_id(name))
    return found[1] if found else loose


def id_resolver(ids: Sequence[str]) -> Callable[[str], str]:
    """For a tool that numbers its tasks: the id that a reference means, or else the reference as it is."""
    known = {number_in(id): id for id in reversed(ids)} | {id: id for id in ids}
    bare = {_PREFIX.sub("", loose_id(id)): id for id in reversed(ids)}  # 7 will do for BACK-7, but task-7 will not
    return lambda name: known.get(name) or known.get(number_in(name)) or bare.get(loose_id(name), name)


class Names:
    """A name that fits several tasks means none. Other names than ids are worked out only once one is asked for."""

    def __init__(self, tasks: Iterable[tuple[str, str | None]] = ()) -> None:
        self._waiting = list(tasks)
        self.ids = {id for id, _ in self._waiting}
        self._aliases: dict[str, str | None] = {}
        self._gists: dict[str, str | None] = {}
        self._without_gist: list[tuple[str, str | None]] = []
        self._endings: dict[str, str | None] = {}
        self._all_numbered = True

    def add(self, id: str, other_name: str | None = None) -> None:
        self.ids.add(id)
        self._waiting.append((id, other_name))

    def _learn(self) -> None:
        for id, other_name in self._waiting:
            label, loose = _LABEL.match(id), loose_id(id)
            for name in filter(None, (id, label and label[0], other_name)):
                _claim(self._aliases, _loose(name), id)
            if number := _NUMBERED.search(loose):
                _claim(self._endings, number[1], id)
            self._all_numbered &= bool(number)
            parts = loose.split("-", 3) if " " not in id and (re.search(r"\d", id) or loose.startswith("task-")) else []
            for start in range(1, len(parts)):
                _claim(self._endings, "-".join(parts[start:]), id)
        self._without_gist += self._waiting
        self._waiting.clear()

    def one(self, name: str) -> str | None:
        """`API-2` will do for `TASK-API-002`, and so will `2` if all ids end in a number."""
        if name in self.ids:
            return name
        self._learn()
        loose = _loose(name)
        found = self._aliases.get(loose) or self._aliases.get(loose.removesuffix(".0"))
        return found or (self._endings.get(loose) if self._all_numbered or not loose.isdigit() else None)

    def several(self, entry: str) -> list[str] | None:
        """The ids in `Task 1`, `T1 and T2`, `#1 #2` or `T1-T4`, provided that each of them is one."""
        if id := self.one(entry):
            return [id]
        if (span := _RANGE.fullmatch(entry)) and 0 < int(span[3]) - int(span[2]) < len(self.ids):
            names = [span[1] + str(number).zfill(len(span[2])) for number in range(int(span[2]), int(span[3]) + 1)]
        else:
            names = [word for word in _BETWEEN.sub(" ", entry).split() if word not in _JOINERS]
        ids = list(filter(None, map(self.one, names)))
        return ids if ids and len(ids) == len(names) else None

    def listed(self, text: str) -> list[str] | None:
        """The ids in a list of such entries, provided that it holds nothing else but remarks in brackets."""
        if id := self.one(text):
            return [id]
        found = [self.several(entry) for entry in split_list(re.sub(r" \([^()]*\)", "", text))]
        return [id for ids in found for id in ids or ()] if found and all(found) else None

    def mentioned(self, prose: str) -> list[str]:
        """A plain word or number counts only where it is a whole phrase, as in "once the schema is merged"."""
        self._learn()
        while self._without_gist:
            id, other_name = self._without_gist.pop()
            for name in filter(None, (id, other_name)):
                _claim(self._gists, _gist(name), id)
        found: list[str | None] = []
        for phrase in _PHRASE_END.split(prose):
            found.append(self._gists.get(_gist(phrase)))
            for code in _CODE.findall(phrase):
                found += self.several(code.rstrip(".-")) or ()
        return list(unique(found))
