"""The shortest schedule that a fixed number of passes can find."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from operator import add

from workgraph.estimate.dispatch import Dispatcher, Queue, queue_by
from workgraph.estimate.gate import Staff
from workgraph.estimate.jobs import Jobs, Run

_EFFORT = 600_000  # divided by the square of a plan's size, so that a large plan gets a single pass
_MOST_PASSES = 150


class Search:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.passes = max(1, min(_MOST_PASSES, _EFFORT // (len(jobs.durations) + 1) ** 2))

    def best(self, agents: int, bound: int, staff: Staff | None = None) -> Run:
        """Stops early on meeting `bound`."""
        best = self._forward.run(self._first_queue, agents, staff)
        if best.finish > bound:
            for run in islice(self._attempts(best, agents, staff), self.passes - 1):
                if run.finish < best.finish:
                    best = run
                    if best.finish <= bound:
                        break
        return best

    def _attempts(self, run: Run, agents: int, staff: Staff | None) -> Iterator[Run]:
        """Forward-backward improvement: each pass starts with what the last, going the other way, ended with."""
        restarts = self._restarts()
        backwards = False
        while True:
            while True:
                backwards = not backwards
                last, run = run, self._pass(backwards, run.ends, agents, staff)
                yield self._upright(run) if backwards else run
                if run.finish >= last.finish:
                    break
            backwards, urgency = next(restarts)
            run = self._pass(backwards, urgency, agents, staff)
            yield self._upright(run) if backwards else run

    def _restarts(self) -> Iterator[tuple[bool, Sequence[float]]]:
        from random import Random

        random = Random(0).random
        chains = [list(map(add, self.jobs.durations, side)) for side in (self.jobs.tails, self.jobs.heads)]
        yield True, chains[True]
        while True:
            for backwards in (False, True):
                top = max(chains[backwards])
                yield backwards, [chain / top + 0.2 * random() for chain in chains[backwards]]

    def _pass(self, backwards: bool, urgency: Sequence[float], agents: int, staff: Staff | None) -> Run:
        return (self._backward if backwards else self._forward).run(queue_by(urgency), agents, staff)

    def _upright(self, run: Run) -> Run:
        return run._replace(ends=[run.finish - start for start in run.starts(self.jobs)])

    @cached_property
    def _forward(self) -> Dispatcher:
        return Dispatcher(self.jobs)

    @cached_property
    def _backward(self) -> Dispatcher:
        return Dispatcher(self.jobs.mirrored())

    @cached_property
    def _first_queue(self) -> Queue:
        """By the time that must still pass once a job starts: its longest chain, with any waiting for files on it."""
        jobs = self.jobs
        if not any(jobs.rivals):
            return queue_by(list(map(add, jobs.durations, jobs.tails)))
        return queue_by(self._pass(True, list(map(add, jobs.durations, jobs.heads)), len(jobs.durations), None).ends)
