"""The dependencies that are written on a task or a section: in its fields, and in phrases such as "after T001"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workgraph.formats.outlines.labels import Field
from workgraph.formats.outlines.outline import Item
from workgraph.formats.outlines.references import References, Run
from workgraph.formats.shared.order_words import DEPENDS
from workgraph.formats.shared.prose import without_bullet
from workgraph.formats.shared.values import SAYS_NONE
from workgraph.formats.syntax.markdown import Line
from workgraph.lazy import regex

_SIGN = regex("dep|after|requires|needs|blocked|prereq|依")
_PHRASE = regex(
    rf"(?<!not )(?<!no )(?<!n't )(?<!longer )(?:\b(?:{DEPENDS}|after|depende de)|依[赖存賴]于?)[\s:\uff1a*`]*+$", re.I
)
_OPENING_PHRASE = regex(rf"(?i)[\W_]*+(?:this (?:task|story|step) )?(?:{DEPENDS}|(?:starts?|runs?) after)\b")
_LOOSE_LABEL = regex("after|requires|needs|prereq|upstream|follows|soft")
_CODE_NAMES = regex(r"`[^`]++`(?:, `[^`]++`)++\.?")
ASIDE = regex(
    r" ?\((?:depends|dependent|deps|blocked by)\b(?: (?:only )?on\b)?:? *+((?:[^();]|\([^()]*+\))*+)[;)]", re.I
)
_OTHER_MATTER = regex(r"(?i)\b(?:(?:can run )?(?:in )?parallel|blocks|not|before|independent|see)\b")
_ALL_ABOVE = regex(
    r"(?i)\b(?:(?:all|every)(?: of)?(?: the)? (?:(?:previous|prior|preceding|earlier|other|above)(?: \w+)?|tasks|units)"
    r"|everything(?: above| else)?|^all$|(?P<one>(?:the )?previous (?:task|step|story)\b))"
)
_GOES_ON = regex(r"(?i)[\W_]*+(?:$|(?:which|for|so|as|since|because|to|but|both|all|e\.g|i\.e|must|can)\b)")


class Mention(NamedTuple):
    """One place where dependencies are written."""

    line: int
    text: str  # as it stands on that line
    ids: tuple[str, ...]
    understood: bool
    span: tuple[int, int]  # the part of `text` from the first id to the last
    field: Field | None = None
    phrase: str = ""  # all that goes with `text` once it names nothing, such as " (depends on T001)"

    @property
    def is_loose(self) -> bool:
        """Whether it names no task, and its label or its backticks say that it may be about tools and libraries."""
        if not self.field or self.ids:
            return False
        is_code = self.field.label == "dependencies" and _CODE_NAMES.fullmatch(self.text)
        return bool(is_code or _LOOSE_LABEL.match(self.field.label))


def in_fields(fields: Sequence[Field], references: References, above: Sequence[str]) -> Iterator[Mention]:
    """`above` are the tasks that "all previous tasks" would mean."""
    for field in fields:
        for line in field.values:
            if not line.fence:
                text = line.text if line.number == field.line else without_bullet(line.text)
                yield Mention(line.number, text, *_listed(text, references, above), field)


def in_phrases(line: Line, references: References, above: Sequence[str]) -> Iterator[Mention]:
    """The dependencies in a title or a sentence: "(depends on T001)" and "after T001"."""
    if not _SIGN.search(line.text.lower()):
        return
    asides = list(ASIDE.finditer(line.text))
    for aside in asides:
        yield Mention(line.number, aside[1], *_listed(aside[1], references, above), phrase=aside[0])
    text = ASIDE.sub(lambda aside: "\0" * len(aside[0]), line.text) if asides else line.text
    if _SIGN.search(text.lower()):
        for run in references.runs(text, groups=True):
            if verb := _PHRASE.search(text, max(0, run.start - 24), run.start):
                named, phrase = text[run.start : run.end], text[verb.start() : run.end]
                yield Mention(line.number, named, run.ids, run.understood, (0, len(named)), phrase=phrase)


def written_on(item: Item, references: References, above: Sequence[str]) -> list[Mention]:
    mentions = [*in_phrases(Line(item.line, item.title), references, above)]
    if "waits" in item.kinds:
        mentions += in_fields(item.labelled("waits"), references, above)
    # Further down, "after Task 5" may as well be about Task 5, so the sentence must start with its verb.
    for line in item.prose:
        if _OPENING_PHRASE.match(line.text):
            mentions += in_phrases(line, references, above)
    if item.scope:  # a number alone is that of a task in the same phase
        return [each._replace(ids=tuple(_in_scope(id, item, references) for id in each.ids)) for each in mentions]
    return mentions


def awaited(item: Item, mention: Mention) -> list[str]:
    """A range or a phase may take in the task itself, its parents, or in a phase's case the tasks below it."""
    ids = mention.ids
    if len(ids) > 1 and item.id in ids:
        ids = ids[: ids.index(item.id)] if re.search(r"(?i)phase|epic", mention.text) else ids
        return [id for id in ids if not f"{item.id}.".startswith(f"{id}.")]
    return [id for id in ids if not (item.parent and item.id.startswith(f"{id}."))]


def _in_scope(id: str, item: Item, references: References) -> str:
    return item.scope + id if not references.knows(id) and references.knows(item.scope + id) else id


def _listed(text: str, references: References, above: Sequence[str]) -> tuple[tuple[str, ...], bool, tuple[int, int]]:
    """The tasks in a list of dependencies, whether it holds nothing else, and where they stand."""
    if SAYS_NONE.match(text):
        return (), True, (0, len(text))
    if ids := references.exactly(text):
        return ids, True, (0, len(text))
    runs = references.runs(text, bare=True, groups=True)
    if not runs and (every := _ALL_ABOVE.search(text)):
        runs = [Run(*every.span(), tuple(above[-1:] if every["one"] else above))]
    masked = list(text)
    for run in runs:
        masked[run.start : run.end] = "\0" * (run.end - run.start)
    rest = _OTHER_MATTER.split("".join(masked))[0]
    runs = [run for run in runs if run.start < len(rest)]
    rest = re.split(r"(?<=\0) ?(?:[-–—:]|\.) ", re.sub(r"\([^()\0]*+\)?", "", rest))[0]
    clauses = re.split(r"[,;+]|(?<=\0) and ", rest)
    understood = all("\0" in clause or _GOES_ON.match(clause) for clause in clauses) and all(r.understood for r in runs)
    return tuple(id for run in runs for id in run.ids), understood, (runs[0].start, runs[-1].end) if runs else (0, 0)
