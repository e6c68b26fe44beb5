"""A schedule in the form that is shown: who does what when."""

from collections.abc import Sequence
from heapq import heappop, heappush

from workgraph.estimate.figures import Point, Schedule, Slot
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.estimate.scheduling.dispatch import Dispatcher
from workgraph.estimate.scheduling.jobs import NO_TASK, Jobs, Run, longest_chains
from workgraph.graph import Graph


def schedule_on(scheduler: Scheduler, curve: Sequence[Point], agents: int) -> Schedule:
    run, time = scheduler.run_on(curve, agents), scheduler.timing.time
    later = next((point for point in curve if point.agents >= agents), curve[-1])
    bound = max(time(scheduler.bound(agents)), later.lower_bound)
    return Schedule(agents, time(run.finish), bound, time(_wave_finish(scheduler, agents)), slots_of(scheduler, run))


def slots_of(scheduler: Scheduler, run: Run, role_ids: Sequence[str] = ("",)) -> list[Slot]:
    """In order of their starts. Each goes to the first free instance of its role."""
    jobs, tasks = scheduler.jobs, scheduler.relations.tasks
    starts = run.starts(jobs)
    start_times, end_times = scheduler.timing.times(starts), scheduler.timing.times(run.ends)
    roles = run.roles or [0] * len(starts)
    # By role, a heap of its free instances, and one of the busy ones by their ends.
    heaps: dict[int, tuple[list[int], list[tuple[int, int]]]] = {role: ([], []) for role in set(roles)}
    slots = []
    for job in sorted(range(len(starts)), key=starts.__getitem__):
        node, role, instance = jobs.nodes[job], roles[job], 1
        if jobs.durations[job]:
            free, busy = heaps[role]
            while busy and busy[0][0] <= starts[job]:
                heappush(free, heappop(busy)[1])
            instance = heappop(free) if free else len(busy) + 1
            heappush(busy, (run.ends[job], instance))
        elif node == NO_TASK or tasks[node].is_milestone:
            continue
        slots.append(Slot(tasks[node].id, role_ids[role], instance, start_times[job], end_times[job]))
    return slots


def _wave_finish(scheduler: Scheduler, agents: int) -> int:
    """A task's wave is its depth in the graph. Within a wave, the longest tasks start first."""
    jobs, graph = scheduler.jobs, scheduler.relations.graph
    if agents == 1:
        return scheduler.work
    waves = longest_chains(graph.order, graph.successors, [tick and 1 for tick in scheduler.timing.ticks])
    size, closings = len(jobs.durations), max(waves, default=0) + 1
    # A barrier job for each wave waits for all of it, and all of the next wave waits for it.
    predecessors: list[list[int]] = [[] for _ in range(size + closings)]
    successors: list[list[int]] = [[] for _ in range(size + closings)]
    taking_turns = scheduler.relations.worker_locks
    for job, node in enumerate(jobs.nodes):
        if jobs.durations[job]:
            closing = size + waves[node]
            successors[job].append(closing)
            predecessors[closing].append(job)
            if waves[node] or (job != node and node in taking_turns):
                before = jobs.graph.predecessors[job][0] if job != node and node in taking_turns else closing - 1
                successors[before].append(job)
                predecessors[job].append(before)
    nothing = [0] * closings
    durations, nodes = [*jobs.durations, *nothing], [*jobs.nodes, *[NO_TASK] * closings]
    in_waves = Jobs(Graph(predecessors, successors, (), ()), durations, nodes, (), (), [*jobs.rivals, *nothing])
    return Dispatcher(in_waves, durations).run(agents).finish
