"""Which tasks a piece of text names: `T002-T004`, `T012a/b`, `Tasks 2.1 and 2.2`, `Phase 2`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from workgraph import limits
from workgraph.formats.outlines.outline import Item, Outline, id_key
from workgraph.formats.outlines.shapes import OTHER_TASK_WORDS
from workgraph.formats.shared.common import unique
from workgraph.formats.shared.names import RANGE_MARK
from workgraph.formats.shared.order_words import VERB, statements
from workgraph.lazy import regex

_GROUPS = "phase|epic|stage|wave|batch|milestone|part|chunk|sprint|group|section|user stor(?:y|ie)"
_TASKS = f"task|stor(?:y|ie)|step|ticket|agent|{OTHER_TASK_WORDS}"
# These name a task only in a plan that calls its tasks so.
_OWN_NOUN = regex(r"\b(?:unit|slice|increment|deliverable|job|item|pr)(?=[ #-]*+[\w.]++$)")
_GROUP_NAME = regex(rf"\b({_GROUPS}|US)[ -]?(\d++[a-z]?|(?<= )[A-Z])\b|^(\d++)\.? ", re.IGNORECASE)
_RANGE = regex(rf"[*` ]*+{RANGE_MARK}[*` ]*+")
_COMMA = regex(r"[*` ]*+(?:[,&+/、]|and|or|, (?:and|or))[*` ]*+|[*`]*+ [*`]*+(?=[A-Z])")
_LONGEST_GAP = 12  # between two ids of one list
_READINGS = 4  # how often one text may be looked at, so that its ids count once towards the limit
# A bare number is an id only where a clause starts, and not in "18+" or "2 days".
_CLAUSE_START = regex(r"(?:^|[,;|(]|[-–=]>|→|\band|\bafter|\bon|\bbefore|\bblocks|\bthen|:)[\s*_`\[\"'+-]*+$")
_COUNTS_THINGS = regex(r"[%+]| (?!and\b|or\b|to\b|through\b|complete|done|must\b|depends\b|before\b|after\b)[a-z]")
_FROM_DIGIT = regex(r"\d.*")
_REMARK = regex(r"[*`]*+ \([^()]*+\)")


class Run(NamedTuple):
    """References that follow each other, as in "Tasks 1, 2 and 4-6"."""

    start: int
    end: int
    ids: tuple[str, ...]  # with those that have the form of the plan's ids but name no task
    understood: bool = True  # if not, it also names something else, such as "Task 3" among T001 and T002


class _Reference(NamedTuple):
    start: int
    end: int
    id: str  # as it is written, but in full
    group: str | None  # such as "Phase", if `id` is the number of one
    ids: list[str]
    understood: bool
    follows: bool  # it goes on from the one before, as in a list or a range


@cache
def _token(own_noun: str) -> re.Pattern[str]:
    """A word such as "Task" or "Phase", if any, and then what may be an id, a range such as 1-3, or a lone letter."""
    return re.compile(
        rf"(?<![A-Za-z0-9])(?<!\w\.)(?:(?P<noun>(?i:(?P<group>{_GROUPS})|{_TASKS}|{own_noun})s?)[ *#`]++|#)?"
        r"(?P<id>(?P<prefix>(?:[A-Z]{1,5}+|Task)-?)?\d++(?:[A-Za-z]\d?|[._-]\d++|(?<=\d{3})[.-][A-Za-z])*"
        r"(?:-[A-Z]{2,}+\d?)?|[A-Za-z])(?![A-Za-z0-9])"
    )


class References:
    def __init__(self, outline: Outline) -> None:
        self._items, self._file, self._named = outline.items, outline.file.name, 0
        self._positions = {id_key(item.id): at for at, item in reversed(list(enumerate(self._items)))}
        self._in_order = [item.id for item in self._items]
        self._ids = set(self._in_order)
        self._prefixes = {_prefix(key) for key in self._positions}
        self._called = self._items[0].head[0].casefold() if self._items else ""  # such as "### step 1"
        self._noun = own[0] if (own := _OWN_NOUN.search(self._called)) else "task"
        marks = {_prefix(item.id) for item in self._items if not item.id.isalpha()} - {""}
        # A quick test that most lines fail: "Task 3", "Story 2" or an id's prefix. The nouns lack their first letter,
        # which may be of either case.
        endings = "ask|tor[yi]|tep|icket|ASK" + (f"|(?i:{self._noun})" if own else "")
        self._sign = re.compile("|".join([rf"(?:{endings})\w*[ *#`-]*[\dA-Z]|T-?\d", *marks]))
        self._groups: dict[tuple[str, str], tuple[int, int]] = {}  # ("phase", "2") → its first and last position
        with_tasks = {section for item in self._items for section in item.section.with_parents}
        names = {section: _group_names(section.title) for section in with_tasks}
        for at, item in enumerate(self._items):
            for name in (name for section in item.section.with_parents for name in names[section]):
                first, last = self._groups.get(name, (at, at))
                self._groups[name] = (first, at if last >= at - 1 else last)

    def knows(self, id: str) -> bool:
        return id_key(id) in self._positions

    def is_above(self, id: str, other: str) -> bool:
        return self._positions.get(id_key(id), len(self._items)) < self._positions[id_key(other)]

    def exactly(self, text: str) -> tuple[str, ...]:
        """A short cut for most lists, which are just ids as they are written, with commas. Else nothing."""
        ids = tuple(text.replace("Task ", "").split(", "))
        return ids if self._ids.issuperset(ids) else ()

    def named_in(self, text: str) -> tuple[str, ...]:
        """Every task that the text names by its id."""
        runs = self.runs(text, remarks=True)
        return unique(id for run in runs for id in run.ids) if runs else ()

    def runs(self, text: str, *, bare: bool = False, groups: bool = False, remarks: bool = False) -> list[Run]:
        """With `bare`, a number alone is an id. With `groups`, a phase stands for its tasks.

        A remark in brackets after an id is passed over, unless `remarks` is set.
        """
        if not (bare or groups or self._sign.search(text)):
            return []
        runs: list[list[_Reference]] = []
        for reference in self._references(text, bare, groups, remarks):
            if not reference.follows:
                runs.append([])
            runs[-1].append(reference)
        return list(map(_as_run, runs))

    def _references(self, text: str, bare: bool, groups: bool, remarks: bool) -> Iterator[_Reference]:
        last: _Reference | None = None
        for token in _token(self._noun).finditer(text):
            if last and token.start() < last.end:
                continue
            gap = text[last.end : token.start()] if last and token.start() - last.end < _LONGEST_GAP else "\n"
            is_range = bool(_RANGE.fullmatch(gap))
            # A plural starts anew: "After Task 1, Tasks 2 and 3 can start".
            follows = is_range or bool(_COMMA.fullmatch(gap) and not (token["noun"] or "").endswith("s"))
            follows |= gap == " " and bool(token["prefix"])
            id, group, end = token["id"], token["group"], token.end()
            if last and follows and not token["noun"] and not token["prefix"]:
                id, group = self._continued(last.id, id, gap, text[end : end + _LONGEST_GAP]), last.group
            elif not self._starts(token, bare):
                continue
            elif token["prefix"] in ("US", "US-") and self._prefixes.isdisjoint(("us", "us-")):
                id, group = id.lstrip("US-"), "user story"
            if not id or (group and not groups):
                continue
            is_elsewhere = group and text.endswith("(from ", 0, token.start()) and not self._group(group, id)
            ids = [] if is_elsewhere else self._resolve(id, group)  # "(from Phase 3)" does not mean "## 3. Pages"
            if is_range and last and last.ids and ids:
                ids = self._between(last.ids[-1], ids[-1]) or ids
            if ids and not remarks and (remark := _REMARK.match(text, end)):
                end = remark.end()
            self._named += len(ids)
            limits.DEPENDENCIES.enforce(self._named / _READINGS, self._file)
            understood = bool(ids) or text.startswith((" (T", " [T", "(T", "[T"), end)  # as in "Task 3 (T003)"
            yield (last := _Reference(token.start(), end, id, group, ids, understood, follows))

    def _group(self, noun: str, number: str) -> tuple[int, int] | None:
        return self._groups.get((_group_noun(noun), id_key(number)))

    def _starts(self, token: re.Match[str], bare: bool) -> bool:
        """Whether a token is a reference on its own."""
        id, text = token["id"], token.string
        if id.isalpha():
            return id.isupper() and bool(token["group"] or ((token["noun"] or bare) and self.knows(id)))
        if token["noun"]:
            noun = token["noun"].casefold().removesuffix("s")
            return noun in self._called or (noun != "agent" and (bare or noun != "step"))
        if token["prefix"]:
            prefix = _prefix(id_key(id))
            return prefix in self._prefixes or prefix == "us" or (prefix == "t" and self.knows(id_key(id)[1:]))
        opens_clause = bare and _CLAUSE_START.search(text, max(0, token.start() - 16), token.start())
        return bool(opens_clause) and ((self.knows(id) and "." in id) or not _COUNTS_THINGS.match(text, token.end()))

    def _continued(self, last: str, short: str, gap: str, after: str) -> str:
        """The id that `short` stands for after the id `last`, as in `T012a/b` and `T012, 013`, or else ""."""
        if short.isalpha():
            if short.isupper():
                return short if last.isalpha() else ""
            return last[:-1] + short if last[-1].islower() and short > last[-1] else ""
        if _COUNTS_THINGS.match(after) and not ("." in short or short[0] == "0" or self.knows(short)):
            return ""
        prefix = _prefix(last)
        return prefix + short if not prefix or short[0] == "0" or " " not in gap else ""

    def _resolve(self, id: str, group: str | None) -> list[str]:
        """The tasks that one token stands for. `1-3` is a range unless it is an id."""
        ends = re.fullmatch(r"(\D*+)(.+?)-(\d.*)", id) if "-" in id else None
        if not ends or self._ends(id, group):
            return self._one(id, group)
        prefix, first, last = ends.groups()
        last = last if "." in last else first[: first.rfind(".") + 1] + last
        one, other = self._ends(prefix + first, group), self._ends(prefix + last, group)
        if one and other and one <= other:
            return self._in_order[one[0] : other[1] + 1]
        return self._one(prefix + first, group) + self._one(prefix + last, group)

    def _one(self, id: str, group: str | None) -> list[str]:
        if found := self._ends(id, group):
            return self._in_order[found[0] : found[1] + 1]
        return [id] if not group and _prefix(id_key(id)) in self._prefixes else []

    def _ends(self, id: str, group: str | None) -> tuple[int, int] | None:
        """The positions of the first and the last task that an id or a group's number stands for."""
        key = id_key(id)
        if group and (found := self._group(group, id)):
            return found
        for each in (key, key.removeprefix("t"), re.sub(r"-[a-z]{2,}\d?$", "", key)):  # "T013-FIX" is a remark on T013
            if each in self._positions and (not group or _is_called(self._items[self._positions[each]], group)):
                return self._positions[each], self._positions[each]
        # Under "## 2. Storage", "Phase 2" means its tasks, and so does "2" if they are numbered 2.1, 2.2 and so on.
        found = self._groups.get(("", key))
        first = self._items[found[0]] if found else None
        return found if first and (group or (first.id.startswith(f"{key}.") and not first.scope)) else None

    def _between(self, first: str, last: str) -> list[str]:
        start, stop = self._positions.get(id_key(first)), self._positions.get(id_key(last))
        return [] if start is None or stop is None else self._in_order[start : stop + 1]


