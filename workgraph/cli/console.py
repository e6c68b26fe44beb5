"""What the subcommands share: reading the plan, talking to a terminal, and failing politely."""

import json
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import click

from workgraph import formats
from workgraph.analysis import Analysis
from workgraph.api import analyze
from workgraph.errors import WorkgraphError
from workgraph.formats.registry import readable
from workgraph.limits import INPUT_BYTES, WORKERS
from workgraph.model import Finding, Plan
from workgraph.render.text import Paint, printable, unpainted
from workgraph.wording import count, names, quote

Command = TypeVar("Command", bound=Callable[..., Any])

REPO_HELP = "A git repository to hold the plan to. It is only read."
tag_option = click.option("--tag", metavar="T", help="Which plan to take, where there are several.")
from_option = click.option(
    "--from",
    "source_format",
    type=click.Choice(list(readable()), case_sensitive=False),
    metavar="FORMAT",
    help=f"Read the plan as this format, whatever it looks like: {', '.join(readable())}.",
)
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


class Given(NamedTuple):
    """The plan that the command line names, and the repository to hold it to."""

    path: str
    tag: str | None
    format: str | None
    repo: str | None

    def read(self) -> Plan:
        with working("Reading the plan"):
            if self.path == "-":
                plan = formats.read_bytes(input_files("-"), self.tag, self.format)
            else:
                plan = formats.load(self.path, self.tag, self.format)
        if plan.choices and not self.tag:
            others = names((choice for choice in plan.choices if choice != plan.source.choice), most=12, word="or")
            tell(f"Took {quote(plan.source.choice or '')}. With --tag you can take {others}.")
        return plan

    def analyse(self, plan: Plan | None = None, **options: Any) -> Analysis:
        """`options` are those of `workgraph.analyze`."""
        plan = plan or self.read()
        with working(f"Analysing {count(len(plan.tasks), 'task')}"):
            return analyze(plan, repo=self.repo, **options)


def takes_plan(command: Callable[..., None], repo_help: str = REPO_HELP) -> Callable[..., None]:
    """Gives a command PLAN, --repo, --tag and --from, as its first argument."""

    @click.argument("path", metavar="PLAN")
    @click.option("--repo", metavar="DIR", help=repo_help)
    @tag_option
    @from_option
    @wraps(command)
    def with_plan(path: str, tag: str | None, source_format: str | None, repo: str | None, **options: Any) -> None:
        command(Given(path, tag, source_format, repo), **options)

    return with_plan


def paint() -> Paint:
    return (lambda text, colour: click.style(text, fg=colour, bold=True)) if sys.stdout.isatty() else unpainted


def write_text(text: str) -> None:
    """Users' own text: as it is for a program, and harmless for a terminal."""
    write("".join(printable(line.expandtabs()) + "\n" for line in text.splitlines()) if sys.stdout.isatty() else text)


def write_json(data: Any) -> None:
    write(json.dumps(data, indent=1, ensure_ascii=sys.stdout.isatty()) + "\n")


def annotations(form: str, findings: Sequence[Finding], plan: Plan) -> str:
    from workgraph.render.annotations import WRITERS

    return WRITERS[form](findings, plan.source.path_of(next(iter(plan.source.files))))


def format_option(*forms: str) -> Callable[[Command], Command]:
    return click.option("--format", "form", type=click.Choice(forms), default=forms[0], show_default=True)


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
