"""A picture as a Mermaid flowchart."""

import re

from workgraph.render.dot import LINK_STYLES
from workgraph.render.picture import Picture
from workgraph.render.text import printable
from workgraph.wording import shorten

_BRACKETS = {"task": "()", "missing": "()", "milestone": "{{}}", "stack": "[[]]", "group": "[]"}
_ARROWS = {"written": "-->", "critical": "==>", "cycle": "==>", "conflict": "-.-", "guessed-conflict": "-.-"}


def to_mermaid(picture: Picture) -> str:
    lines = ["flowchart LR"]
    if picture.omitted:
        lines.append(f"%% {picture.omitted}")
    for at, box in enumerate(picture.boxes):
        brackets = _BRACKETS[box.shape]
        opening, closing = brackets[: len(brackets) // 2], brackets[len(brackets) // 2 :]
        lines.append(f'n{at}{opening}"{_literal(shorten(box.title, 60))}<br>{_literal(box.details)}"{closing}')
    for start, end, kind in picture.links:
        label = "|conflict|" if "conflict" in kind else ""
        lines.append(f"n{start} {_ARROWS.get(kind, '-.->')}{label} n{end}")
    for kind, style in LINK_STYLES.items():
        numbers = [str(at) for at, link in enumerate(picture.links) if link.kind == kind]
        if numbers and "color" in style:
            lines.append(f"linkStyle {','.join(numbers)} stroke:{style['color']}")
    for at, box in enumerate(picture.boxes):
        dashes = ",stroke-dasharray:4" if box.shape == "missing" else ""
        lines.append(f"style n{at} fill:{box.colour}2b,stroke:{box.colour}{dashes}")
    return "\n  ".join(lines) + "\n"


def _literal(text: str) -> str:
    """Labels may hold HTML, Markdown, icons and directives, so all but the plainest punctuation becomes an entity."""
    return re.sub(r"[^\w ,.?/×·✓✕…-]|_|^[-\d]", lambda found: f"#{ord(found[0])};", printable(text))
