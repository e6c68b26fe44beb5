"""The public API as tools for a coding agent. Answers are short: the worst first, capped, with the way to get more."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from workgraph import api, formats
from workgraph.analysis import Analysis
from workgraph.errors import ReadError, WorkgraphError
from workgraph.formats.files.unpacking import decode_files
from workgraph.model import Finding, Plan, Source
from workgraph.render import summary
from workgraph.render.suggestions import to_data
from workgraph.render.verification import conclusion
from workgraph.repository.files import Repository
from workgraph.suggesting.from_repository import history_note
from workgraph.suggesting.prompts import MEANINGS
from workgraph.suggesting.suggestions import missing_fields
from workgraph.wording import shorten

Item = TypeVar("Item")
Answer = dict[str, Any]
PlanPath = Annotated[
    str | None, Field(description="The plan's file or folder, within the project. By default, the server's own plan.")
]
Draft = Annotated[
    str | None,
    Field(description="A draft, in place of `plan`, such as `- {id: api, dependsOn: [db], writeSet: [api/]}`."),
]
Tag = Annotated[str | None, Field(description="Which plan to take, where there are several.")]
Offset = Annotated[int, Field(ge=0, description="How many entries of each list to skip, to get the next ones.")]

_PAGE = 15
_MOST_TASKS_NAMED = 10
_MOST_SUGGESTIONS = 5  # for one field
_LONGEST_DIFF = 4000
_INSTRUCTIONS = """\
workgraph checks a plan of tasks before several agents run it. To plan: call check, add the fields that it says are \
missing (with update, if the plan is in files), and repeat until the verdict is "ready". To lead: call next for the \
briefs to hand out, update to set each task's status, and verify before you merge a task's work."""
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)


class Tools:
    """Each public method is a tool, and its docstring is what the agent reads."""

    def __init__(self, plan: str) -> None:
        self._default, self._root = plan, Path.cwd().resolve()
        self._last: tuple[Source, Analysis] | None = None

    def check(self, plan: PlanPath = None, text: Draft = None, tag: Tag = None, offset: Offset = 0) -> Answer:
        """Check a plan or a draft: its verdict, its faults (worst first), the fields that each task still lacks, and
        how many agents would help. It reads YAML, JSON, tables, Markdown task lists and most planning tools' files."""
        with _politely():
            return _verdict(self._analysis(self._source(plan, tag, text), self._repository()), offset)

    def suggest(self, plan: PlanPath = None, text: Draft = None, tag: Tag = None, offset: Offset = 0) -> Answer:
        """Suggest values for the fields that tasks lack, best first, each with its reason. They are guesses: hold them
        against the code, and pass those that are right to update."""
        with _politely():
            repository = self._repository()
            analysis = self._analysis(self._source(plan, tag, text), repository)
            tasks = map(_best_suggestions, to_data(api.suggest(analysis, repo=repository))["tasks"])
            page = _page("tasks", [task for task in tasks if task.keys() != {"id"}], offset)
            return page | ({"note": note} if repository and (note := history_note(repository)) else {})

    def update(
        self,
        changes: Annotated[
            list[dict[str, Any]] | str,
            Field(
                description='Such as [{"id": "api", "status": "completed"}]. Fields: dependsOn, writeSet, inputs, '
                "outputs, check, duration, agent, and status (pending, running, completed or failed). "
                "A list replaces the old one."
            ),
        ],
        plan: PlanPath = None,
        tag: Tag = None,
        fix: Annotated[
            bool, Field(description="Then add the dependencies that settle conflicts and missing inputs.")
        ] = False,
        dry_run: Annotated[bool, Field(description="Give the diff, and save nothing.")] = False,
    ) -> Answer:
        """Set fields of tasks, and save them in the plan's own files, or in a side file where the format has no place
        for them. An unknown id or a bad value changes nothing. Gives the new verdict."""

        def change(before: Plan) -> Plan:
            after = api.update(before, changes)
            return api.fix(after) if fix else after

        with _politely():
            if dry_run:
                after = change(before := self._read(plan, tag))
            else:
                before, after = api.change_files(lambda: self._read(plan, tag), change)
            commands = api.tool_commands(before, after)
            return {
                "saved": not dry_run,
                "diff": shorten(api.diff(before, after), _LONGEST_DIFF),
                **({"runTheseToFinish": commands} if commands else {}),
                **_verdict(api.analyze(after, repo=self._repository()), 0),
            }

    def next(
        self,
        plan: PlanPath = None,
        tag: Tag = None,
        agents: Annotated[
            int | None, Field(ge=1, le=50, description="The size of the team, busy agents included.")
        ] = None,
        task: Annotated[str | None, Field(description="Give only this task's brief, or why it cannot start.")] = None,
    ) -> Answer:
        """The tasks that can start together now, beside those that are running, most urgent first. Each has a brief
        to hand to an agent. Set a task's status to running, with update, when you hand it out."""
        with _politely():
            analysis = self._analysis(self._source(plan, tag), self._repository())
            return api.next_tasks(analysis, agents, task, plan or self._default).to_data()

    def verify(
        self,
        plan: PlanPath = None,
        tag: Tag = None,
        base: Annotated[str | None, Field(description="The branch that work is merged into. By default, main.")] = None,
        branches: Annotated[
            dict[str, str] | None, Field(description="The branch of each task, by id, where its name does not tell.")
        ] = None,
        offset: Offset = 0,
    ) -> Answer:
        """Hold the work in the repository's branches and worktrees to the plan: files changed outside a write
        set, merge conflicts, branches that lack a dependency's work, and missing outputs. Gives a merge order."""
        with _politely():
            found = api.verify(self._read(plan, tag), base=base, branches=branches or {}, within=self._root)
            work = [
                {**each._asdict(), "changed": len(each.changed), "stray": found.stray[each.task][:_MOST_TASKS_NAMED]}
                for each in found.survey.work
            ]
            return {
                "ok": found.ok,
                "summary": conclusion(found),
                **_page("findings", found.findings, offset, _finding),
                **_page("work", work, offset),
                **_page("mergeOrder", found.survey.merge_order, offset),
            }

    def _repository(self) -> Repository | None:
        """The server's folder, if it is the root of one. Opened for each call, since the work goes on."""
        try:
            return Repository(self._root) if (self._root / ".git").exists() else None
        except ReadError:  # a new project, with no commit yet, can still be planned
            return None

    def _analysis(self, source: Source, repository: Repository | None) -> Analysis:
        """The last one again, while nothing that it rests on has changed."""
        last_source, last = self._last or (None, None)
        if not (last and source == last_source and last.context.facts.agree_with(api.facts_in(repository, last.plan))):
            last = api.analyze(formats.read_source(source), repo=repository, before=last)
            self._last = source, last
        return last

    def _read(self, plan: str | None, tag: str | None) -> Plan:
        return formats.read_source(self._source(plan, tag))

    def _source(self, plan: str | None, tag: str | None, text: str | None = None) -> Source:
        if text is None:
            return formats.source_at(self._inside(plan or self._default), tag)
        if plan is not None:
            raise ToolError("Give plan or text, not both.")
        return Source(decode_files({"draft": text.encode(errors="replace")}), tag)

    def _inside(self, path: str) -> Path:
        """With every link followed, so that none leads out."""
        resolved = (self._root / path.replace("\0", "")).resolve()
        if not resolved.is_relative_to(self._root):
            raise ToolError(f"{path} lies outside the folder that this server was started in.")
        if resolved.exists() and not (resolved.is_file() or resolved.is_dir()):
            raise ToolError(f"{path} is no ordinary file or folder.")
        return resolved.relative_to(self._root)


