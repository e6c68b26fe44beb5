"""What the subcommands share: reading the plan, talking to a terminal, and failing politely."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from workgraph import formats
from workgraph.errors import WorkgraphError
from workgraph.limits import INPUT_BYTES, WORKERS
from workgraph.model import Plan
from workgraph.render.text import printable
from workgraph.wording import names, quote

plan_argument = click.argument("path", metavar="PLAN")
tag_option = click.option("--tag", metavar="T", help="Which plan to take, where there are several.")
all_option = click.option("--all", "whole", is_flag=True, help="Include completed tasks.")
agents_option = click.option(
    "--agents",
    type=click.IntRange(1, WORKERS.most),
    metavar="N",
    help="Schedule N agents. [default: the useful number]",
)


class Refusal(click.ClickException):
    """The command could not do its job, which is not the same as a plan with errors."""

    exit_code = 2

    def show(self, file: Any = None) -> None:
        tell(self.message)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WorkgraphError as error:
            raise Refusal(str(error)) from None


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def write(output: str | bytes) -> None:
    """As UTF-8 whatever the locale, and with its line ends as they are."""
    try:
        click.echo(output if isinstance(output, bytes) else output.encode(errors="replace"), nl=False)
    except BrokenPipeError:
        raise  # the reader has seen enough, and click ends quietly
    except OSError as error:
        raise Refusal(f"The output could not be written: {error.strerror}.") from None


def input_files(path: str) -> dict[str, bytes]:
    return {"stdin": sys.stdin.buffer.read(INPUT_BYTES.most + 1)} if path == "-" else dict(formats.files_at(path))


def read_plan(path: str, tag: str | None, files: dict[str, bytes] | None = None) -> Plan:
    # A plan is a great many small objects and no garbage, and the process is about to end.
    gc.disable()
    with working("Reading the plan"):
        plan = formats.read_bytes(files or input_files(path), tag)
    if plan.choices and not tag:
        others = [choice for choice in plan.choices if choice != plan.source.choice]
        tell(f"Took {quote(plan.source.choice or '')}. With --tag you can take {names(others, most=12, word='or')}.")
    return plan


@contextmanager
def working(activity: str) -> Iterator[None]:
    """On a terminal, says what is going on and for how long, once it has taken half a second."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def report() -> None:
        halves = 0
        while not done.wait(0.5):
            halves += 1
            click.echo(f"\r{activity}… {halves / 2:.1f} s", err=True, nl=False)
        if halves:
            click.echo("\r" + " " * (len(activity) + 12) + "\r", err=True, nl=False)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
