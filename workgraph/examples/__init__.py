"""Sample plans, each of which teaches one lesson. A plan's first line is `# Its name. Its lesson.`"""

from importlib.resources import files
from typing import NamedTuple

from workgraph.model import Source

_FILES = ("three-roles.yaml", "hidden-conflict.yaml", "contracts.yaml", "map-reduce.yaml", "ready.yaml", "billing.yaml")


class Example(NamedTuple):
    name: str
    lesson: str
    source: Source


def examples() -> list[Example]:
    found = []
    for file in _FILES:
        text = (files(__package__) / file).read_text(encoding="utf-8")
        name, lesson = text.partition("\n")[0].removeprefix("# ").split(". ", 1)
        found.append(Example(name, lesson, Source({file: text})))
    return found
