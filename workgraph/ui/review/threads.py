"""The discussion: threads on the plan, on a task, or on one of its five answers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.sharing.reviews import Author, Review, Thread, Topic
from workgraph.ui.analyses import task_labels
from workgraph.ui.inputs import bind_attribute, show_select
from workgraph.ui.markup import component, show
from workgraph.ui.review.feeds import store
from workgraph.ui.review.links import review_id_of
from workgraph.ui.review.state import Focus
from workgraph.ui.review.writing import show_refusal, show_text, write_button
from workgraph.ui.session import Session
from workgraph.wording import count

_MORE_THREADS = 24


@dataclass
class _Toggled:
    """Threads just resolved or reopened here. They keep their place, or the next would slide under a second click."""

    listing: Hashable = None  # that they stay in
    threads: set[int] = field(default_factory=set)


def show_discuss_button(session: Session, task_id: str) -> None:
    """Leads to the task's threads. Outside a review it draws nothing."""

    def discuss() -> None:
        focus = session.state(Focus)
        session.tab, focus.view, focus.status = "Review", "Discussion", "Open"
        focus.about, focus.question = task_id, None

    if review_id_of(session.draft):
        threads = session.threads.get(task_id)
        label = f"Discuss ({count(threads, 'open thread')})" if threads else "Discuss"
        st.button(label, icon=":material/forum:", key="discuss", on_click=discuss)


def _task_in_focus(session: Session, analysis: Analysis) -> str | None:
    focus = session.state(Focus)
    focus.about = focus.about if focus.about in task_labels(analysis) else None
    return focus.about


def show_threads(session: Session, analysis: Analysis, review: Review) -> None:
    focus, about = session.state(Focus), _task_in_focus(session, analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        show("review.threads_heading", about)
        if about:
            st.button("Show all threads", type="tertiary", on_click=setattr, args=(focus, "about", None))
        key = bind_attribute(session, "status", of=focus)["key"]
        st.segmented_control(
            "Status", ["Open", "Resolved"], default=focus.status, key=key, required=True, label_visibility="collapsed"
        )
    resolved = focus.status == "Resolved"
    toggled = session.state(_Toggled)
    if toggled.listing != (listing := (review.id, review.latest.number, about, resolved)):
        toggled.listing, toggled.threads = listing, set()
    staying = {focus.answering, *toggled.threads}  # the one being answered too, even if someone else resolves it
    threads = [
        thread
        for thread in reversed(review.threads)
        if about in (None, thread.topic.task) and (bool(thread.resolved_by) == resolved or thread.number in staying)
    ]
    _show_list(session, analysis, review, threads)
    if not threads:
        st.caption("No thread has been resolved." if resolved else "There are no open threads.")


def show_composer(session: Session, analysis: Analysis, review: Review, revision: int) -> None:
    labels, focus = task_labels(analysis), session.state(Focus)
    about = _task_in_focus(session, analysis)
    answers = analysis.answers(about) if about else None
    with st.container(horizontal=True, gap="xsmall", key="wg-topic"):
        show_select(
            "About",
            labels,
            bind_attribute(session, "about", of=focus),
            clearable=True,
            format_func=labels.__getitem__,
            placeholder="About the whole plan, or choose a task",
            label_visibility="collapsed",
        )
        if answers:
            show_select(
                "Answer",
                QUESTIONS,
                bind_attribute(session, "question", of=focus),
                clearable=True,
                format_func=lambda key: f"{key.capitalize()}: {QUESTIONS[key]}",
                placeholder="The whole task, or choose an answer",
                label_visibility="collapsed",
            )
    question = focus.question if answers else None
    with st.container():
        if question:
            show("page.answer", QUESTIONS[question], getattr(answers, question))
    show_text(session, "thread", "Comment", 90, placeholder="Start a thread", label_visibility="collapsed")
    show_refusal(session, "thread")

    def start(author: Author, text: str) -> None:
        # The topic as it is at the click, which may have come together with a change of task.
        topic = Topic(focus.about, focus.question if focus.about and answers else None)
        store().start_thread(review.id, revision, topic, author, text)
        focus.view, focus.status = "Discussion", "Open"

    write_button(session, "thread", "Comment", start, type="primary")


def _show_list(session: Session, analysis: Analysis, review: Review, threads: Sequence[Thread]) -> None:
    """The thread with the reply box has a container to itself, so that others come and go without rebuilding it."""
    focus = session.state(Focus)
    most, answering = focus.most_threads, focus.answering
    shown = [thread for at, thread in enumerate(threads) if at < most or thread.number == answering]
    middle = next((at for at, thread in enumerate(shown) if thread.number == answering), len(shown))
    for part in (shown[:middle], shown[middle : middle + 1], shown[middle + 1 :]):
        with st.container():
            for thread in part:
                with st.container(border=True, gap="xsmall"):
                    missing = thread.topic.task is not None and thread.topic.task not in task_labels(analysis)
                    show("review.thread", thread, missing, review.latest.number)
                    _show_actions(session, review, thread, thread.number == answering)
    if older := len(threads) - len(shown):
        more = (focus, "most_threads", most + _MORE_THREADS)
        st.button(f"Show older threads ({older:,})", key="older", on_click=setattr, args=more)


def _show_actions(session: Session, review: Review, thread: Thread, answering: bool) -> None:
    number = thread.number
    replies = f"reply-{review.id}-{number}"

    def answer(number: int | None) -> None:
        session.state(Focus).answering = number

    def reply(author: Author, text: str) -> None:
        store().reply(review.id, number, author, text)
        answer(None)

    if not answering:
        show_refusal(session, f"status-{number}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Reply", icon=":material/reply:", type="tertiary", key=replies, on_click=answer, args=(number,))
            with st.container(horizontal=True, horizontal_alignment="right"):
                _show_toggle(session, review, thread)
        return
    with st.container(key="wg-reply"):
        show_text(session, replies, "Reply", placeholder="Reply", label_visibility="collapsed")
        component("focus")(key=f"focus-{replies}", data={"box": ".st-key-wg-reply textarea"})
    show_refusal(session, replies)
    with st.container(horizontal=True, vertical_alignment="center"):
        write_button(session, replies, "Send reply", reply, type="primary")
        st.button("Cancel", type="tertiary", key="cancel-reply", on_click=answer, args=(None,))


def _show_toggle(session: Session, review: Review, thread: Thread) -> None:
    number, toggled = thread.number, session.state(_Toggled)
    place = f"status-{number}"

    def toggle(author: Author, _: str) -> None:
        if thread.resolved_by:
            store().reopen(review.id, number)
        else:
            store().resolve(review.id, number, author)
        toggled.threads ^= {number}

    if number in toggled.threads:
        write_button(session, place, "Take back", toggle, type="tertiary")
        st.button("Resolved" if thread.resolved_by else "Reopened", key=place, type="tertiary", disabled=True)
    else:
        label, icon = ("Reopen", ":material/refresh:") if thread.resolved_by else ("Resolve", ":material/check:")
        write_button(session, place, label, toggle, type="tertiary", icon=icon)
