"""The discussion: threads on the plan, on a task, or on one of its five answers."""

from collections.abc import Sequence

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.sharing.reviews import Author, Review, Thread, Topic
from workgraph.ui.analyses import task_labels
from workgraph.ui.inputs import bind_attribute, show_select
from workgraph.ui.markup import show
from workgraph.ui.review.feeds import store
from workgraph.ui.review.links import review_id_of
from workgraph.ui.review.state import Focus
from workgraph.ui.review.writing import show_refusal, show_text, write_button
from workgraph.ui.review.zone import local_zone
from workgraph.ui.session import Session
from workgraph.wording import count

_MORE_THREADS = 24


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


def show_discussion(session: Session, analysis: Analysis, review: Review, revision: int) -> None:
    focus = session.state(Focus)
    about = focus.about = focus.about if focus.about in task_labels(analysis) else None
    with st.container(border=True, gap="xsmall"):
        _show_composer(session, analysis, review, revision)
    with st.container(horizontal=True, vertical_alignment="center"):
        show("review.threads_heading", about)
        if about:
            st.button("Show all threads", type="tertiary", on_click=setattr, args=(focus, "about", None))
        key = bind_attribute(session, "status", of=focus)["key"]
        st.segmented_control(
            "Status", ["Open", "Resolved"], default=focus.status, key=key, required=True, label_visibility="collapsed"
        )
    resolved = focus.status == "Resolved"
    # The thread that is being answered stays, even if someone else resolves it meanwhile.
    threads = [
        thread
        for thread in reversed(review.threads)
        if about in (None, thread.topic.task)
        and (bool(thread.resolved_by) == resolved or thread.number == focus.answering)
    ]
    _show_threads(session, analysis, review, threads)
    if not threads:
        st.caption("No thread has been resolved." if resolved else "There are no open threads.")


def _show_composer(session: Session, analysis: Analysis, review: Review, revision: int) -> None:
    labels, focus = task_labels(analysis), session.state(Focus)
    answers = analysis.answers(focus.about) if focus.about else None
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

    def topic() -> Topic:
        """As it is at the click, which may have come together with a change of task."""
        return Topic(focus.about, focus.question if focus.about and answers else None)

    def start(author: Author, text: str) -> None:
        store().start_thread(review.id, revision, topic(), author, text)
        focus.status = "Open"

    write_button(session, "thread", "Comment", start, type="primary")


def _show_threads(session: Session, analysis: Analysis, review: Review, threads: Sequence[Thread]) -> None:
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
                    show("review.thread", thread, missing, review.latest.number, local_zone())
                    _show_actions(session, review, thread, thread.number == answering)
    if older := len(threads) - len(shown):
        more = (focus, "most_threads", most + _MORE_THREADS)
        st.button(f"Show older threads ({older:,})", key="older", on_click=setattr, args=more)


def _show_actions(session: Session, review: Review, thread: Thread, answering: bool) -> None:
    number = thread.number
    replies, status = f"reply-{review.id}-{number}", f"status-{number}"

    def answer(number: int | None) -> None:
        session.state(Focus).answering = number

    def reply(author: Author, text: str) -> None:
        store().reply(review.id, number, author, text)
        answer(None)

    def toggle(author: Author, _: str) -> None:
        if thread.resolved_by:
            store().reopen(review.id, number)
        else:
            store().resolve(review.id, number, author)

    if answering:
        show_text(session, replies, "Reply", placeholder="Reply", label_visibility="collapsed")
    show_refusal(session, replies if answering else status)
    with st.container(horizontal=True, vertical_alignment="center"):
        if answering:
            write_button(session, replies, "Send reply", reply, type="primary")
            st.button("Cancel", type="tertiary", key="cancel-reply", on_click=answer, args=(None,))
        else:
            st.button("Reply", icon=":material/reply:", type="tertiary", key=replies, on_click=answer, args=(number,))
            label, icon = ("Reopen", ":material/refresh:") if thread.resolved_by else ("Resolve", ":material/check:")
            write_button(session, status, label, toggle, type="tertiary", icon=icon)
