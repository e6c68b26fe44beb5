"""Small seeded plans, and oracles that know nothing of how the estimate is made."""

import random
from collections import Counter
from itertools import combinations, product

import networkx as nx

from workgraph.model import Agent, Duration, Plan, Task
from workgraph.rules import RULES
from workgraph.rules.rule import Context

KINDS = ("code", "test", "docs")
FILES = ("src/a.py", "src/b.py", "src/", "docs/a.md", "docs/b.md", "out/{i}.json")


def minutes(amount):
    return Duration(amount, True, f"{amount}m")


def task(id, duration=None, after="", writes=(), **fields):
    duration = None if duration is None else minutes(duration)
    return Task(id, depends_on=tuple(after.split()), write_set=writes, duration=duration, **fields)


def random_plan(seed, most=6, team=False, fan_outs=(1, 1, 1, 1, 2, 3)):
    rng = random.Random(seed)
    ids = [f"t{number}" for number in range(rng.randint(1, most))]
    names = ["a", "b", "c"][: rng.randint(2, 3)] if team else []
    density, writing = rng.choice([0.3, 1, 2.5]) / len(ids), rng.choice([0, 1, 2])

    def some(items):
        return tuple(item for item in items if rng.random() < 0.6) if rng.random() < 0.5 else None

    tasks = [
        task(
            id,
            rng.choice([0, 1, 2, 2, 3, 5, 7, 11]),
            " ".join(before for before in ids[:position] if rng.random() < density),
            tuple(rng.sample(FILES, rng.randint(0, writing))),
            resources=("db",) * (writing > 0 and rng.random() < 0.15),
            fan_out=rng.choice(fan_outs),
            kind=rng.choice(KINDS),
            agent=rng.choice(names) if team and rng.random() < 0.2 else None,
        )
        for position, id in enumerate(ids)
    ]
    rng.shuffle(tasks)
    prefixes = (None, None, None, ("src", "out"), ("docs", "out"))
    agents = [Agent(name, rng.choice([1, 1, 2]), some(KINDS), rng.choice(prefixes), some(names)) for name in names]
    return Plan(tuple(tasks), tuple(agents))


def digraph(plan):
    graph = nx.DiGraph((before, each.id) for each in plan.tasks for before in each.depends_on)
    graph.add_nodes_from(each.id for each in plan.tasks)
    return graph


def clash(one, other):
    """Whether two workers may not run together."""
    paths = product(one.write_set, other.write_set)
    meet = any((a.startswith(b) or b.startswith(a)) and not (one is other and "{" in a) for a, b in paths)
    return meet or bool(set(one.resources) & set(other.resources))


def assert_feasible(plan, slots, finish):
    by_id = {each.id: each for each in plan.tasks}
    assert Counter(slot.task for slot in slots) == {t.id: t.fan_out for t in plan.tasks if not t.is_milestone}
    assert max((slot.end for slot in slots), default=0) == finish
    assert all(slot.start >= 0 and slot.end - slot.start == by_id[slot.task].duration.amount for slot in slots)
    graph = digraph(plan)
    ancestors = {id: nx.ancestors(graph, id) for id in by_id}
    for one, other in combinations(slots, 2):
        assert one.task not in ancestors[other.task] or one.end <= other.start
        assert other.task not in ancestors[one.task] or other.end <= one.start
        if min(one.end, other.end) > max(one.start, other.start):
            assert one.agent != other.agent
            assert not clash(by_id[one.task], by_id[other.task])


def optimum(plan, capacity, pool_of=lambda task: None):
    """The shortest schedule: every order of starts is tried, each worker starting as early as that order allows."""
    graph = digraph(plan)
    ancestors = {id: nx.ancestors(graph, id) for id in graph}
    workers = [each for each in plan.tasks if each.duration.amount for _ in range(each.fan_out)]
    best = sum(each.duration.amount for each in workers)
    states = [(workers, [], 0)]
    while states:
        left, placed, now = states.pop()
        if not left:
            best = min(best, max((end for _, end in placed), default=0))
        for at, each in enumerate(left):
            if (at and left[at - 1] is each) or any(other.id in ancestors[each.id] for other in left):
                continue
            waits = [end for other, end in placed if other.id in ancestors[each.id] or clash(each, other)]
            busy = sorted((end for other, end in placed if pool_of(other) == pool_of(each)), reverse=True)
            start = max([now, *waits, *busy[capacity(pool_of(each)) - 1 :]])
            if start + each.duration.amount < best:
                states.append((left[:at] + left[at + 1 :], [*placed, (each, start + each.duration.amount)], start))
    return best


def keeps_contracts(plan, agent_of):
    agents = {agent.id: agent for agent in plan.agents}
    graph = digraph(plan)
    for each in plan.tasks:
        if each.is_milestone:
            graph.add_edges_from(list(product(graph.pred[each.id], graph.succ[each.id])))
            graph.remove_node(each.id)
            continue
        agent = agents[agent_of[each.id]]
        if each.agent not in (None, agent.id) or (agent.accepts is not None and each.kind not in agent.accepts):
            return False
        if not all(path.startswith(agent.allowed_write_prefixes or "") for path in each.write_set):
            return False
    handoffs = ((agents[agent_of[before]], agent_of[after]) for before, after in graph.edges)
    return all(a.allowed_handoffs is None or to in (a.id, *a.allowed_handoffs) for a, to in handoffs)


def valid_assignments(plan):
    ids = [each.id for each in plan.tasks if not each.is_milestone]
    for agents in product([agent.id for agent in plan.agents], repeat=len(ids)):
        if keeps_contracts(plan, agent_of := dict(zip(ids, agents, strict=True))):
            yield agent_of


def contract_findings(relations):
    return Context(relations, RULES.values()).contract_findings


def findings_of(rule, relations):
    return list(rule.check(Context(relations, RULES.values())))
