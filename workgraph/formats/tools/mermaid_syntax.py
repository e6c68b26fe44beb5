"""The text of a Mermaid flowchart → its nodes, links and subgraphs."""

import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from workgraph import limits
from workgraph.formats.shared.common import text_of
from workgraph.lazy import regex

HEADER = regex(
    r"\s*+(?:---[ \t]*+\n(?:(?!---).*+\n)*+---)?(?:\s++|%%\{(?:[^%]++|%(?!%))*+%%|%%.*+)*+"
    r"(?:graph|flowchart(?:-elk)?)(?:[ \t]++(?:TB|TD|BT|BR|LR|RL|[<>^v]))?[ \t]*+(?=[;\n]|%%|\Z)"
)
_NOTHING = regex(
    r"(?:[\s;]++|%%.*+|accDescr\s*+\{[^{}]*+\}|acc(?:Title|Descr)[ \t]*+:.*+"
    r"|(?:style|linkStyle|classDef|class|click|direction)[ \t]++(?![-=&])(?:[^;\n\"]++|\"[^\"\n]*+\")*+)*+"
)
_ID = r"(?:[\w/#!$?*+'\\]|(?<=\w)[&,](?=\w)|%(?!%)|\.(?!\.*+-)|:(?!::)|-(?![->.])|[^\x00-\x7f\s])++"
# Mermaid wants quotes round a label that holds brackets. People leave them out, so one level is let through.
_SQUARE = r"\[(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+\]"
_ROUND = r"\((?:[^()\n]++|\((?:[^()\n]++|\([^()\n]*+\))*+\))*+\)"
_SHAPE = (
    r"[\[({>]{1,3}+[/\\-]?[ \t]*+\"(?P<quoted>[^\"]*+)\"[ \t]*+[/\\-]?[\])}]{1,3}+"
    rf"|(?P<plain>{_SQUARE}|{_ROUND}|\{{\{{?[^{{}}\n]*+\}}\}}?|>[^\]\n]*+\]"
    r"|\[[^\[\]]*+\]|\(\(?[^()]*+\)\)?|\{\{?[^{}]*+\}\}?)"  # these may span lines
)
_NODE = regex(
    rf"[ \t]*+(?P<id>{_ID})(?:[ \t]*+(?:{_SHAPE}))?(?::::\w++(?:-\w++)*+)?"
    r"(?:@\{(?P<data>(?:[^{}\"]++|\"[^\"]*+\")*+)\})?"
)
_LINK = regex(
    r"\s*+(?:(?P<id>\w++)@)?(?P<tail>[<xo])?(?:(?P<line>-{2,}+[xo>]|-{3,}+|={2,}+[xo>]|={3,}+|-?\.++-[xo>]?|~{3,}+)"
    r"|(?:--|==|-\.)(?P<text>\s*+\"[^\"]*+\"\s*+|[^\n]{1,500}?)(?P<end>--+[-xo>]|==+[=xo>]|\.-[xo>]?))"
    r"(?:[ \t]*+\|(?P<label>\"[^\"]*+\"|[^|]{0,500}+)\|)?\s*+"
)
_AND = regex(r"[ \t]*+&")
_STATEMENT_END = regex(r"[ \t]*+(?:[;\n]|%%.*+|\Z)")
_SUBGRAPH = regex(r"subgraph\b([^\n;\"]*+(?:\"[^\"\n]*+\"[^\n;\"]*+)*+)")
_END = regex(r"end\b(?=[ \t]*+(?:[;\n]|%%|\Z))")


class Link(NamedTuple):
    source: str
    target: str
    tail: bool  # whether it has a mark at the source
    head: bool
    text: str
    line: int
    span: tuple[int, int]  # of its stroke in the text


@dataclass
class Subgraph:
    id: str
    title: str
    mentions: list[str] = field(default_factory=list)  # nodes, and the subgraphs within it


@dataclass
class Flowchart:
    lines: dict[str, int] = field(default_factory=dict)  # of each node's first mention
    labels: dict[str, str] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    link_ids: set[str] = field(default_factory=set)
    subgraphs: list[Subgraph] = field(default_factory=list)  # in the order that they end, so inner ones come first
    bad_lines: list[int] = field(default_factory=list)


