"""Mermaid flowcharts. A node is a task, and an arrow leads to the task that waits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.fields import plain_key
from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import Notes, besides, finish, unique
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.tools.mermaid_syntax import HEADER, Flowchart, Link, parse
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_POINTS_BACK = regex(r"depends?(?:(?:up)?on)?|(?:is)?(?:dependenton|blockedby)|requires|needs|waits(?:for|on)")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        if HEADER.match(file.text):
            yield Candidate(file.name, (file.name,), partial(_read, file))


def _read(file: File) -> Plan:
    chart, notes = parse(file.text, file.name, file.first_line), Notes()
    for line in chart.bad_lines:
        cause = "This line is not a Mermaid node or link. Check its arrows, and put quotes around its labels."
        if not chart.lines:
            raise ReadError(cause, file.name, line)
        notes.lost(cause, Location(file.name, line))
    for id, line in chart.lines.items():
        if len(parts := re.split("[&,]", id)) > 1 and any(part in chart.lines for part in parts):
            wording = 'Mermaid takes {} for one node. To link several, write "A & B".'
            notes.not_read(wording, Location(file.name, line), quote(id), may_hide_edge=True)
    members, groups = _subgraphs(chart)
    arrows = [arrow for link in chart.links if (arrow := arrow_of(link, Location(file.name, link.line), notes))]

    written: dict[str, list[str]] = defaultdict(list)
    implied: dict[str, list[str]] = defaultdict(list)
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    for link in arrows:
        if link.head and link.source not in members and link.target not in members:
            written[link.target].append(link.source)
            lines[link.target].setdefault("dependsOn", link.line)
    ends = {name: _ends(nodes, written) for name, nodes in members.items()}
    edges = 0
    for link in arrows:
        if link.source in members or link.target in members:
            wording = "A link to or from a subgraph is read as a link with all of its nodes."
            notes.add(wording, Location(file.name, link.line))
        elif link.head:
            continue
        sources = ends[link.source][1] if link.source in ends else [link.source]
        targets = ends[link.target][0] if link.target in ends else [link.target]
        limits.DEPENDENCIES.enforce(edges := edges + len(sources) * len(targets), file.name, link.line)
        for target in targets:
            implied[target] += sources
            lines[target].setdefault("impliedDependsOn", link.line)

    tasks = [
        Task(
            id,
            chart.labels.get(id),
            depends_on=unique(written[id]),
            implied_depends_on=besides(implied[id], id, *written[id]),
            group=groups.get(id),
            location=Location(file.name, line),
            lines=lines[id],
        )
        for id, line in chart.lines.items()
        if id not in members
    ]
    return finish("mermaid", tasks, notes, [file], FrontMatter(file).text("title"))


def arrow_of(link: Link, location: Location, notes: Notes) -> Link | None:
    """The link turned to lead to the task that waits, or None if it gives no order."""
    pair = f"{quote(link.source)} and {quote(link.target)}"
    if link.head and link.tail:
        wording = "A link that points both ways gives no order, and is left out: {}."
        notes.not_read(wording, location, pair, link.source, link.target, may_hide_edge=True)
        return None
    if link.tail:
        link = link._replace(source=link.target, target=link.source, head=True)
    if _POINTS_BACK.fullmatch(plain_key(link.text)):
        notes.add(
            "An arrow labelled {} is read as it says: it starts at the task that waits.", location, quote(link.text)
        )
        return link._replace(source=link.target, target=link.source)
    if link.head:
        notes.add('An arrow "A --> B" is read as "B waits for A".', location)
    else:
        notes.add("A line with no arrowhead is read from left to right: {}.", location, pair)
    return link


def _subgraphs(chart: Flowchart) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The nodes of each subgraph at any depth, and each node's group: the first subgraph to end that mentions it."""
    names = {subgraph.id for subgraph in chart.subgraphs}
    members: dict[str, list[str]] = {}
    groups: dict[str, str] = {}
    for subgraph in chart.subgraphs:
        nodes = []
        for id in subgraph.mentions:
            if id not in groups and (id in members or id not in names):
                groups[id] = subgraph.title
                nodes += members.get(id, [id] if id in chart.lines else [])
        members.setdefault(subgraph.id, []).extend(nodes)
    # An empty subgraph that is linked to stands for a step of its own.
    return {name: nodes for name, nodes in members.items() if nodes}, {id: name for id, name in groups.items() if name}


def _ends(nodes: Sequence[str], written: Mapping[str, Sequence[str]]) -> tuple[Sequence[str], Sequence[str]]:
    """The first and the last nodes of a subgraph. Links with these order all the others."""
    inside = set(nodes)
    awaited = {id for node in nodes for id in written.get(node, ())}
    first = [node for node in nodes if inside.isdisjoint(written.get(node, ()))]
    return first or nodes, [node for node in nodes if node not in awaited] or nodes
