"""A picture as Graphviz DOT, and as SVG where Graphviz is installed."""

import textwrap

import graphviz

from workgraph.render.picture import AMBER, GREY, INDIGO, RED, Box, LinkKind, Picture, spans
from workgraph.render.text import printable

NO_GRAPHVIZ = (
    "Drawing needs Graphviz's dot. Install it with `apt install graphviz`, `brew install graphviz` or "
    "`winget install Graphviz.Graphviz`, or download the picture from the page, which needs none."
)
_UNORDERED = {"dir": "none", "constraint": "false", "penwidth": "1.6"}
LINK_STYLES: dict[LinkKind, dict[str, str]] = {
    "written": {},
    "implied": {"style": "dashed", "arrowhead": "empty"},
    "redundant": {"style": "dotted"},
    "critical": {"color": INDIGO, "penwidth": "2.4", "weight": "8"},
    "implied-critical": {"color": INDIGO, "penwidth": "2.4", "weight": "8", "style": "dashed", "arrowhead": "empty"},
    "cycle": {"color": RED, "penwidth": "2.4"},
    "missing": {"color": RED, "style": "dotted", "penwidth": "1.6"},
    "conflict": {"color": RED, "style": "dashed", **_UNORDERED},
    "guessed-conflict": {"color": AMBER, "style": "dotted", **_UNORDERED},
}
_SHAPES = {"task": "box", "missing": "box", "milestone": "hexagon", "stack": "box3d", "group": "tab"}
_HASTY = {"nslimit": "1", "nslimit1": "1", "mclimit": "0.1", "searchsize": "5"}
_MOST_CAREFUL_SPAN = 600


def to_dot(picture: Picture) -> str:
    """Nodes are named n0, n1, … by position: the graphviz package misreads ids such as `a:b`."""
    layout = {"rankdir": "LR", "bgcolor": "transparent", "nodesep": "0.28", "ranksep": "0.5", "pad": "0.15"}
    advances = spans(picture.links, len(picture.boxes))
    if hasty := sum(map(abs, advances)) > _MOST_CAREFUL_SPAN:
        layout |= _HASTY
    if picture.omitted:
        layout["comment"] = picture.omitted
    graph = graphviz.Digraph(
        "plan",
        graph_attr=layout,
        node_attr={"fontname": "Helvetica", "fontsize": "12", "margin": "0.16,0.09", "height": "0.5"},
        edge_attr={"color": GREY, "arrowsize": "0.7"},
    )
    for at, box in enumerate(picture.boxes):
        graph.node(f"n{at}", id=f"n{at}", **_box_attributes(box))
    for (start, end, kind), advance in zip(picture.links, advances, strict=True):
        # Left to itself, Graphviz unrolls a large cycle into hundreds of columns, and takes seconds over them.
        style = LINK_STYLES[kind] | ({"constraint": "false"} if hasty and advance <= 0 else {})
        graph.edge(f"n{start}", f"n{end}", id=f"e{start}-{end}-{kind}", tooltip=kind, **style)
    return str(graph.source)


def to_svg(picture: Picture) -> str | None:
    """None if Graphviz is not installed."""
    try:
        return str(graphviz.Source(to_dot(picture)).pipe(format="svg", encoding="utf-8", quiet=True))
    except graphviz.ExecutableNotFound:
        return None


def _box_attributes(box: Box) -> dict[str, str]:
    lines = [*textwrap.wrap(box.title[:200], 24, max_lines=3, placeholder="…"), box.details]
    shape = _SHAPES[box.shape]
    styles = ["filled", *(["rounded"] if shape == "box" else []), *(["dashed"] if box.shape == "missing" else [])]
    attributes = {
        "label": graphviz.nohtml(r"\n".join(map(_literal, lines))),
        "tooltip": graphviz.nohtml(_literal(box.title[:500])),
        "shape": shape,
        "style": ",".join(styles),
        "color": RED if box.in_cycle else INDIGO if box.critical else box.colour,
        "fillcolor": box.colour + ("14" if box.faded else "2b"),  # translucent, to suit light and dark alike
        "penwidth": "2.4" if box.in_cycle or box.critical else "1",
        "class": " ".join([box.shape, *(name for name in ("faded", "critical", "in_cycle") if getattr(box, name))]),
    }
    if box.join and shape == "box":
        attributes["peripheries"] = "2"
        attributes["penwidth"] = "1.5" if box.in_cycle or box.critical else "0.8"
    return attributes


def _literal(text: str) -> str:
    text = printable(text).replace("\ufffe", "").replace("\uffff", "")  # XML has no such characters
    return str(graphviz.escape(text.replace("&", "&amp;")))