def parse(text: str, file: str, first_line: int) -> Flowchart:
    """`text` starts with a `HEADER`."""
    chart = Flowchart()
    open_subgraphs: list[Subgraph] = []
    line, counted = first_line, 0
    position = _past(HEADER, text, 0)
    while (position := _past(_NOTHING, text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if opening := _SUBGRAPH.match(text, position):
            name, _, title = opening[1].partition("[")
            subgraph = Subgraph(plain_label(name), plain_label(title.rpartition("]")[0] or name))
            if open_subgraphs:
                open_subgraphs[-1].mentions.append(subgraph.id)
            open_subgraphs.append(subgraph)
            limits.NESTING.enforce(len(open_subgraphs), file, line)
            position = opening.end()
        elif open_subgraphs and (closing := _END.match(text, position)):
            chart.subgraphs.append(open_subgraphs.pop())
            position = closing.end()
        else:
            mentions = open_subgraphs[-1].mentions if open_subgraphs else []
            position = _statement(text, position, file, line, chart, mentions)
        limits.WORKERS.enforce(max(len(chart.lines), len(chart.bad_lines)), file, line)
    chart.subgraphs += reversed(open_subgraphs)
    return chart


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    return found.end() if (found := pattern.match(text, position)) else position


def _statement(text: str, position: int, file: str, line: int, chart: Flowchart, mentions: list[str]) -> int:
    """Reads `a & b --> c --> d` into the chart, and returns where it ends. A bad one adds only its line."""
    steps: list[list[re.Match[str]]] = [[]]
    links = []
    while node := _NODE.match(text, position):
        steps[-1].append(node)
        position = node.end()
        if joint := _AND.match(text, position):
            position = joint.end()
        elif link := _LINK.match(text, position):
            links.append(link)
            steps.append([])
            position = link.end()
        else:
            break
    if not node or node["id"] == "end" or not _STATEMENT_END.match(text, position):
        chart.bad_lines.append(line)
        return text.find("\n", position) + 1 or len(text)

    for node in (node for step in steps for node in step if node["id"] not in chart.link_ids):
        chart.lines.setdefault(node["id"], line)
        mentions.append(node["id"])
        if label := _label(node):
            chart.labels[node["id"]] = label
    for link, sources, targets in zip(links, steps, steps[1:], strict=False):
        stroke = link["line"] or link["end"]
        if link["id"]:
            chart.link_ids.add(link["id"])
        if not stroke.startswith("~"):  # an invisible link only steers the layout
            limits.DEPENDENCIES.enforce(len(chart.links) + len(sources) * len(targets), file, line)
            head = stroke[-1] in "xo>"
            tail = link["tail"] == "<" or link["tail"] == stroke[-1]  # Mermaid draws `x-->` as a plain arrow
            about = (tail, head, plain_label(link["label"] or link["text"] or ""), line)
            chart.links += [
                Link(source["id"], target["id"], *about, link.span()) for source in sources for target in targets
            ]
    return position


def _label(node: re.Match[str]) -> str:
    if data := re.search(r"\blabel:\s*+(\"[^\"]*+\"|[^,\n]*+)", node["data"] or ""):
        return plain_label(data[1])
    inside = (node["plain"] or "")[1:-1]
    for _ in range(2):  # the inner brackets of a shape such as ([…]), [/…/] or (((…)))
        if len(inside) > 1 and inside[0] + inside[-1] in ("()", "[]", "{}", "//", "\\\\", "/\\", "\\/", "--"):
            inside = inside[1:-1]
    return plain_label(node["quoted"] or inside)


def plain_label(label: str) -> str:
    """A label as it is drawn, on one line."""
    text = label.strip().strip('"')
    if text.startswith("`"):
        text = text.strip("`").replace("**", "")
    text = re.sub(r"</?(?:b|i|u|em|strong|small|code|sub|sup)>", "", re.sub(r"(?i)<br ?/?>|\\n", " ", text))
    text = re.sub(r"[&#]#?(\w{1,8});", lambda code: html.unescape(f"&{'#' * code[1].isdigit()}{code[1]};"), text)
    return text_of(" ".join(text.split())) or ""
