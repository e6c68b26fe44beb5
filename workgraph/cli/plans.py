"""check, fix, export and schema."""

import json
import sys
from pathlib import Path

import click

from workgraph.analysis import Analysis, analyze
from workgraph.cli import console
from workgraph.cli.console import Refusal, read_plan, tell, working, write
from workgraph.model import Plan
from workgraph.wording import count


@click.command()
@console.plan_argument
@click.option("--format", "form", type=click.Choice(["text", "json", "markdown"]), default="text", show_default=True)
@console.agents_option
@console.all_option
@click.option("--strict", is_flag=True, help="Exit with 1 unless the verdict is ready.")
@console.tag_option
def check(path: str, form: str, agents: int | None, whole: bool, strict: bool, tag: str | None) -> None:
    """Report a plan's faults, five answers and useful agents.

    Exits with 0 if it has no errors, 1 if it has, and 2 if it could not be read.
    """
    analysis = _analyse(read_plan(path, tag), whole, agents)
    with working("Writing the report"):
        report = _report(analysis, form)
    write(report)
    if form == "json":
        write("\n")
    sys.exit(0 if analysis.verdict.name == "ready" or (analysis.ok and not strict) else 1)


def _analyse(plan: Plan, whole: bool = False, agents: int | None = None) -> Analysis:
    with working(f"Analysing {count(len(plan.tasks), 'task')}"):
        return analyze(plan, agents=agents, whole=whole)


def _report(analysis: Analysis, form: str) -> str | bytes:
    if form == "json":
        from workgraph.render.json_report import to_json

        return to_json(analysis)
    if form == "markdown":
        from workgraph.render.markdown import to_markdown

        return to_markdown(analysis)
    from workgraph.render.text import to_text

    if sys.stdout.isatty():
        return to_text(analysis, lambda text, colour: click.style(text, fg=colour, bold=True))
    return to_text(analysis)


@click.command()
@console.plan_argument
@click.option("--write", "in_place", is_flag=True, help="Save the plan in place instead of printing it.")
@console.tag_option
def fix(path: str, in_place: bool, tag: str | None) -> None:
    """Apply the fixes that need no guess about intent."""
    from workgraph.editing.applying import apply_edits, editable, is_native
    from workgraph.editing.saving import save_in_place
    from workgraph.fixing.fixes import recommended
    from workgraph.formats import FORMAT_NAMES
    from workgraph.render.text import printable

    files = console.input_files(path)
    plan = read_plan(path, tag, files)
    if in_place and not (is_native(plan) and Path(path).is_file() and files.keys() == plan.source.files.keys()):
        raise Refusal(
            "--write changes only a YAML or JSON plan file that is named itself. "
            "Leave it out to print the fixed plan, and save that under a new name."
        )
    if not is_native(plan):
        tell(f"This is a {FORMAT_NAMES[plan.format]} plan, so the result is workgraph YAML.")
    fixed = editable(plan)
    analysis = _analyse(fixed)
    with working("Fixing"):
        if fixes := recommended(analysis):
            fixed = apply_edits(fixed, fixes.edits)
    [text] = fixed.source.files.values()
    if not in_place:
        write("\n".join(map(printable, text.splitlines())) + "\n" if sys.stdout.isatty() else text)
    elif fixes:
        [original] = files.values()
        save_in_place(Path(path), original, text)
    tell(f"{fixes.label}." if fixes else "Nothing can be fixed without a guess.")
    if errors := (_analyse(fixed) if fixes else analysis).errors:
        tell(f"{count(len(errors), 'error needs', 'errors need')} your decision: see `workgraph check`.")


@click.command()
@console.plan_argument
@click.option("--to", type=click.Choice(["yaml", "json", "csv", "dot", "mermaid", "svg", "html"]), required=True)
@console.all_option
@console.tag_option
def export(path: str, to: str, whole: bool, tag: str | None) -> None:
    """Convert or draw a plan, to standard output."""
    from workgraph.render import dot, exports, html

    plan = read_plan(path, tag)
    if to in exports.PLAN_WRITERS:
        write(exports.PLAN_WRITERS[to](plan))
        return
    analysis = _analyse(plan, whole)
    picture = exports.whole_picture(analysis) if to in exports.GRAPH_WRITERS else exports.bounded_picture(analysis)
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
def schema() -> None:
    """Print the JSON Schema of a plan."""
    from workgraph.formats.native.schema import plan_schema

    write(json.dumps(plan_schema(), indent=2) + "\n")
