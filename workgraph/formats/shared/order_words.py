"""The words with which prose states an order. Few plans have any, so the expressions are compiled on first use."""

import re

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
# A part of every order word. Looking for these first is many times faster than the expressions are.
_STEMS = (
    "after,once,until,follow,need,requir,uses,consumes,dep,block,wait,prereq,prede,s on,d on,t on,y on,upon,d by,"
    "imports,conflicts,nach,häng,après,dépend,después,依,before,then,first,prece,prior,gates,enables,locks,feeds,"
    "not ,n't,never,>,→,⟶,⇒,►,▶,←"
).split(",")


def may_state_order(folded: str) -> bool:
    """`folded` is text in lower case."""
    return any(map(folded.replace("requirement", "").__contains__, _STEMS))  # Kiro lists those under every task


def split_at_order_words(folded: str) -> list[str]:
    """The parts of a sentence, with each order word between two of them."""
    for pattern, replacement in _REWORDINGS:
        folded = re.sub(pattern, replacement, folded)
    return re.split(_ORDER_WORD, folded)


def looks_ahead(word: str) -> bool:
    """Whether what follows the word is the later, as with "before" and unlike with "after"."""
    return bool(re.match(f"{_LOOKS_AHEAD}|{_ARROW}", word))
