"""The repository that was named to `workgraph serve`, as one session sees it. Only the served plan is held to it."""

import json
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workgraph import api
from workgraph.analysis import Analysis
from workgraph.render import board
from workgraph.render.board import Alert
from workgraph.suggesting.suggestions import Suggestions
from workgraph.ui import served_plan
from workgraph.ui.analyses import per_analysis
from workgraph.ui.session import Session
from workgraph.ui.state.watching import Board, Reading, Watch
from workgraph.verification import Verification

_opening = threading.Lock()
_from_the_plan: Callable[[Analysis], Suggestions] = per_analysis(api.suggest)


@dataclass
class Following:
    """After an edit, what was found for the version before stays on screen until the new board has its own."""

    board: Board | None = None
    reading: Reading | None = None
    is_current: bool = False  # the reading is of the plan as it is now
    suggestions: Suggestions | None = None
    news: object = None  # all that the last run could show

    @property
    def verification(self) -> Verification | None:
        return self.reading.verification if self.reading else None


def _watch() -> Watch | None:
    named = os.environ.get("WORKGRAPH_REPOSITORY")
    with _opening:
        return _watch_of(named) if named else None


@cache
def _watch_of(named: str) -> Watch:
    root, base, branches = json.loads(named)
    return Watch(Path(root), base, branches)


def offer(session: Session) -> None:
    """Before anything is opened or edited in this run."""
    watch = _watch()
    repository = watch and watch.repository
    session.repositories = {served_plan.name(): repository} if repository else {}


def following(session: Session) -> Following:
    """Its board is None unless the served plan is open, and has a repository."""
    return session.state(Following)


def follow(session: Session) -> None:
    """Takes the latest reading for this run, once the draft is settled."""
    watch, seen = _watch(), following(session)
    if not (watch and session.draft and session.analysis and served_plan.served_upload(session)):
        seen.board = seen.reading = seen.suggestions = seen.news = None
        return
    if seen.board and seen.board.source.choice != session.draft.source.choice:
        seen.reading = seen.suggestions = None
    seen.board = watch.board_of(session.draft.source, session.whole, session.analysis)
    watch.poll(seen.board)
    seen.news = _news(seen.board)  # first, so that what arrives meanwhile is news at the next poll
    reading = seen.board.reading
    seen.is_current = reading is not None
    if reading:
        seen.reading, session.analysis = reading, reading.analysis
    seen.suggestions = seen.board.suggestions or seen.suggestions


def has_news(session: Session) -> bool:
    watch, seen = _watch(), following(session)
    if not (watch and seen.board):
        return False
    watch.poll(seen.board)
    return _news(seen.board) != seen.news


def _news(board: Board) -> object:
    return board.reading and board.reading.news, board.suggestions


def alert(session: Session) -> Alert | None:
    seen = following(session)
    if seen.reading and seen.reading.problem:
        return Alert("warning", "not verified", "The work could not be verified: see Progress.")
    found = board.alert(seen.verification) if seen.verification else None
    if seen.board and not seen.is_current and (not seen.reading or (found and found.tone == "pass")):
        return Alert("unknown", "being verified")
    return found


def suggestions(session: Session, wait: bool = False) -> Suggestions | None:
    """Unless it is to `wait`, None while the repository's first are being worked out."""
    assert session.analysis
    watch, seen = _watch(), following(session)
    if not (watch and watch.repository and seen.board):
        return _from_the_plan(session.analysis)
    if wait:
        return watch.suggest(seen.board)
    seen.board.wants_suggestions = True
    watch.poll(seen.board)
    return seen.suggestions
