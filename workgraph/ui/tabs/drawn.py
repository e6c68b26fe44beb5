"""The downloads that need a layout. The browser does it, unseen, so the server needs no Graphviz."""

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.render import exports
from workgraph.render.dot import to_dot
from workgraph.render.html import to_html
from workgraph.ui.markup import component

_GRAPH_GOES_HERE = "<svg/>"


def offer_drawn(analysis: Analysis, stem: str) -> None:
    overview = exports.report_picture(analysis)
    report = to_html(analysis, overview, _GRAPH_GOES_HERE)
    with st.container(key="wg-drawn"):
        component("drawn")(data={"report": report.split(_GRAPH_GOES_HERE), "stem": stem})
        st.graphviz_chart(to_dot(overview))
        st.graphviz_chart(to_dot(exports.bounded_picture(analysis)))
