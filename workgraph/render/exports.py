"""The forms in which a plan can be saved or drawn, for the command and the page alike."""

from workgraph.analysis import Analysis
from workgraph.formats.native import writing
from workgraph.render.dot import to_dot
from workgraph.render.layout import Frame
from workgraph.render.mermaid import to_mermaid
from workgraph.render.picture import Picture, draw
from workgraph.render.views import MOST_UNFOLDED, View, tasks_in

PLAN_WRITERS = {"yaml": writing.to_yaml, "json": writing.to_json, "csv": writing.to_csv}
GRAPH_WRITERS = {"dot": to_dot, "mermaid": to_mermaid}

_POSTER = Frame(2400, 1600)
_REPORT = Frame(1200, 820)


def whole_picture(analysis: Analysis) -> Picture:
    """For DOT and Mermaid, which are only written out."""
    return draw(analysis, View("every"))


def bounded_picture(analysis: Analysis) -> Picture:
    """For SVG, which has to be laid out: every task, or a large plan folded."""
    few = len(tasks_in(analysis, View("every"))) <= MOST_UNFOLDED
    return draw(analysis, View("every" if few else "whole"), _POSTER)._replace(captioned=True)


def report_picture(analysis: Analysis) -> Picture:
    """For the HTML report, in which the whole plan can be read at once."""
    return draw(analysis, View(), _REPORT)