def _as_run(references: list[_Reference]) -> Run:
    ids = unique(id for each in references for id in each.ids)
    return Run(references[0].start, references[-1].end, ids, all(each.understood for each in references))


def _prefix(id: str) -> str:
    """What stands before the first digit."""
    return _FROM_DIGIT.sub("", id)


def _is_called(item: Item, noun: str) -> bool:
    return _group_noun(noun) in item.head[0].casefold()


def _group_noun(noun: str) -> str:
    return "user story" if noun.casefold().startswith("us") else noun.casefold()


def _group_names(title: str) -> list[tuple[str, str]]:
    """What a heading is called: "Phase 3: User Story 1 (after Phase 2)" is both Phase 3 and User Story 1."""
    names: dict[str, str] = {}
    for noun, number, bare in _GROUP_NAME.findall(VERB.split(title)[0]):
        names.setdefault(_group_noun(noun), id_key(number or bare))
    return list(names.items())


def stated_in(sentence: str, references: References, bare: bool, groups: bool) -> list[tuple[list[str], list[str]]]:
    """For each plain statement of order between tasks, those that come first and those that wait."""

    def named(text: str) -> list[str]:
        runs = references.runs(text, bare=bare, groups=groups, remarks=True)
        return [id for run in runs for id in run.ids if references.knows(id)]

    pairs = [(named(early), named(late)) for early, late in statements(sentence)]
    return list(filter(all, pairs))
