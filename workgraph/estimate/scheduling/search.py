"""The shortest schedule that a fixed number of passes can find."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from operator import add

from workgraph.estimate.scheduling.dispatch import Dispatcher
from workgraph.estimate.scheduling.gate import RoleMasks
from workgraph.estimate.scheduling.jobs import Jobs, Run, longest_chains
from workgraph.lazy import cached_property

_EFFORT = 400_000  # passes × jobs², so that a large plan gets a single pass
_MOST_PASSES = 300
_WIDE_GAP = 0.03  # a schedule this far from its goal gets every pass
_FIRST_SHARE = 0.25  # of the passes, which every schedule gets until it meets its goal
_MOST_FOR_EXACT = 150  # jobs
_NEAR = 2  # ticks; so close to its goal, a schedule is worth a second try at a proof
_SHAKE = 6  # the most that a job is moved, in mean durations

Attempt = tuple[bool, Run]  # whether time runs backwards in it, and the schedule


class Search:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._graphs = (jobs.graph, jobs.mirrored().graph)

    def best(
        self, agents: int, goal: int, *, team: RoleMasks | None = None, guide: Run | None = None, effort: float = 1
    ) -> Run:
        """Stops on reaching `goal`. `guide` is a good schedule for more agents, whose order is worth a try."""
        best, size = self.dispatcher.run(agents, team), len(self._jobs.durations)
        attempts = self._attempts(best, agents, team, guide)
        passes = max(0, effort * min(_MOST_PASSES, _EFFORT / (size + 1) ** 2) - 1)
        exact = not team and size <= _MOST_FOR_EXACT

        def improved(best: Run, passes: float) -> Run:
            for backwards, run in islice(attempts, int(passes) if best.finish > goal else 0):
                if run.finish <= best.finish:  # an equal one gives branch and bound a new place to begin
                    best = run.mirrored(self._jobs) if backwards else run
                if best.finish <= goal:
                    break
            return best

        def solved(best: Run) -> Run:
            if not exact or best.finish <= goal:
                return best
            from workgraph.estimate.scheduling.exact import improve  # most schedules meet their bound before this

            return improve(self._jobs, agents, best, goal)

        best = solved(improved(best, _FIRST_SHARE * passes))
        if best.optimal or best.finish <= goal:
            return best
        if exact and best.finish <= goal + _NEAR:
            return solved(improved(best, passes))
        return improved(best, passes * min(1 - _FIRST_SHARE, (best.finish / goal - 1) / _WIDE_GAP))

    def _attempts(self, first: Run, agents: int, team: RoleMasks | None, guide: Run | None) -> Iterator[Attempt]:
        """Forward-backward improvement, with restarts.

        Each pass reverses time, and takes the jobs that ended last in the previous pass first. That packs them against
        the other end of the schedule, which closes gaps. When it stops gaining, the search restarts from a new order.
        """
        from random import Random  # only small plans whose first schedule may not be optimal need these

        from workgraph.estimate.scheduling.insertion import Inserter

        random = Random(0).random
        inserter = Inserter(self._jobs, agents, team)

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
            if latest[1].finish <= best[1].finish:  # an equal one is taken too, to vary what is shaken
                best = latest

    def _shaken(self, attempt: Attempt, random: Callable[[], float]) -> tuple[bool, list[float]]:
        """The attempt's order with noise added, and then mended so that no job precedes one that it waits for."""
        backwards, durations = not attempt[0], self._jobs.durations
        graph, reach = self._graphs[backwards], _SHAKE * random() * sum(durations) / len(durations)
        urgency = [end + reach * random() for end in attempt[1].ends]
        for job in reversed(graph.order):
            for after in graph.successors[job]:
                if urgency[job] < urgency[after]:
                    urgency[job] = urgency[after]
        return backwards, urgency

    def _fresh(self, random: Callable[[], float]) -> tuple[bool, list[float]]:
        """An order by the longest chain ahead, under random durations."""
        backwards = random() < 0.5
        graph, durations = self._graphs[backwards], [int(each * 100 * random()) for each in self._jobs.durations]
        tails = longest_chains(reversed(graph.order), graph.predecessors, durations)
        return backwards, list(map(add, durations, tails))

    @cached_property
    def dispatcher(self) -> Dispatcher:
        """Urgency is the time that must pass once a job starts: its longest chain, and any waiting for files on it."""
        jobs = self._jobs
        if not any(jobs.rivals):
            return Dispatcher(jobs, list(map(add, jobs.durations, jobs.tails)))
        size = len(jobs.durations)
        # A backward pass measures that time. Its ties go to the later job, so that the forward pass keeps file order.
        urgency = [end * size + job for job, end in enumerate(map(add, jobs.durations, jobs.heads))]
        return Dispatcher(jobs, Dispatcher(jobs.mirrored(), urgency).run(size).ends)
