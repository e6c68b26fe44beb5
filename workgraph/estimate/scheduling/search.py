"""The shortest schedule that a fixed number of passes can find."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import add

from workgraph.estimate.scheduling.dispatch import Dispatcher
from workgraph.estimate.scheduling.gate import Staff
from workgraph.estimate.scheduling.jobs import Jobs, Run, longest_chains
from workgraph.lazy import cached_property

_EFFORT = 400_000  # passes × jobs², so that a large plan gets a single pass
_MOST_PASSES = 300
_WIDE_GAP = 0.03  # a schedule this far from its goal gets every pass; one that is all but there, a fifth of them
_SHAKE = 6  # the most that a job is moved, in mean durations

Attempt = tuple[bool, Run]  # whether time runs backwards in it, and the schedule


class Search:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._graphs = (jobs.graph, jobs.mirrored().graph)

    def best(
        self, agents: int, goal: int, *, staff: Staff | None = None, guide: Run | None = None, effort: float = 1
    ) -> Run:
        """Stops on reaching `goal`. `guide` is a good schedule for more agents, whose order is worth a try."""
        best = self.dispatcher.run(agents, staff)
        attempts = self._attempts(best, agents, staff, guide)
        passes = effort * min(_MOST_PASSES, _EFFORT / (len(self._jobs.durations) + 1) ** 2)
        for done in count(2):
            if best.finish <= goal or done > passes * min(1, 0.2 + (best.finish / goal - 1) / _WIDE_GAP):
                break
            backwards, run = next(attempts)
            if run.finish < best.finish:
                best = run._replace(ends=[run.finish - start for start in run.starts(self._jobs)]) if backwards else run
        return best

    def _attempts(self, first: Run, agents: int, staff: Staff | None, guide: Run | None) -> Iterator[Attempt]:
        """Forward-backward improvement from one order after another: the guide's, then shaken and fresh ones.

        A pass that starts with what the last, going the other way, ended with closes gaps and opens none.
        """
        from random import Random  # neither is needed by a large plan, or one whose first schedule is optimal

        from workgraph.estimate.scheduling.insertion import Inserter

        random = Random(0).random
        inserter = Inserter(self._jobs, agents, staff)

        def place(backwards: bool, urgency: Sequence[float]) -> Attempt:
            graph = self._graphs[backwards]
            return backwards, inserter.run(sorted(graph.order, key=urgency.__getitem__, reverse=True), graph.successors)

        best = latest = (False, first)
        for turn in count():
            if turn == 0 and guide:
                yield (latest := place(True, guide.ends))
            elif turn > bool(guide):
                yield (latest := place(*(self._shaken(best, random) if turn % 4 else self._fresh(random))))
            else:
                latest = (False, first)
            while True:
                backwards, last = latest
                yield (latest := place(not backwards, last.ends))
                if latest[1].finish >= last.finish:
                    break
            if latest[1].finish <= best[1].finish:  # taking an equal one lets the search drift
                best = latest

    def _shaken(self, attempt: Attempt, random: Callable[[], float]) -> tuple[bool, list[float]]:
        backwards, durations = not attempt[0], self._jobs.durations
        graph, reach = self._graphs[backwards], _SHAKE * random() * sum(durations) / len(durations)
        urgency = [end + reach * random() for end in attempt[1].ends]
        for job in reversed(graph.order):
            for after in graph.successors[job]:
                if urgency[job] < urgency[after]:
                    urgency[job] = urgency[after]
        return backwards, urgency

    def _fresh(self, random: Callable[[], float]) -> tuple[bool, list[float]]:
        """By the longest chain, if the durations were otherwise."""
        backwards = random() < 0.5
        graph, durations = self._graphs[backwards], [int(each * 100 * random()) for each in self._jobs.durations]
        return backwards, list(
            map(add, durations, longest_chains(reversed(graph.order), graph.predecessors, durations))
        )

    @cached_property
    def dispatcher(self) -> Dispatcher:
        """Urgency is the time that must pass once a job starts: its longest chain, and any waiting for files on it."""
        jobs = self._jobs
        if not any(jobs.rivals):
            return Dispatcher(jobs, list(map(add, jobs.durations, jobs.tails)))
        size = len(jobs.durations)
        # Of equals the later job goes first here, so that they end up in the file's order.
        urgency = [end * size + job for job, end in enumerate(map(add, jobs.durations, jobs.heads))]
        return Dispatcher(jobs, Dispatcher(jobs.mirrored(), urgency).run(size).ends)
