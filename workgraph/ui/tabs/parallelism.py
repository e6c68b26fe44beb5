"""What more agents buy, what the plan's own team achieves, and what would make it faster."""

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.edits import Edit
from workgraph.errors import WorkgraphError
from workgraph.estimate import risk_for, schedule_for
from workgraph.estimate.figures import Estimate, Risk, Schedule
from workgraph.estimate.headline import risk_sentences
from workgraph.estimate.potential import potential_edits
from workgraph.fixing.speedups import Speedup, speedups
from workgraph.render import summary
from workgraph.render.curve import points_shown
from workgraph.render.markdown import literal
from workgraph.ui.analyses import edited_copy, per_analysis, work_out
from workgraph.ui.inputs import bind_attribute
from workgraph.ui.markup import markup, page_of, show, show_trusted
from workgraph.ui.session import Session
from workgraph.ui.tabs.findings import finish_in_words, fix_button
from workgraph.wording import count

_CHANGES_ON_A_PAGE = 6


def show_tab(session: Session, analysis: Analysis) -> None:
    estimate = analysis.estimate
    if not estimate or not estimate.work:
        st.info(literal(summary.headline(analysis)))
        return
    most = points_shown(estimate)[-1].agents
    agents = min(session.agents or estimate.useful_agents, most)
    with st.container():
        _offer_potential(session, analysis, estimate)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Finish by number of agents", anchor=False)
        show_trusted("wg-curve", markup("parts.curve", estimate, agents))
    with right:
        st.subheader("Try a number", anchor=False)
        st.slider("Agents", 1, most, **bind_attribute(session, "agents", agents))
        schedule = _schedule(analysis, agents)
        show("parts.sentences", [summary.schedule_sentence(schedule, estimate)])
    with st.container():
        if risk := _risk(analysis, agents):
            _show_risk(analysis, risk, estimate.unit)
    st.subheader("Who does what when", anchor=False)
    show_trusted("wg-schedule", _gantt(analysis, agents))
    with st.container():
        _show_team(analysis, estimate)
    helps = st.container()
    if estimate.usage:
        st.subheader("Usage", anchor=False)
        show("parts.sentences", summary.usage_sentences(estimate.usage, analysis.plan.budget))
        show("page.usage", estimate.usage, analysis.plan.budget)
    if estimate.assumptions:
        st.subheader("Assumptions", anchor=False)
        show("parts.sentences", estimate.assumptions)
    with helps:  # last, because it takes the longest
        _show_speedups(session, analysis)


def prepare(analysis: Analysis) -> None:
    """Works out what a first visit would wait for."""
    if analysis.estimate and analysis.estimate.work:
        _gantt(analysis, analysis.estimate.useful_agents)
        _speedups(analysis)


@per_analysis
def _schedule(analysis: Analysis, agents: int) -> Schedule:
    assert analysis.estimate
    return schedule_for(analysis.relations, analysis.estimate, agents)


@per_analysis
def _gantt(analysis: Analysis, agents: int) -> str:
    return markup("parts.gantt", analysis, _schedule(analysis, agents).slots, "Agent ")


@per_analysis
def _risk(analysis: Analysis, agents: int) -> Risk | None:
    assert analysis.estimate
    return risk_for(analysis.relations, analysis.estimate, agents)


def _show_risk(analysis: Analysis, risk: Risk, unit: str) -> None:
    st.subheader("How late it may run", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        show("parts.sentences", risk_sentences(risk._replace(drivers=()), unit))
        show("parts.spread", risk, unit)
    with right:
        if risk.drivers:
            show("parts.drivers", analysis, risk)


@per_analysis
def _loosening(analysis: Analysis) -> list[Edit]:
    return potential_edits(analysis.relations)


def _loosen(session: Session, analysis: Analysis) -> None:
    """Opens a YAML copy with fewer waits. In the plan's own files, a task waits because of its place in the list."""
    try:
        loosened = edited_copy(analysis, _loosening(analysis))
    except WorkgraphError as error:
        session.problem = f"That change was not made. {error}"
    else:
        session.open(loosened, whole=session.whole)


def _offer_potential(session: Session, analysis: Analysis, estimate: Estimate) -> None:
    if not estimate.potential:
        return
    with st.container(border=True, gap="xsmall"):
        st.subheader("What could run together", anchor=False)
        show("parts.sentences", summary.potential_sentences(estimate))
        with st.expander("Review the change", key="potential", on_change="rerun"):
            if st.session_state["potential"]:
                edits = _loosening(analysis)
                show("page.loosened", analysis.plan, page_of(edits, _CHANGES_ON_A_PAGE, "loosened"))
                st.caption("This opens a copy of the plan as workgraph YAML, to download. Undo brings this one back.")
                label = f"Confirm for {count(len(edits), 'task')}"
                st.button(label, "loosen", on_click=_loosen, args=(session, analysis), type="primary")


def _show_team(analysis: Analysis, estimate: Estimate) -> None:
    if not analysis.plan.agents and not any(task.agent for task in analysis.relations.tasks):
        return
    st.subheader("The plan's own team", anchor=False)
    if not estimate.team:
        st.info("The team cannot be scheduled while an error stands in its contracts. See Findings.")
        return
    show("parts.sentences", summary.team_sentences(estimate.team, estimate))
    show("parts.gantt", analysis, estimate.team.slots)
    show("page.loads", estimate.team, estimate.unit)


@per_analysis
def _speedups(analysis: Analysis) -> list[Speedup]:
    return work_out(speedups, analysis)


def _show_speedups(session: Session, analysis: Analysis) -> None:
    st.subheader("What would make it faster", anchor=False)
    found = _speedups(analysis)
    if not found:
        st.caption("No single change that was tried makes it finish sooner.")
        return
    for at, (fix, why, finish) in enumerate(found):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            show("page.speedup", fix.label, why, finish_in_words(analysis, finish))
            fix_button(session, fix, "Try it", f"speedup-{at}")