@contextmanager
def _politely() -> Iterator[None]:
    """The SDK hides the text of any other exception from the agent."""
    try:
        yield
    except WorkgraphError as error:
        raise ToolError(str(error)) from None


def _verdict(analysis: Analysis, offset: int) -> Answer:
    plan, estimate = analysis.plan, analysis.estimate
    lacking = [{"id": id, "lacks": fields} for id, fields in missing_fields(analysis).items() if fields]
    missing = _page("missing", lacking, offset)
    wanted = {field for each in missing["missing"] for field in each["lacks"]}
    return {
        "verdict": analysis.verdict.name,
        "summary": analysis.verdict.summary,
        "read": summary.what_was_read(plan),
        **({"tag": plan.source.choice, "tags": plan.choices[:_PAGE]} if plan.choices else {}),
        "estimate": summary.headline(analysis),
        "usefulAgents": estimate and estimate.useful_agents,
        **_page("findings", analysis.findings, offset, _finding),
        **missing,
        **({"meanings": {field: text for field, text in MEANINGS.items() if field in wanted}} if wanted else {}),
    }


def _best_suggestions(task: Answer) -> Answer:
    fields = {name: values[:_MOST_SUGGESTIONS] for name, values in task.items() if name != "id" and values}
    return {"id": task["id"], **fields}


def _finding(finding: Finding) -> Answer:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "tasks": finding.tasks[:_MOST_TASKS_NAMED],
        "place": summary.place(finding.location),
    }


def _page(name: str, items: Sequence[Item], offset: int, as_data: Callable[[Item], Any] = lambda item: item) -> Answer:
    page: Answer = {name: [as_data(item) for item in items[offset : offset + _PAGE]]}
    if (rest := len(items) - offset - _PAGE) > 0:
        page[f"more{name[0].upper()}{name[1:]}"] = f"{rest:,} more: ask with offset={offset + _PAGE}."
    return page


def make_server(plan: str = ".") -> MCPServer[Any]:
    tools = Tools(plan)
    server: MCPServer[Any] = MCPServer(
        "workgraph", instructions=_INSTRUCTIONS, version=version("workgraph"), log_level="WARNING"
    )
    for tool in (tools.check, tools.suggest, tools.update, tools.next, tools.verify):
        server.add_tool(
            tool,
            description=" ".join((tool.__doc__ or "").split()),
            annotations=_WRITES if tool == tools.update else _READS,
        )
    return server
