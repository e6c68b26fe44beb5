"""A picture as a Mermaid flowchart."""

import re

from workgraph.analysis import Analysis
from workgraph.render.boxes import RED
from workgraph.render.dot import LINK_STYLES
from workgraph.render.layout import Frame
from workgraph.render.links import UNORDERED
from workgraph.render.picture import Picture, draw
from workgraph.render.text import printable
from workgraph.render.views import View
from workgraph.wording import shorten

_BRACKETS = {"task": "()", "missing": "()", "milestone": "{{}}", "stack": "[[]]", "fold": "[]"}
_ARROWS = {"written": "-->", "critical": "==>", "cycle": "==>", **dict.fromkeys(UNORDERED, "-.-")}
# Mermaid refuses more than 500 edges or 50,000 characters. The rest of a report must fit a comment on GitHub too.
_MOST_EDGES, _MOST_CHARACTERS = 500, 25_000
_FRAME = Frame(1300, 1000)


def embeddable(analysis: Analysis) -> Picture:
    """The whole plan, folded until Mermaid will draw it."""
    frame = _FRAME
    while True:
        picture = draw(analysis, View(), frame)
        if len(picture.links) <= _MOST_EDGES and len(to_mermaid(picture)) <= _MOST_CHARACTERS:
            return picture
        frame = Frame(frame.width * 3 // 4, frame.height * 3 // 4)


def to_mermaid(picture: Picture) -> str:
    lines = [f"flowchart {picture.layout.direction}"]
    if picture.omitted:
        lines.append(f"%% {picture.omitted}")
    for at, box in enumerate(picture.boxes):
        brackets = _BRACKETS[box.shape]
        opening, closing = brackets[: len(brackets) // 2], brackets[len(brackets) // 2 :]
        label = "<br>".join(map(_literal, filter(None, (shorten(box.title, 60), box.rest, box.details))))
        lines.append(f'n{at}{opening}"{label}"{closing}')
    for start, end, kind in picture.links:
        label = "|conflict|" if "conflict" in kind else ""
        lines.append(f"n{start} {_ARROWS.get(kind, '-.->')}{label} n{end}")
    for kind, style in LINK_STYLES.items():
        numbers = [str(at) for at, link in enumerate(picture.links) if link.kind == kind]
        if numbers and "color" in style:
            lines.append(f"linkStyle {','.join(numbers)} stroke:{style['color']}")
    for at, box in enumerate(picture.boxes):
        dashes = ",stroke-dasharray:4" if box.shape == "missing" else ""
        stroke = f"{RED},stroke-width:3px" if box.error else box.colour
        lines.append(f"style n{at} fill:{box.colour}2b,stroke:{stroke}{dashes}")
    return "\n  ".join(lines) + "\n"


def _literal(text: str) -> str:
    """Labels may hold HTML, Markdown, icons and directives, so all but the plainest punctuation becomes an entity."""
    return re.sub(r"[^\w ,.?/×·✓✕◆…-]|_|^[-\d]", lambda found: f"#{ord(found[0])};", printable(text))
