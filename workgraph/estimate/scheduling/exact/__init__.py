"""Branch and bound, for small plans: it finds a shorter schedule, proves that there is none, or gives up.

`Ordering` branches on which of two rivals goes first, and settles plans that shared files hold up. `Starting` branches
on which job starts next, and settles plans that are short of agents. It is tried from both ends of the plan.
"""

from workgraph.estimate.scheduling.exact.ordering import Ordering
from workgraph.estimate.scheduling.exact.starting import Starting
from workgraph.estimate.scheduling.jobs import Answer, Jobs, Run, rivals_by_job
from workgraph.graph import members


def improve(jobs: Jobs, agents: int, run: Run, goal: int) -> Run:
    """Asks for one tick less, again and again, until the goal is met or the searches have used up their steps."""
    rivals = [list(members(mask)) for mask in rivals_by_job(jobs)]
    ordering, forwards, backwards = Ordering(jobs, agents, rivals), Starting(agents, rivals), Starting(agents, rivals)

    def ending_by(deadline: int, guide: Run) -> Answer:
        narrowed = ordering.narrowed(jobs, deadline)
        if not narrowed:
            return "impossible"
        answer = ordering.search(narrowed, deadline)
        if answer == "unknown":
            answer = forwards.search(narrowed, deadline, guide)
        if answer == "unknown":
            answer = backwards.search(narrowed.mirrored(), deadline, guide.mirrored(jobs))
            return answer.mirrored(jobs) if isinstance(answer, Run) else answer
        return answer

    while run.finish > goal:
        answer = ending_by(run.finish - 1, run)
        if not isinstance(answer, Run):
            return run._replace(optimal=answer == "impossible")
        run = answer
    return run
