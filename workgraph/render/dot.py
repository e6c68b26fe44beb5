"""A picture as Graphviz DOT, and as SVG where Graphviz is installed."""

from functools import lru_cache

import graphviz
from graphviz.quoting import quote

from workgraph.grouping import grouped
from workgraph.render.boxes import AMBER, GREY, INDIGO, PINK, RED, Box
from workgraph.render.layout import BOX_GAP, FONT_SIZE, PADDING, STAGE_GAPS, Layout, stages_of
from workgraph.render.lettering import clipped, width_of, wrapped
from workgraph.render.links import UNORDERED, LinkKind, ordering
from workgraph.render.picture import Picture
from workgraph.render.text import printable

NO_GRAPHVIZ = (
    "Drawing needs Graphviz's dot. Install it with `apt install graphviz`, `brew install graphviz` or "
    "`winget install Graphviz.Graphviz`, or download the picture from the page, which needs none."
)
_NO_ARROW = {"dir": "none", "constraint": "false", "penwidth": "1.6", "minlen": "3"}  # seen between neighbours too
LINK_STYLES: dict[LinkKind, dict[str, str]] = {
    "written": {},
    "implied": {"style": "dashed", "arrowhead": "empty"},
    "redundant": {"style": "dotted"},
    "critical": {"color": INDIGO, "penwidth": "2", "weight": "8"},
    "implied-critical": {"color": INDIGO, "penwidth": "2", "weight": "8", "style": "dashed", "arrowhead": "empty"},
    "cycle": {"color": RED, "penwidth": "1.6"},
    "missing": {"color": RED, "style": "dotted", "penwidth": "1.6"},
    "conflict": {"color": RED, "style": "dashed", **_NO_ARROW},
    "guessed-conflict": {"color": AMBER, "style": "dotted", **_NO_ARROW},
    "marked": {"color": PINK, "style": "dashed", **_NO_ARROW},
}
_SHAPES = {"task": "box", "missing": "box", "milestone": "box", "stack": "box3d", "fold": "folder"}
_STYLES = {"task": "filled,rounded", "missing": "filled,rounded,dashed"}
_HASTY = {"nslimit": "1", "nslimit1": "1", "mclimit": "0.1", "searchsize": "5"}
_MOST_CAREFUL_SPAN = 600
_MARGIN = 6  # between a box's side and its text
_SECOND_OUTLINE = 4  # Graphviz draws it this far outside the first


def to_dot(picture: Picture, name: str = "plan") -> str:
    """Nodes are named n0, n1, … by position: the graphviz package misreads ids such as `a:b`."""
    layout = picture.layout
    stages = layout.stages or stages_of(len(picture.boxes), ordering(picture.links))
    hasty = sum(abs(stages[end] - stages[start]) for start, end, _ in picture.links) > _MOST_CAREFUL_SPAN
    settings = _settings(layout) | (_HASTY if hasty else {})
    if picture.omitted:
        settings["label" if picture.captioned else "comment"] = picture.omitted
    size = {"width": _inches(layout.box.width), "height": _inches(layout.box.height), "fixedsize": "true"}
    font = {"fontname": "Helvetica", "fontsize": str(FONT_SIZE)}
    graph = graphviz.Digraph(
        name,
        graph_attr=settings | font,
        node_attr=size | font | {"margin": "0"},
        edge_attr={"color": GREY, "arrowsize": "0.6"},
    )
    for at, box in enumerate(picture.boxes):
        _add(graph, f"n{at}", id=f"n{at}", **_box_attributes(box, layout))
    for start, end, kind in picture.links:
        style = LINK_STYLES[kind]
        # Left to itself, Graphviz unrolls a large cycle into hundreds of stages, and takes seconds over them.
        if (hasty or layout.frame) and stages[end] <= stages[start] and kind not in UNORDERED:
            style = style | {"constraint": "false"}
        _add(graph, f"n{start} -> n{end}", id=f"e{start}-{end}-{kind}", tooltip=kind, **style)
    _fix_stages(graph, layout)
    _outline_open_folds(graph, picture)
    return str(graph.source)


def _add(graph: graphviz.Digraph, what: str, label: str | None = None, **attributes: str) -> None:
    """As `graph.node` and `graph.edge` do, in a third of the time: most values repeat, and are quoted only once."""
    labelled = [] if label is None else [f"label={quote(label)}"]
    graph.body.append(f"\t{what} [{' '.join([*labelled, *map(_attribute, sorted(attributes.items()))])}]\n")


@lru_cache(maxsize=1024)
def _attribute(pair: tuple[str, str]) -> str:
    return f"{pair[0]}={quote(pair[1])}"


