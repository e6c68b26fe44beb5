"""New nodes and arrows go at the end of a flowchart. An arrow is dropped by ending its statement there."""

import re
from collections.abc import Mapping

from workgraph.editing.writers import Revision, entries, spliced
from workgraph.formats.shared.common import Notes
from workgraph.formats.tools.mermaid import arrow_of
from workgraph.formats.tools.mermaid_syntax import Flowchart, Link, parse
from workgraph.grouping import grouped
from workgraph.model import Location


def write(revision: Revision) -> Mapping[str, str]:
    name = revision.plan.location.file
    text = revision.texts[name] + "\n"  # so that the last line is like any other
    chart = parse(text, name, 1)
    indent = re.findall(r"^([ \t]*+)\S", text, re.MULTILINE)[-1]
    dropped = {(id, change.old.id) for change in revision.changed for id in entries.dropped_edges(change)}
    drawn = filter(None, (arrow_of(link, Location(), Notes()) for link in chart.links))
    strokes = grouped((arrow.span, arrow) for arrow in drawn)  # `a & b --> c` is one stroke with two arrows

    splices = []
    statements: list[str] = []
    for arrows in strokes.values():
        kept = [arrow for arrow in arrows if (arrow.source, arrow.target) not in dropped]
        if len(kept) < len(arrows):
            splices.append(_without(arrows[0], text, chart))
            statements += (f"{arrow.source} --> {arrow.target}" for arrow in kept)
    statements += (f'{task.id}["{_escaped(task.title)}"]' if task.title else task.id for task in revision.added)
    for change in (*revision.changed, *map(entries.as_change, revision.added)):
        statements += (f"{id} --> {change.old.id}" for id in entries.added_edges(change))
    end = len(text.rstrip())
    return {name: spliced(text, [*splices, (end, end, "".join(f"\n{indent}{each}" for each in statements))])[:-1]}


def _without(arrow: Link, text: str, chart: Flowchart) -> tuple[int, int, str]:
    """The nodes stay, since they may have their labels or their groups here. A line with nothing else goes whole."""
    start, end = arrow.span
    line_start, line_end = text.rfind("\n", 0, start), text.index("\n", end)
    before, after = text[line_start + 1 : start], text[end:line_end]
    ends = {arrow.source, arrow.target}
    is_bare = {before.strip(), after.strip(" ;")} == ends and not chart.subgraphs
    if is_bare and all(chart.lines[id] < arrow.line for id in ends):
        return line_start, line_end, ""
    return start, end, "\n" + before[: len(before) - len(before.lstrip())]


def _escaped(label: str) -> str:
    return re.sub(r'["#&<>`\\]', lambda found: f"#{ord(found[0])};", label)
