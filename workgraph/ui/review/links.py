"""Opening either kind of link, and which review the draft belongs to. Nothing here draws."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from workgraph.analysis import Analysis
from workgraph.errors import ReadError
from workgraph.sharing import snapshot
from workgraph.sharing.addresses import ReviewAddress, read_query, review_query
from workgraph.sharing.reviews import StoreError
from workgraph.ui.analyses import analysis_of
from workgraph.ui.review.feeds import Feed, feed_of, store
from workgraph.ui.review.state import Focus
from workgraph.ui.session import Session
from workgraph.ui.state.drafts import Draft
from workgraph.wording import quote


@dataclass
class _Revisions:
    compared: dict[tuple[str, int, bool], Analysis] = field(default_factory=dict)  # by review, revision and scope


def query_of(link: str) -> dict[str, str]:
    return dict(parse_qsl(link[1:], keep_blank_values=True)) if link.startswith("?") else {}


def open_link(session: Session, link: str) -> bool:
    try:
        if link.startswith("#"):
            return _open_snapshot(session, link)
        return _open_review(session, read_query(query_of(link)))
    except ReadError as error:
        session.problem = str(error)
        return False


def _open_snapshot(session: Session, fragment: str) -> bool:
    shared = snapshot.decode(fragment)
    if not session.open(shared.source, link=fragment, whole=shared.whole_plan):
        return False
    session.tab, session.agents = "Graph", shared.agents
    return True


def _open_review(session: Session, address: ReviewAddress | None) -> bool:
    """Opens it at the place that the address pins."""
    if not address or not open_revision(session, address.review, address.revision):
        return False
    assert session.analysis
    session.tab = address.tab or "Graph"
    if address.agents and (estimate := session.analysis.estimate):
        session.agents = min(address.agents, estimate.curve[-1].agents)
    if any(task.id == address.task for task in session.analysis.plan.tasks):
        session.selected = address.task
    elif address.task:
        session.problem = f"This link points to the task {quote(address.task)}, which this revision does not have."
    session.state(Focus).about = session.selected if session.tab.casefold() == "review" else None
    return True


def open_revision(session: Session, review_id: str, number: int | None = None) -> bool:
    """By default the latest. The address names a revision only if it is an old one, so a reload catches up."""
    feed = feed_of(review_id)
    feed.refresh()
    if feed.failure or not feed.review:
        session.problem = str(feed.failure)
        return False
    latest = feed.review.latest.number
    try:
        shared = store().snapshot(review_id, number or latest)
    except StoreError as error:
        session.problem = str(error)
        return False
    link = review_query(ReviewAddress(review_id, None if number == latest else number))
    if not session.open(shared.source, link, number or latest, shared.whole_plan):
        return False
    session.agents, session.held["review"] = shared.agents, feed
    return True


def open_latest(session: Session) -> None:
    """Moves on to the review's latest revision, and says so, unless the address names the one that is open."""
    draft, feed = session.draft, current_feed(session)
    if not (draft and draft.revision and feed) or "revision" in query_of(draft.link):
        return
    feed.refresh()
    if feed.review and (latest := feed.review.latest.number) > draft.revision and open_revision(session, feed.id):
        session.notice = f"This is revision {latest}, the latest. Before the reload you had revision {draft.revision}."


def review_id_of(draft: Draft | None) -> str | None:
    return query_of(draft.link).get("review") if draft and draft.revision else None


def current_feed(session: Session) -> Feed | None:
    """Of the review that the draft came from."""
    review_id = review_id_of(session.draft)
    feed = session.held["review"] = feed_of(review_id) if review_id else None
    return feed


def revisions_to_compare(session: Session, feed: Feed, *numbers: int) -> list[Analysis]:
    """The session holds the last that were asked for, and no others. Raises `StoreError` or `ReadError`."""
    held = session.state(_Revisions).compared
    keys = [(feed.id, number, session.whole) for number in numbers]
    if feed.failure and not held.keys() >= set(keys):
        raise StoreError(str(feed.failure))  # rather than wait for it again on every run
    held = session.state(_Revisions).compared = {
        key: held.get(key) or analysis_of(store().snapshot(feed.id, key[1]).source, session.whole) for key in keys
    }
    return [held[key] for key in keys]