def to_svg(picture: Picture) -> str | None:
    """None if Graphviz is not installed."""
    try:
        return str(graphviz.Source(to_dot(picture)).pipe(format="svg", encoding="utf-8", quiet=True))
    except graphviz.ExecutableNotFound:
        return None


def _inches(points: float) -> str:
    return f"{points / 72:.3f}"


def _settings(layout: Layout) -> dict[str, str]:
    gap = STAGE_GAPS[layout.direction]
    settings = {"rankdir": layout.direction, "bgcolor": "transparent", "pad": _inches(PADDING)}
    if not layout.frame:
        return settings | {"nodesep": _inches(1.5 * BOX_GAP), "ranksep": _inches(1.5 * gap)}
    along = layout.frame.along_and_across(layout.direction)[0] - 2 * PADDING
    stages = max(layout.stages, default=0) + 1
    spare = (along - stages * layout.box.along_and_across(layout.direction)[0]) / stages
    return settings | {
        "nodesep": _inches(BOX_GAP),
        "ranksep": _inches(min(max(gap, spare), 2 * gap)),
        "size": ",".join(_inches(side) for side in layout.frame),
        "ratio": "compress",  # packs each stage, rather than spread it out to straighten links
    }


def _fix_stages(graph: graphviz.Digraph, layout: Layout) -> None:
    """Each stage is one rank, and an unseen edge keeps it before the next."""
    stages = grouped((stage, f"n{at}") for at, stage in enumerate(layout.stages))
    earlier = None
    for _, nodes in sorted(stages.items()):
        graph.body.append(f"\t{{rank=same {' '.join(nodes)}}}\n")
        if earlier:
            graph.edge(earlier, nodes[0], style="invis", weight="0")
        earlier = nodes[0]


def _outline_open_folds(graph: graphviz.Digraph, picture: Picture) -> None:
    clusters: list[tuple[range, graphviz.Digraph]] = []
    for at, (box, inside) in reversed(list(enumerate(picture.open_folds))):
        name = clipped(printable(f"{box.title} {box.rest}".strip()), picture.layout.box_width / FONT_SIZE - 2)
        cluster = graphviz.Digraph(f"cluster{at}")
        cluster.attr(id=f"f{at}", label=graphviz.nohtml(f"▾ {_literal(name)}"), labeljust="l", tooltip="Fold")
        cluster.attr(style="filled,rounded", color=f"{GREY}80", fillcolor=f"{GREY}14")
        for each in inside:
            cluster.node(f"n{each}")
        while clusters and clusters[-1][0].start in inside:
            cluster.subgraph(clusters.pop()[1])
        clusters.append((inside, cluster))
    for _, cluster in clusters:
        graph.subgraph(cluster)


def _box_attributes(box: Box, layout: Layout) -> dict[str, str]:
    doubled = box.join and box.shape == "task"
    width = (layout.box_width - 2 * _MARGIN - doubled * _SECOND_OUTLINE) / FONT_SIZE
    title, details = printable(box.title[:200]), clipped(printable(box.details), width)
    if box.rest and layout.title_lines == 1:
        lines = [f"{clipped(title, width - width_of(box.rest) - 1)} {box.rest}", details]
    else:
        lines = [*wrapped(title, width, layout.title_lines - bool(box.rest)), box.rest, details]
    outline = RED if box.error else PINK if box.marked else INDIGO if box.critical else None
    states = ["faded", "critical", "error", "marked", *["rest"] * (layout.title_lines > 1)]
    attributes = {
        "label": graphviz.nohtml(r"\n".join(map(_literal, filter(None, lines)))),
        "tooltip": graphviz.nohtml(_literal(f"{box.contents if box.rest else box.title[:500]} ({box.details})")),
        "shape": _SHAPES[box.shape],
        "style": _STYLES.get(box.shape, "filled"),
        "color": outline or box.colour,
        "fillcolor": box.colour + ("14" if box.faded else "2b"),  # translucent, to suit light and dark alike
        "penwidth": f"{(2.6 if box.error or box.marked else 1.8 if outline else 1) * (0.7 if doubled else 1):.1f}",
        "class": " ".join([box.shape, *(state for state in states if getattr(box, state))]),
    }
    if doubled:
        inner = (_inches(side - 2 * _SECOND_OUTLINE) for side in layout.box)
        attributes |= dict(zip(("width", "height"), inner, strict=True), peripheries="2")
    return attributes


def _literal(text: str) -> str:
    text = printable(text).replace("\ufffe", "").replace("\uffff", "")  # XML has no such characters
    return str(graphviz.escape(text.replace("&", "&amp;")))
