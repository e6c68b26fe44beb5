"""The repository that was named to `workgraph serve`, read in the background, once for all who watch it."""

import logging
import threading
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from workgraph import api
from workgraph.analysis import Analysis
from workgraph.errors import ReadError, WorkgraphError
from workgraph.model import Source
from workgraph.repository.branches import stamp
from workgraph.repository.files import Repository
from workgraph.suggesting.suggestions import Suggestions
from workgraph.ui.analyses import Subject, analysis_of
from workgraph.ui.state.background import start_unless_running
from workgraph.verification import Verification

_LEAST_REST_SECONDS = 1


class Reading(NamedTuple):
    """A plan's analysis with the repository as it was at one moment, and its work verified, or why it is not."""

    analysis: Analysis
    verification: Verification | None = None
    problem: str = ""

    @property
    def news(self) -> object:
        """Equal for readings that look the same, as when an agent only goes on writing the same files."""
        return self.analysis, self.verification and self.verification.survey, self.problem


@dataclass(eq=False)
class Board:
    """What is known of one version of the plan. It lives as long as some session holds it."""

    source: Source
    whole: bool
    analysis: Analysis  # as it was first seen
    reading: Reading | None = None
    read_in: Repository | None = None
    suggestions: Suggestions | None = None
    suggested_from: frozenset[str] | None = None  # the repository's files at the time
    suggesting: threading.Lock = field(default_factory=threading.Lock)
    wants_suggestions: bool = False


class Watch:
    """It works only when it is polled, so a server that nobody looks at runs no git."""

    def __init__(self, root: Path, base: str | None, branches: Mapping[str, str]) -> None:
        self._root, self._base, self._branches = root, base, branches
        self.repository: Repository | None = None  # a new one for each change; None while it cannot be read
        self._problem = ""
        self._stamp: int | None = None
        self._rest_until = 0.0
        self._boards: WeakValueDictionary[Hashable, Board] = WeakValueDictionary()
        self._lock = threading.Lock()
        self._reading, self._suggesting = threading.Lock(), threading.Lock()
        self._look()

    def board_of(self, source: Source, whole: bool, analysis: Analysis) -> Board:
        with self._lock:
            return self._boards.setdefault(Subject(source, whole).key, Board(source, whole, analysis))

    def _held_boards(self) -> list[Board]:
        with self._lock:
            return list(self._boards.values())

    def poll(self, board: Board) -> None:
        """Returns at once. What it finds shows in the boards later."""
        if board.reading is None or time.monotonic() > self._rest_until:
            start_unless_running(self.refresh, self._reading)
        if board.wants_suggestions and self.repository and board.suggested_from is not self.repository.files:
            start_unless_running(self._suggest_where_wanted, self._suggesting)

    def refresh(self) -> None:
        """Then rests for as long as it took, so that a large repository leaves the agents half of a processor."""
        began = time.monotonic()
        self._look()
        for board in self._held_boards():
            if not board.reading or board.reading.problem or board.read_in is not self.repository:
                board.reading, board.read_in = self._read(board), self.repository
        self._rest_until = time.monotonic() + max(_LEAST_REST_SECONDS, time.monotonic() - began)

    def _look(self) -> None:
        try:
            if not self.repository or stamp(self.repository.git) != self._stamp:
                self.repository, self._stamp = self._open()
        except Exception as error:
            self.repository, self._problem = None, f"{_reason(error)} The plan is checked without it."

    def _open(self) -> tuple[Repository, int]:
        repository = Repository(self._root)
        if repository.git.root != self._root:  # git has gone on to a repository further up
            raise ReadError("This is no longer a git repository.", str(self._root))
        now = stamp(repository.git)  # first, so that a change during the reading leads to another
        _ = repository.by_folder, repository.by_name  # here, or an edit would have to wait for git
        return repository, now

    def _read(self, board: Board) -> Reading:
        analysis = board.reading.analysis if board.reading else board.analysis
        try:
            analysis = analysis_of(board.source, board.whole, self.repository)
            if not self.repository:
                return Reading(analysis, problem=self._problem)
            return Reading(analysis, api.verify(analysis.plan, self._root, base=self._base, branches=self._branches))
        except Exception as error:
            return Reading(analysis, problem=_reason(error))

    def suggest(self, board: Board) -> Suggestions:
        """Waits for them. They are worked out again only when a file has come or gone, since that may take seconds."""
        with board.suggesting:
            repository = self.repository
            files = repository.files if repository else None
            if board.suggestions is None or board.suggested_from != files:
                try:
                    board.suggestions = api.suggest(board.analysis, repo=repository)
                except ReadError:  # the board tells of a repository that cannot be read
                    board.suggestions = api.suggest(board.analysis)
            board.suggested_from = files
            return board.suggestions

    def _suggest_where_wanted(self) -> None:
        for board in self._held_boards():
            if board.wants_suggestions:
                self.suggest(board)


def _reason(error: Exception) -> str:
    """Any failure must reach the page, or it would go on showing the last reading as the present one."""
    if isinstance(error, WorkgraphError):
        return str(error)
    logging.getLogger(__name__).error("The repository could not be read.", exc_info=error)
    return "The repository could not be read. The server's log has the cause."
