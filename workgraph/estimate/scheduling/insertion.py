"""Serial schedule generation: each job in turn is inserted into the earliest gap that it fits.

Unlike list scheduling, this can leave a file or an agent idle for a more urgent job that is not ready yet. It takes
quadratic time, and is for small plans.

Time is cut into stretches. The *state* of each is packed into one integer: a bit for every job that runs in it, then a
counter of busy instances for every role. A counter starts so high that its top bit is set when the role is full, so
one `&` tests for rivals and for a free agent.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from workgraph.estimate.scheduling.gate import RoleMasks
from workgraph.estimate.scheduling.jobs import Jobs, Run, rivals_by_job
from workgraph.graph import members

_MOST_CHOICES = 12  # roles tried for one job


class Inserter:
    def __init__(self, jobs: Jobs, agents: int, team: RoleMasks | None) -> None:
        size = len(jobs.durations)
        instances = team.instances if team else [agents]
        choices = [
            list(islice(members(team.choices[node] if team else 1), _MOST_CHOICES)) if duration else []
            for node, duration in zip(jobs.nodes, jobs.durations, strict=True)
        ]
        full = 1 << size.bit_length()
        used = sorted({role for roles in choices for role in roles})
        ones = {role: 1 << size + place * full.bit_length() for place, role in enumerate(used)}
        self._durations, self._for_team = jobs.durations, bool(team)
        self._idle = sum((full - min(instances[role], size)) * one for role, one in ones.items())
        # For each job and each role that may take it: the role, what in a state bars the job, and what the job adds.
        self._options = [
            [(role, rivals | full * ones[role], 1 << job | ones[role]) for role in roles]
            for job, (roles, rivals) in enumerate(zip(choices, rivals_by_job(jobs), strict=True))
        ]

    def run(self, order: Sequence[int], onward: Sequence[Sequence[int]]) -> Run:
        """`order` has each job before those that `onward` says wait for it."""
        durations, options = self._durations, self._options
        ends, roles = [0] * len(order), [0] * len(order)  # until a job is placed, its end is its earliest start
        never = sum(durations) + 1
        times, states = [0, never], [self._idle, self._idle]
        for job in order:
            end = ends[job]
            if duration := durations[job]:
                earliest, end = bisect_left(times, end), never
                for role, bars, adds in options[job]:
                    first = stop = earliest
                    until = times[first] + duration
                    while times[stop] < until:
                        stop += 1
                        if states[stop - 1] & bars:
                            first, until = stop, times[stop] + duration
                    if until < end:
                        end, roles[job], added, covered = until, role, adds, range(first, stop)
                if times[covered.stop] > end:
                    times.insert(covered.stop, end)
                    states.insert(covered.stop, states[covered.stop - 1])
                for stretch in covered:
                    states[stretch] += added
                ends[job] = end
            for after in onward[job]:
                if ends[after] < end:
                    ends[after] = end
        return Run(times[-2], ends, roles if self._for_team else ())
