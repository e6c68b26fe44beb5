"""OpenSpec's `openspec/changes/*/tasks.md`: `- [ ] 1.1 Text` under `## 1. Group`, run from top to bottom."""

import re

from workgraph.formats.outlines.outline import Outline
from workgraph.formats.outlines.parsing import parse, parse_unnumbered
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.shapes import NUMBERED_BOX
from workgraph.formats.reader import File, Sureness
from workgraph.lazy import regex

_SIGN = regex(r"^## (\d++)\. .*+\s++- \[.\] \1\.\d", re.MULTILINE)
_OTHER_IDS = regex(r"\] [*`\[]*+[A-Z]{1,4}-?\d|^#++ \W*+(?:Task |T-?)\d", re.MULTILINE)  # for another dialect


def _outline(file: File) -> Outline | None:
    is_named = file.name.endswith("tasks.md")
    if file.told or (is_named and "openspec/" in file.path):
        outline = parse(file, NUMBERED_BOX)
        return outline if outline.items or _OTHER_IDS.search(file.text) else parse_unnumbered(file, Sureness.TOOL)
    if (is_named or file.alone) and _SIGN.search(file.text):
        return parse(file, NUMBERED_BOX, Sureness.DATA)  # it gives way to Kiro, whose lists may look the same
    return None


OPENSPEC = Dialect("openspec", _outline)
find = OPENSPEC.find
