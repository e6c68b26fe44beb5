"""verify."""

import sys
from functools import partial

import click

from workgraph import api
from workgraph.cli import console
from workgraph.cli.console import Given, Refusal, working, write
from workgraph.wording import quote


def _branches(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise Refusal(f"--task takes ID=REF, as in api=agent/api, and not {quote(odd[0])}.")
    return dict(pair.rpartition("=")[::2] for pair in pairs)


base_option = click.option(
    "--base", metavar="REF", help="The branch that work is merged into. [default: main or master]"
)
task_option = click.option(
    "--task",
    "branches",
    metavar="ID=REF",
    multiple=True,
    callback=_branches,
    help="A task's branch, worktree or commit.",
)


@click.command()
@partial(console.takes_plan, repo_help="The repository. [default: the current one]")
@base_option
@task_option
@click.option("--only", is_flag=True, help="Report only on the tasks given with --task.")
@console.format_option("text", "json", "sarif", "github")
def verify(given: Given, base: str | None, branches: dict[str, str], only: bool, form: str) -> None:
    """Hold the work in a repository's branches and worktrees to the plan.

    Exits with 0 if it has no errors, 1 if it has, and 2 if the plan or the repository could not be read.
    """
    from workgraph.render import verification

    if only and not branches:
        raise Refusal("--only needs a task: give --task ID=REF.")
    plan = given.read()
    with working("Reading the repository"):
        found = api.verify(plan, given.repo or ".", base=base, branches=branches, only=only)
    if form == "json":
        console.write_json(verification.to_data(found))
    elif form == "text":
        write(verification.to_text(found, console.paint()))
    else:
        write(console.annotations(form, found.findings, plan))
    sys.exit(0 if found.ok else 1)
