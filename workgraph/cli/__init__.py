"""The `workgraph` command. Each subcommand imports what only it needs when it runs, so that `check` starts fast."""

import gc
import os
import sys

import click

from workgraph.cli import changes, plans, reviews, server, verifying
from workgraph.cli.console import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="workgraph")
def main() -> None:
    """Review a task graph before you hand it to several AI agents.

    PLAN is a file, a folder, a ZIP, or - for standard input.
    """


for command in (
    server.serve,
    plans.check,
    changes.suggest,
    changes.update,
    changes.fix,
    plans.next_tasks,
    verifying.verify,
    plans.mcp,
    plans.export,
    plans.schema,
    reviews.link,
    reviews.share,
    reviews.reviews,
):
    main.add_command(command)


def run() -> None:
    """The process itself. It ends at once, rather than take a large plan apart object by object."""
    if sys.argv[1:2] not in (["serve"], ["mcp"]):
        gc.disable()  # a plan is a great many small objects and no garbage, and the process soon ends
    try:
        main()
    except SystemExit as end:
        if not isinstance(end.code, int):
            raise
        os._exit(end.code)  # click.echo has flushed all output
