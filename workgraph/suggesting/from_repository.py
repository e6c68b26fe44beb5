"""What a repository suggests for each task's fields."""

from collections.abc import Callable, Sequence

from workgraph.analysis import Analysis
from workgraph.model import Plan, Task
from workgraph.paths import covering, granted
from workgraph.repository.files import Repository, own_files
from workgraph.repository.git import is_shallow
from workgraph.suggesting.commands import checks_for
from workgraph.suggesting.evidence import Evidence
from workgraph.suggesting.ranking import ranked_files
from workgraph.suggesting.suggestions import MOST_SUGGESTIONS, Suggestion, Suggestions, declared, missing_fields

_MOST_FORGOTTEN = 5  # files for a task that has a write set
# The documents of planning tools read much like any task. The last may also be the name of a project's own folder.
_PLANNING_FOLDERS, _BACKLOG = (".planning", ".taskmaster", ".beads", ".kiro", ".backlog", "openspec"), "backlog"


def from_repository(analysis: Analysis, repository: Repository) -> Suggestions:
    """For every task in scope. Raises ReadError."""
    missing, by_id = missing_fields(analysis), {task.id: task for task in analysis.relations.tasks}
    if not missing:
        return {}
    evidence = Evidence([by_id[id] for id in missing], repository, _work_files(analysis.plan, repository))
    is_shared = covering(granted(analysis.plan.shared_writes))
    return {id: _for_task(by_id[id], fields, evidence, is_shared) for id, fields in missing.items()}


def _work_files(plan: Plan, repository: Repository) -> Callable[[str], bool]:
    """Tells the project's files from those of the plan and its tool."""
    own = own_files(plan, repository.git.root)
    own += [*_PLANNING_FOLDERS, *(_BACKLOG for path in own[:1] if path.startswith(f"{_BACKLOG}/"))]
    starts = tuple({f"{path}/" for path in own if path.rpartition("/")[0] not in own})
    return lambda path: not f"{path}/".startswith(starts)


def _for_task(
    task: Task, missing: Sequence[str], evidence: Evidence, is_shared: Callable[[str], bool]
) -> dict[str, Sequence[Suggestion]]:
    own, is_declared = evidence.of_task[task.id], covering(granted(declared(task, "writeSet")))

    def is_ignored(path: str) -> bool:
        return path not in evidence.files and evidence.repository.exists(path)

    def is_wanted(path: str) -> bool:
        return not (is_declared(path) or is_shared(path) or is_ignored(path))

    most = MOST_SUGGESTIONS if "writeSet" in missing else _MOST_FORGOTTEN if task.write_set else 0
    files = ranked_files(task, evidence, is_wanted, most)
    offers = {
        "inputs": [
            Suggestion(path, "The task names it, and does not say that it changes it.")
            for path, strength in own.named.items()
            if strength == 1 and path in evidence.files and path not in own.edited and not is_declared(path)
        ],
        "outputs": [
            Suggestion(path, "The task says that it makes this file, which does not exist yet.")
            for path, strength in own.edited.items()
            if strength == 1 and path not in evidence.files and is_wanted(path)
        ],
        "check": checks_for([*own.declared, *(each.value for each in files[:5])], evidence.repository)
        if "check" in missing
        else [],
    }
    return {"writeSet": files, **{field: values for field, values in offers.items() if field in missing}}


def history_note(repository: Repository) -> str:
    """What to tell the user beside the suggestions. Empty if the history is whole."""
    return (
        "This clone is shallow, so the suggestions draw on only part of the history. "
        "`git fetch --unshallow` gets the rest."
        if is_shallow(repository.git)
        else ""
    )
