"""check, next, export, mcp and schema."""

import json
import sys

import click

from workgraph import api
from workgraph.analysis import Analysis
from workgraph.cli import console
from workgraph.cli.console import Given, Refusal, tell, working, write


@click.command()
@console.takes_plan
@console.format_option("text", "json", "markdown", "sarif", "github")
@console.agents_option
@console.all_option
@click.option("--strict", is_flag=True, help="Exit with 1 unless the verdict is ready.")
def check(given: Given, form: str, agents: int | None, whole: bool, strict: bool) -> None:
    """Report a plan's faults, five answers and useful agents.

    Exits with 0 if it has no errors, 1 if it has, and 2 if it could not be read.
    """
    analysis = given.analyse(whole=whole, agents=agents)
    with working("Writing the report"):
        report = _report(analysis, form)
    write(report)
    if form == "json":
        write("\n")
    sys.exit(0 if analysis.verdict.name == "ready" or (analysis.ok and not strict) else 1)


def _report(analysis: Analysis, form: str) -> str | bytes:
    if form == "json":
        from workgraph.render.json_report import to_json

        return to_json(analysis)
    if form == "markdown":
        from workgraph.render.markdown import to_markdown

        return to_markdown(analysis)
    if form in ("sarif", "github"):
        return console.annotations(form, analysis.findings, analysis.plan)
    from workgraph.render.text import to_text

    return to_text(analysis, console.paint())


@click.command("next")
@console.takes_plan
@click.option("--agents", type=click.IntRange(1), metavar="N", help="The size of the team, busy agents included.")
@click.option("--task", metavar="ID", help="Give this task's brief, or say why it cannot start.")
@console.format_option("text", "json")
def next_tasks(given: Given, agents: int | None, task: str | None, form: str) -> None:
    """Hand out the tasks that can start now, each with a brief."""
    analysis = given.analyse()
    with working("Choosing"):
        handout = api.next_tasks(analysis, agents, task, "PLAN" if given.path == "-" else given.path)
    if form == "json":
        console.write_json(handout.to_data())
    else:
        sections = [*(each.brief for each in handout.tasks), "\n".join(handout.waiting)]
        console.write_text(f"\n\n{'-' * 40}\n\n".join(filter(None, sections)) + "\n")
    sys.exit(1 if task is not None and not handout.tasks else 0)


@click.command()
@console.takes_plan
@click.option(
    "--to", type=click.Choice(["yaml", "json", "csv", "xlsx", "dot", "mermaid", "svg", "html"]), required=True
)
@console.all_option
def export(given: Given, to: str, whole: bool) -> None:
    """Convert or draw a plan, to standard output."""
    from workgraph.render import dot, exports, html

    plan = given.read()
    if to == "xlsx":
        from workgraph.formats.tables.writing import to_xlsx

        if sys.stdout.isatty():
            raise Refusal("A workbook is no text. Send it to a file, as in `> plan.xlsx`.")
        write(to_xlsx(plan))
        return
    if to in exports.PLAN_WRITERS:
        write(exports.PLAN_WRITERS[to](plan))
        return
    analysis = given.analyse(plan, whole=whole)
    draw = {"svg": exports.bounded_picture, "html": exports.report_picture}.get(to, exports.whole_picture)
    with working("Drawing"):
        picture = draw(analysis)
    if picture.omitted:
        tell(picture.omitted)
    if to in exports.GRAPH_WRITERS:
        write(exports.GRAPH_WRITERS[to](picture))
        return
    with working("Drawing"):
        svg = dot.to_svg(picture)
    if to == "html":
        if not svg:
            tell(f"The report has no graph. {dot.NO_GRAPHVIZ}")
        write(html.to_html(analysis, picture, svg))
    elif svg:
        write(svg)
    else:
        raise Refusal(dot.NO_GRAPHVIZ)


@click.command()
@click.argument("path", metavar="[PLAN]", default=".")
def mcp(path: str) -> None:
    """Serve the checks to a coding agent, over standard input and output.

    It reads and writes only within the working directory.
    """
    from workgraph.mcp_server import make_server

    make_server(path).run()


@click.command()
def schema() -> None:
    """Print the JSON Schema of a plan."""
    from workgraph.formats.native.schema import plan_schema

    write(json.dumps(plan_schema(), indent=2) + "\n")
