"""The `link`, `share` and `reviews` commands."""

import getpass
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from workgraph.checks.size import enforce_limits
from workgraph.cli import console
from workgraph.cli.console import Given, Refusal, tell, write
from workgraph.model import Plan, Source
from workgraph.render.summary import plan_name
from workgraph.render.text import printable
from workgraph.wording import count, listing

if TYPE_CHECKING:
    from workgraph.sharing.store import Store

_MOST_FILES_NAMED = 30

base_option = click.option(
    "--base-url", metavar="U", help="The server that opens the link. [default: WORKGRAPH_PUBLIC_URL, or localhost]"
)


@click.command()
@console.takes_plan
@base_option
@console.agents_option
@console.all_option
def link(given: Given, base_url: str | None, agents: int | None, whole: bool) -> None:
    """Print a link that holds the plan itself."""
    from workgraph.sharing import addresses, snapshot

    base, plan = _base(base_url), given.read()
    source, what = _to_share(given, plan, whole)
    made = addresses.snapshot_link(base, snapshot.Snapshot(source, whole, agents))
    write(made + "\n")
    tell(f"The link holds {what} Whoever has it can read that.")
    if addresses.is_local(base):
        tell("It opens on each person's own machine, so they need `workgraph serve` running there.")
    if len(made) > snapshot.CHAT_LENGTH:
        tell(f"At {len(made):,} characters it is too long for most chats. `workgraph share` makes a short one.")


@click.command()
@console.takes_plan
@click.option("--review", metavar="LINK|ID", help="Add a revision to this review, instead of starting one.")
@base_option
@click.option("--name", help="Who is sharing. [default: your user name]")
@console.all_option
def share(given: Given, review: str | None, base_url: str | None, name: str | None, whole: bool) -> None:
    """Store a plan for review, and print its link."""
    from workgraph.sharing import addresses
    from workgraph.sharing.reviews import Author
    from workgraph.sharing.snapshot import Snapshot

    review, link_base = (None, None) if review is None else addresses.read_review_link(review)
    base, plan = _base(base_url or link_base), given.read()
    source, what = _to_share(given, plan, whole)
    shared, author = Snapshot(source, whole), Author(name or _user_name())
    with _store() as store:
        if review is not None:
            number = store.save(review, shared, author).number
            tell(f"Stored as revision {number} in {store.description}. It holds {what}")
        else:
            review, key = store.create(plan_name(plan), shared, author)
            tell(f"Stored in {store.description}. The review holds {what}")
            tell(f"Its delete key, which is not shown again: {key}")
    write(addresses.review_link(base, addresses.ReviewAddress(review)) + "\n")
    if addresses.is_local(base):
        tell("This link works only on this machine. For a team server, give --base-url or set WORKGRAPH_PUBLIC_URL.")


@click.group()
def reviews() -> None:
    """List, show or delete the stored reviews."""


@reviews.command("list")
def list_reviews() -> None:
    """One line for each review, the last changed first."""
    with _store() as store:
        summaries = store.summaries()
        if not summaries:
            tell(f"There are no reviews in {store.description}.")
    for each in summaries:
        size = f"{count(each.revisions, 'revision')}, {count(each.comments, 'comment')}"
        write(f"{each.id}  {each.updated:%Y-%m-%d %H:%M} UTC  {size}  {printable(each.title)}\n")


@reviews.command()
@click.argument("review", metavar="LINK|ID")
def show(review: str) -> None:
    """Print a whole review as JSON."""
    with _store() as store:
        write(json.dumps(store.show(_id_in(review)), indent=2) + "\n")


@reviews.command()
@click.argument("review", metavar="LINK|ID")
def delete(review: str) -> None:
    """Delete a review, with its revisions and comments."""
    with _store() as store:
        store.delete_as_operator(_id_in(review))
        tell(f"Deleted from {store.description}.")


def _to_share(given: Given, plan: Plan, whole: bool) -> tuple[Source, str]:
    """The source, and the words that tell what is in it."""
    from workgraph.sharing.excerpts import shareable
    from workgraph.sharing.records import facts_in_words, shareable_facts

    enforce_limits(plan)
    facts = shareable_facts(given.analyse(plan, whole=whole), whole) if given.repo else ()
    source = shareable(plan)._replace(facts=facts)
    files = listing(source.files, most=_MOST_FILES_NAMED)
    is_whole = source.files == plan.source.files
    what = f"{files} in full" if is_whole else f"the plan in {files}, without the text around it"
    return source, f"{what}. {facts_in_words(facts)}".strip()


def _id_in(link: str) -> str:
    from workgraph.sharing import addresses

    return addresses.read_review_link(link)[0]


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a bare user id
        raise Refusal("This account has no user name. Give yours with --name.") from None


def _base(given: str | None) -> str:
    from workgraph.sharing import addresses

    return addresses.base_url(given) if given else addresses.public_url() or addresses.DEFAULT_BASE


@contextmanager
def _store() -> Iterator["Store"]:
    from workgraph.sharing.reviews import NotFoundError, StoreError
    from workgraph.sharing.store import Store

    try:
        with closing(Store()) as store:
            yield store
    except NotFoundError as error:
        raise Refusal(f"{error} This command looked in {store.description}.") from None
    except StoreError as error:
        raise Refusal(str(error)) from None
