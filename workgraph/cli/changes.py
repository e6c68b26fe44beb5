"""suggest, update and fix: the commands that complete and mend a plan."""

from collections.abc import Callable
from pathlib import Path

import click

from workgraph import api, formats
from workgraph.analysis import Analysis
from workgraph.cli import console
from workgraph.cli.console import Given, Refusal, tell, working, write_text
from workgraph.errors import UnwritableError
from workgraph.model import Plan
from workgraph.wording import count, listing, quote

write_option = click.option("--write", "in_place", is_flag=True, help="Save the changes in the plan's own files.")


@click.command()
@console.takes_plan
@console.format_option("text", "json", "yaml", "prompt")
@click.option("--part", type=click.IntRange(1), metavar="N", help="Print only this part of a long prompt.")
@console.all_option
def suggest(given: Given, form: str, part: int | None, whole: bool) -> None:
    """Suggest values for the missing fields, or print a prompt that asks your agent for them."""
    from workgraph.render import suggestions
    from workgraph.repository.files import Repository
    from workgraph.suggesting.from_repository import history_note

    analysis = given.analyse(whole=whole)
    repository = Repository(given.repo) if given.repo else None
    if repository and (note := history_note(repository)):
        tell(note)
    if form == "prompt":
        _write_prompts(api.prompts(analysis, repo=repository), part)
        return
    found = api.suggest(analysis, repo=repository)
    if form == "json":
        console.write_json(suggestions.to_data(found))
    elif form == "yaml":
        write_text(suggestions.to_yaml(analysis.plan, found))
    else:
        write_text(suggestions.to_text(found) or "There is nothing to suggest.\n")
        if analysis.verdict.gaps:
            tell("Your own agent can name far more: `workgraph suggest --format prompt` asks it.")


def _write_prompts(prompts: list[str], part: int | None) -> None:
    if not prompts:
        tell("No task lacks a field, so there is nothing to ask.")
    elif part and part > len(prompts):
        raise Refusal(f"The prompt has only {count(len(prompts), 'part')}.")
    else:
        write_text(prompts[part - 1] if part else f"\n{'=' * 40}\n\n".join(prompts))
        if prompts[1:] and not part:
            tell(f"That is {len(prompts)} parts, each for one answer. --part N prints one.")


@click.command()
@console.takes_plan
@click.argument("changes_path", metavar="CHANGES")
@write_option
def update(given: Given, changes_path: str, in_place: bool) -> None:
    """Set fields from a list of {id, field: value}, or from a chat answer that holds one.

    CHANGES is a file, or - for standard input. Prints a diff, unless --write is given.
    """
    if given.path == changes_path == "-":
        raise Refusal("Only one of PLAN and CHANGES can come from standard input.")
    if Path(changes_path).is_dir():
        raise Refusal(f"{changes_path} is a folder. CHANGES is a file, or - for standard input.")
    data = console.input_files(changes_path)["stdin" if changes_path == "-" else Path(changes_path).name]
    changes = formats.decode_text(data)[0] if data else ""
    given = given._replace(tag=given.tag or _other_than(Path(changes_path), given.path, given.format))
    before, after = _change(given, lambda plan: api.update(plan, changes), in_place)
    if not in_place:
        write_text(api.diff(before, after))
    _tell_outcome(given, before, after, in_place)


def _other_than(changes: Path, path: str, source_format: str | None) -> str | None:
    """An answer that was saved in the plan's folder looks like a plan too. If it would be taken, gives the next one."""
    if not (Path(path).is_dir() and changes.resolve().is_relative_to(Path(path).resolve())):
        return None
    plan = formats.load(path, None, source_format)
    if Path(plan.source.path_of(plan.location.file)).resolve() != changes.resolve():
        return None
    if not (other := next((choice for choice in plan.choices if choice != plan.source.choice), None)):
        raise Refusal(f"{path} holds no plan but the changes themselves.")
    tell(f"Took {quote(other)}. Move {changes} away afterwards, or other commands will take it for the plan.")
    return other


@click.command()
@console.takes_plan
@click.option("--diff", "as_diff", is_flag=True, help="Print only what would change.")
@write_option
def fix(given: Given, as_diff: bool, in_place: bool) -> None:
    """Apply the fixes that need no guess about intent, and print the plan."""
    if as_diff and in_place:
        raise Refusal("Give --diff or --write, not both.")
    analyses: list[Analysis] = []  # one for each try to save

    def fixed(plan: Plan) -> Plan:
        analyses.append(api.analyze(plan, repo=given.repo))
        return (api.fix if as_diff or in_place else _fix_in_one_file)(analyses[-1])

    before, after = _change(given, fixed, in_place)
    if as_diff:
        write_text(api.diff(before, after))
    elif not in_place:
        write_text(next(iter(after.source.files.values())))
    if after == before:
        tell("Nothing can be fixed without a guess.")
    if errors := _tell_outcome(given, before, after, in_place, analyses[-1]).errors:
        tell(f"{count(len(errors), 'error needs', 'errors need')} your decision: see `workgraph check`.")


def _fix_in_one_file(analysis: Analysis) -> Plan:
    """Only one text can be printed, so a plan of several files, or of none that can be written, becomes YAML."""
    from workgraph.editing.applying import converted

    plan = analysis.plan
    try:
        is_one_text = len(plan.source.files) == 1 and plan.format != "xlsx"
        if is_one_text and len((fixed := api.fix(analysis)).source.files) == 1:
            return fixed
    except UnwritableError:
        pass
    tell(f"This {formats.FORMAT_NAMES[plan.format]} plan is printed as workgraph YAML. --diff shows its own files.")
    return api.fix(converted(plan))


def _change(given: Given, change: Callable[[Plan], Plan], in_place: bool) -> tuple[Plan, Plan]:
    def changed(plan: Plan) -> Plan:
        with working("Changing the plan"):
            return change(plan)

    if not in_place:
        return (plan := given.read()), changed(plan)
    if given.path == "-":
        raise Refusal("--write needs the plan's own file or folder, and not standard input.")
    return api.change_files(given.read, changed)


def _tell_outcome(given: Given, before: Plan, after: Plan, saved: bool, earlier: Analysis | None = None) -> Analysis:
    """`earlier` is the analysis of `before`, if one is at hand."""
    from workgraph.editing.saving import files_to_save
    from workgraph.render.text import verdict_change

    analysis = given.analyse(after, before=earlier)
    if after == before:
        return analysis
    if saved and (files := files_to_save(before, after)):
        tell(f"Saved {listing(map(before.source.path_of, files))}.")
    if after.format == before.format and (commands := api.tool_commands(before, after)):
        tell(f"{formats.FORMAT_NAMES[before.format]} keeps the plan in its own database. Run these to finish:")
        for command in commands:
            write_text(command + "\n") if saved else tell(command)
    tell(verdict_change(earlier or given.analyse(before, before=analysis), analysis))
    return analysis
