"""Schedules against OR-Tools CP-SAT, on seeded plans of 15-120 tasks with shared files.

Both sides are timed in CPU seconds on one core, for one number of agents, from the plan to the schedule and its bound.
"""

import random
from statistics import mean
from time import process_time
from typing import NamedTuple

from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.model import Duration, Plan, Task
from workgraph.relations import relate

SIZES = (15, 30, 50, 80, 120)
AGENTS = (2, 3, 5, 8)
SOLVER_SECONDS = 2


class Result(NamedTuple):
    finish: float
    bound: float
    seconds: float


def plan_of(seed: int) -> Plan:
    """Each task waits for a few recent ones, and some write files from a small common pool."""
    rng = random.Random(seed)
    size = SIZES[seed % len(SIZES)]
    reach, edges, sharing = rng.choice([6, 15, size]), rng.choice([1, 2, 3]), rng.choice([0.15, 0.3, 0.5])
    common = [f"src/common{number}.py" for number in range(max(2, size // rng.choice([5, 10, 20])))]
    round_figures = rng.random() < 0.5
    tasks = []
    for number in range(size):
        recent = range(max(0, number - reach), number)
        befores = rng.sample(recent, min(len(recent), rng.randint(0, edges)))
        writes = [f"src/own{number}.py", *rng.sample(common, rng.choice([1, 1, 2]) * (rng.random() < sharing))]
        amount = rng.choice([5, 10, 15, 20, 30, 45, 60, 90, 120]) if round_figures else rng.randint(3, 60)
        tasks.append(_task(number, befores, writes, amount))
    rng.shuffle(tasks)
    return Plan(tuple(tasks))


def tight_plan_of(seed: int) -> Plan:
    """Layered or random, with 1 to 3 dependencies each and uneven durations, so that few agents can idle."""
    rng = random.Random(f"tight {seed}")
    size, layered = SIZES[seed % len(SIZES)], seed // len(SIZES) % 2
    width, reach, sharing = rng.randint(3, 10), rng.choice([10, 20, size]), rng.uniform(0.1, 0.3)
    common = [f"src/common{number}.py" for number in range(rng.randint(2, 4))]
    tasks = []
    for number in range(size):
        layer = number // width * width
        earlier = range(max(0, layer - width), layer) if layered else range(max(0, number - reach), number)
        befores = rng.sample(earlier, min(len(earlier), rng.randint(1, 3)))
        writes = [f"src/own{number}.py", *rng.sample(common, rng.random() < sharing)]
        tasks.append(_task(number, befores, writes, rng.randint(5, 120)))
    rng.shuffle(tasks)
    return Plan(tuple(tasks))


def _task(number: int, befores: list[int], writes: list[str], minutes: int) -> Task:
    duration = Duration(minutes, True, f"{minutes}m")
    return Task(str(number), depends_on=tuple(map(str, befores)), write_set=tuple(writes), duration=duration)


def ours(plan: Plan, agents: int) -> Result:
    began = process_time()
    scheduler = Scheduler(relate(plan))
    finish, bound = scheduler.run(agents).finish, scheduler.bound(agents)
    return Result(scheduler.timing.time(finish), scheduler.timing.time(bound), process_time() - began)


def cp_sat(plan: Plan, agents: int) -> Result:
    from ortools.sat.python import cp_model

    began = process_time()
    model = cp_model.CpModel()
    minutes = {task.id: int(task.duration.amount) for task in plan.tasks if task.duration}
    horizon = sum(minutes.values())
    finish = model.new_int_var(-(-horizon // agents), horizon, "finish")
    starts = {id: model.new_int_var(0, horizon, id) for id in minutes}
    turns = {id: model.new_fixed_size_interval_var(starts[id], minutes[id], id) for id in minutes}
    writers: dict[str, list[str]] = {}
    for task in plan.tasks:
        model.add(finish >= starts[task.id] + minutes[task.id])
        for before in task.depends_on:
            model.add(starts[task.id] >= starts[before] + minutes[before])
        for path in task.write_set or ():
            writers.setdefault(path, []).append(task.id)
    for ids in writers.values():
        model.add_no_overlap(turns[id] for id in ids)
    model.add_cumulative(turns.values(), [1] * len(turns), agents)
    model.minimize(finish)
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = SOLVER_SECONDS
    solver.parameters.num_workers = 1
    found = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return Result(solver.objective_value if found else horizon, solver.best_objective_bound, process_time() - began)


def rows(pairs: list[tuple[Result, Result]]) -> list[tuple[str, str]]:
    if any(own.bound > other.finish or other.bound > own.finish for own, other in pairs):
        raise AssertionError("One side's bound lies above the other's schedule.")
    gaps = [own.finish / other.finish - 1 for own, other in pairs]
    to_best = [max(gap, 0) for gap in gaps]
    seconds = [mean(result.seconds for result in side) for side in zip(*pairs, strict=True)]
    proven = [mean(result.finish == result.bound for result in side) for side in zip(*pairs, strict=True)]
    return [
        ("Schedules compared", f"{len(pairs)}"),
        ("Shorter than CP-SAT's, and longer", f"{sum(gap < 0 for gap in gaps)} and {sum(gap > 0 for gap in gaps)}"),
        ("Gap to the better of the two: mean, worst", f"{mean(to_best):.3%}, {max(to_best):.1%}"),
        ("Proven optimal: by our bound, by CP-SAT", f"{proven[0]:.0%}, {proven[1]:.0%}"),
        ("Time for each: ours, CP-SAT's", f"{seconds[0] * 1000:.1f} ms, {seconds[1] * 1000:.0f} ms"),
        ("Faster than CP-SAT", f"{seconds[1] / seconds[0]:.0f}×"),
    ]


def run(quick: bool) -> list[tuple[str, str]]:
    table = []
    for name, make in (("Loose plans", plan_of), ("Tight plans", tight_plan_of)):
        plans = map(make, range(5 if quick else 60))
        pairs = [(ours(plan, agents), cp_sat(plan, agents)) for plan in plans for agents in AGENTS]
        table += [(f"{name}. {measure}", figure) for measure, figure in rows(pairs)]
    return table
