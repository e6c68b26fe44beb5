"""Rules about who does the work, and what it costs."""

from collections.abc import Iterator

from workgraph.estimate import headline
from workgraph.estimate.team.contracts import names_agents
from workgraph.estimate.usage import spend_of
from workgraph.fields import USAGE_FIELDS, USAGE_NOUNS
from workgraph.model import Finding
from workgraph.rules.rule import Context, Rule
from workgraph.wording import count, length, names, number, quote


@Rule("over-budget", "error", "The tasks need more than the budget.")
def over_budget(context: Context) -> Iterator[Finding]:
    """Figures that are missing or could not be read count for nothing, so what is over the budget surely is."""
    relations, budget = context.relations, context.plan.budget
    if not budget:
        return
    planned, worst_case = spend_of(relations.tasks)
    figures = zip(USAGE_FIELDS, USAGE_NOUNS, budget, planned, worst_case, strict=True)
    for field, noun, allowed, once, at_worst in figures:
        if allowed is None or once is None:
            continue
        at = over_budget.finding("", (), relations.plan.place_of("budget"), field="budget", value=field.name)
        if once > allowed:
            usages = (task.usage for task in relations.tasks if not task.is_milestone)
            unknown = sum(getattr(usage, field.attribute, None) is None for usage in usages)
            besides = f", not counting {count(unknown, 'task')} without a figure" if unknown else ""
            yield at._replace(
                message=f"The tasks need {_amount(once)} {noun}{besides}, and the budget is {_amount(allowed)}. "
                "Cut the work, or raise the budget."
            )
        elif at_worst is not None and at_worst > allowed:
            yield at._replace(
                severity="warning",
                message=f"If every attempt is used, the tasks need {_amount(at_worst)} {noun}, and the budget is "
                f"{_amount(allowed)}. Lower maxAttempts, or raise the budget.",
            )


def _amount(amount: float) -> str:
    """A cost may differ from its budget by less than a hundredth."""
    return number(amount) if amount == round(amount, 2) else f"{amount:,.12g}"


@Rule(
    "serial-roles",
    "warning",
    "The plan's agents are hardly faster together than one alone.",
    subject=lambda finding: None,
)
def serial_roles(context: Context) -> Iterator[Finding]:
    relations = context.relations
    estimate = context.estimate if names_agents(context.plan) else None
    if not (estimate and (team := estimate.team) and (roles := headline.serial_roles(estimate))):
        return
    if team.finish >= estimate.work:
        pace = "take turns: together they are no faster than"
    else:
        speed = headline.times_faster(estimate.work / team.finish)
        faster = "hardly faster than" if speed == "1×" else f"only {speed} as fast as"
        pace = f"mostly take turns: together they are {faster}"
    if team.bottleneck:
        advice = f"One more instance of {quote(team.bottleneck)} would save {length(team.saving, estimate.unit)}."
    elif estimate.curve[-1].finish < team.finish:
        advice = "Spread the tasks over the agents more evenly, or give them all to one."
    else:
        advice = "Split the work into tasks that need not wait for each other, or give it all to one agent."
    message = f"{names(roles, most=8)} {pace} one agent alone. {advice}"
    first = {slot.role: slot.task for slot in reversed(team.slots) if slot.end > slot.start}
    tasks = tuple(first[role] for role in roles)
    place = relations.task(tasks[0]).place_of("agent")
    yield serial_roles.finding(message, tasks, place, field="agent")
