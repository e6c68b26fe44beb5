"""The patterns of a task's first line. Each has the groups `indent`, `hashes`, `box` and `id`."""

import re
from functools import cache

from workgraph.formats.shared.names import TASK_WORDS
from workgraph.lazy import regex

OTHER_TASK_WORDS = "|".join([*TASK_WORDS[1:], "workstream"])
# 3, 2a, 1.10, 1B.2
NUMBER = r"\d++[A-Za-z]?(?:\.\d++[A-Za-z]?)*+"
# The same, and after a word such as "Task" also T3, API-2, 1-2 and B.
NAME = r"(?:(?:[A-Z]{1,5}+-?)?\d++[A-Za-z]?(?:(?:\.|-(?=\d++[:.]))\d++[A-Za-z]?)*+|(?<= )[A-Z](?=[:.*]| [-–—]))"
# An indent, and then any of: a heading's signs, a bullet or a number, and a checkbox, starred if it is optional.
_START = (
    r"(?P<indent>[ \t]*+)(?:(?P<hashes>#{1,6})[ \t]++(?:[-*] )?)?(?:(?:[-*+]|\d++[.)])(?:[ \t]++|(?=\[)))?"
    r"(?:\[(?P<box>[^\]T]?| [xX]|[xX] |DONE|SKIP(?:PED)?|WIP)\](?:\\?\*(?= ))?[ \t]*+)?"
)
# After an id, these make its line a summary of several tasks.
MORE_IDS = regex(r"(?:[a-z]?/[a-z]\b|[*` ]*+(?:[-–~→]|->|\.\.|,|&)[*` ]*+T(?:ASK)?-?\d|(?:[-–/]|, | & | and )\d)")
# In Spec Kitty's lists the packages are the tasks, and Spec Kit's lines are only their steps.
WORK_PACKAGE = regex(r"^## (?:Work Package )?WP\d", re.MULTILINE)


def shape(id: str, start: str = "") -> re.Pattern[str]:
    """The pattern of a task's line. `id` has the group `id`, and `start` looks ahead for what must open the line."""
    return re.compile(rf"{start}{_START}{id}")


@cache
def headings(nouns: str) -> re.Pattern[str]:
    """The shape of `### Task 1.2: Title`."""
    return shape(rf"(?:[^\w\[]|\[[\w -]{{1,20}}\]|\d[\d.]*+ )*+(?i:{nouns})[ #-]*+(?P<id>{NAME})(?![\w'])", r"(?=#)")


# `- [ ] 1. Title` and `- [ ] 1.1 Title`, but not `- [ ] 3 retries`.
NUMBERED_BOX = shape(
    rf"(?(box)|(?!))[*_]*+(?:Task )?(?P<id>\d++[a-z]?(?=[.:)](?!\d))|(?=\d++[a-z]?\.){NUMBER})(?=[*.:) ]|$)"
)
