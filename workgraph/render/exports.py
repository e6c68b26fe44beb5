"""The forms in which a plan can be saved or drawn, for the command and the page alike."""

import sys

from workgraph.analysis import Analysis
from workgraph.formats.native import writing
from workgraph.render.dot import to_dot
from workgraph.render.mermaid import to_mermaid
from workgraph.render.picture import Picture, draw
from workgraph.render.views import View, opening_view

PLAN_WRITERS = {"yaml": writing.to_yaml, "json": writing.to_json, "csv": writing.to_csv}
GRAPH_WRITERS = {"dot": to_dot, "mermaid": to_mermaid}


def whole_picture(analysis: Analysis) -> Picture:
    """For DOT and Mermaid, which are only written out."""
    return draw(analysis, View(most=sys.maxsize))


def bounded_picture(analysis: Analysis) -> Picture:
    """For SVG and HTML, which have to be laid out."""
    return draw(analysis, opening_view(analysis))
