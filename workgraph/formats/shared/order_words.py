"""The words with which prose states an order: a few that are read as edges, and many that are worth a warning."""

import re
from collections.abc import Iterator
from itertools import pairwise

from workgraph.lazy import regex

# What stands before a list of dependencies, as a label or in a phrase.
DEPENDS = r"depends?(?: (?:up)?on)?|dependent on|dependenc(?:y|ies)|deps?|requires|needs|blocked by|prerequisites?"
_AFTER = r"depends? (?:up)?on|dependent on|after|requires?|needs|blocked by|follows|←|<-"
_BEFORE = r"before|blocks?|enables?|unblocks|precedes?|then|-{1,2}>|[→⇒]"
VERB = regex(rf"(?<![a-z])(?:({_AFTER})|{_BEFORE})(?![a-z])", re.IGNORECASE)
NO_ORDER = regex(r"(?i)\b(?:no|not|none|may|parallel\w*|independent\w*|optional\w*)\b|n't\b|[|∥]")
ON_SEQUENCE = regex(r"(?i)\border(?:ing)?\b(?= of|\W*+$| \()|\bsequenc")  # a heading, but not "Order service"
SIDE_BY_SIDE = regex(r"(?i)parallel|independent|concurrent|together|simultaneous|\[P\]|∥|\|\||[并並]行|並列|병렬")

_LOOKS_BACK = (
    r"after|once|until|follow(?:s|ing)|needs?|requires?|uses|consumes|depend(?:s|ent|ing)?(?: (?:up)?on)?|deps|"
    r"dependenc(?:y|ies)|blocked(?: by| on)?|blockers?|wait(?:s|ing)?(?: for| on)?|prereq\w*|predecessors?|"
    r"(?:builds?|built|based|rel(?:y|ies)|stacked|gated) (?:(?:up)?on|by)|imports|conflicts with|"
    r"nach|hängt von|abhängig von|après|dépend de|después de|depende de|依[赖存賴]于?"
)
_LOOKS_AHEAD = (
    r"before|then|first|followed by|precedes|prior to|(?:un)?blocks|blocking|(?:needed|required) (?:by|for)|"
    r"gates|enables|unlocks|feeds"
)
_ARROW = r"->|=>|[→⟶⇒►▶]"
_ORDER_WORD = rf"(\b(?:{_LOOKS_AHEAD}|{_LOOKS_BACK})\b|{_ARROW}|←)"
_BESIDE = r"(?:parallel|concurrent|simultaneous|independent|alongside|beside|same time|together)"
_NOT_BESIDE = rf"(?:not|n't|never) (?:\w++ ){{0,3}}{_BESIDE}\w*+(?: with| as| to)?"
# Each of these rewords a sentence so that its order words can be trusted.
_REWORDINGS = (
    (_NOT_BESIDE, " after "),
    (r"(?:\bno|\bnot|n't|\bwithout|\bnever) (?:\w++ )?(?:depend|need|requir|block|wait|conflict)[^,)]*+", ""),
    (rf"\b(?:{_BESIDE}\w*+(?: with| of| to| as)|alongside|beside|see|unlike|related to)\b[^,)]*+", ""),
    (r"^\W*+(?:after )?with\b.*", ""),
)
# These place the tasks of a sentence before all others, or after them.
_THE_REST = (
    r"(?:(?:every|any)thing(?! downstream| below| above| in)(?: else)?|all else|the rest(?! of| api| end| client)"
    r"|(?:all )?the others|all others|(?:all|every|any)(?: the)? (?:other |remaining )?tasks?"
    r"|the (?:other|remaining) tasks)"
)
_AT_END = r"(?= *+(?:$|[,:)—–]|and\b|before\b|as\b|since\b|because\b))"
_GOES_LAST = regex(
    rf"\b(?:(?:finish|end|wrap up|close)(?:ing)? with|(?:for )?last{_AT_END}|(?:at|until) the (?:very )?end(?! of)"
    rf"|(?:after|once|needs|requires|depends on|waits? for) {_THE_REST}|zuletzt|en dernier|al final)\b"
    r"|^\W*+(?:final|last)ly\b"
)
_GOES_FIRST = regex(
    rf"\b(?:(?:start|begin|kick)(?:n?ing)?(?: things)?(?: off)? (?:with|from)|first{_AT_END}|zuerst|d'abord|primero"
    rf"|(?:before|(?:un)?blocks|gates|precedes|then|(?:foundation|basis|prerequisite) (?:for|of)) {_THE_REST}"
    rf"|{_THE_REST} (?:\w++ )?(?:(?:depend|wait|follow|need|require)s?|builds? on|after(?:wards)?|blocked)"
    r"|nothing (?:\w++ ){1,3}(?:until|before))\b|^\W*+first(?:ly)?\b(?! \w++ (?:of|is)\b)"
    rf"|\b(?:once|after|when)\b(?=[^,]*+, {_THE_REST})"
)
_DENIES = regex(r"(?:\bnot|n't|\bno) (?:need|have|necess|matter|depend|block|wait|requir)")
# A part of every order word. Looking for these first is many times faster than the expressions are.
_STEMS = (
    "after,once,until,follow,need,requir,uses,consumes,dep,block,wait,prereq,prede,s on,d on,t on,y on,upon,d by,"
    "imports,conflicts,nach,häng,après,dépend,después,依,before,then,first,prece,prior,gates,enables,locks,feeds,"
    "not ,n't,never,>,→,⟶,⇒,►,▶,←"
).split(",")


def sentences(line: str) -> list[str]:
    return re.split(r"[.;] |[。\uff1b]| # ", line)


def statements(sentence: str) -> Iterator[tuple[str, str]]:
    """Where a sentence is plain enough to be read as edges: each text that comes first, with the text that waits."""
    verbs = list(VERB.finditer(sentence))
    if any(verb[0][0].isalpha() for verb in verbs):
        sentence = re.sub(r"(?<=\d)[*`]*+ \([^()]*+\)", "", sentence)
        verbs = list(VERB.finditer(sentence))
        if len(verbs) > 1 or NO_ORDER.search(sentence):
            return
    elif re.search(r"[│┌┐└┘├┤┬┴┼]|\w {4,}\w", sentence):  # one line of a drawing says little
        return
    cuts = [0, *(cut for verb in verbs for cut in verb.span()), len(sentence)]
    parts = [sentence[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    for verb, (left, right) in zip(verbs, pairwise(parts), strict=True):
        yield (right, left) if verb[1] else (left, right)


def may_state_order(folded: str) -> bool:
    """`folded` is text in lower case."""
    return any(map(folded.replace("requirement", "").__contains__, _STEMS))  # Kiro lists those under every task


def split_at_order_words(folded: str) -> list[str]:
    """The parts of a sentence, with each order word between two of them."""
    for pattern, replacement in _REWORDINGS:
        folded = re.sub(pattern, replacement, folded)
    return re.split(_ORDER_WORD, folded)


def placed_at_an_end(folded: str) -> tuple[bool, str] | None:
    """For "Start with T1" or "T9 needs all the others": whether the named tasks go first, and the other words."""
    last = _GOES_LAST.search(folded)
    if not (found := last or _GOES_FIRST.search(folded)) or _DENIES.search(folded):
        return None
    return not last, f"{folded[: found.start()]},{folded[found.end() :]}"


def looks_ahead(word: str) -> bool:
    """Whether what follows the word is the later, as with "before" and unlike with "after"."""
    return bool(re.match(f"{_LOOKS_AHEAD}|{_ARROW}", word))
