"""The verdict above the tabs. That of a large plan shows as soon as it is known, ahead of the estimate."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workgraph.checks.verdict import Verdict
from workgraph.ui import internals, served_repository
from workgraph.ui.markup import markup
from workgraph.ui.session import Session


class Banner:
    """Takes its place on the page when it is made. What the last run drew there stays until it is shown."""

    def __init__(self, session: Session) -> None:
        self._session, self._container = session, st.container()
        self._place: DeltaGenerator | None = None

    def show(self) -> None:
        self._draw(markup("parts.verdict", self._session.analysis, served_repository.alert(self._session)))

    def show_early(self, verdict: Verdict) -> None:
        """It comes in the midst of an edit, which would be lost if the run were abandoned here."""
        if not self._session.repositories:  # or the work there may overrule the plan's verdict
            internals.without_yielding(lambda: self._draw(markup("parts.early_verdict", verdict)))

    def clear(self) -> None:
        """For a plan that did not open after all."""
        if self._place:
            self._place.empty()

    def _draw(self, html: str) -> None:
        self._place = (self._place or self._container).html(html)
