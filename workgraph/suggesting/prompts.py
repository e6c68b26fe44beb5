"""A prompt that asks the user's own agent, which can read the repository, for just the missing fields."""

import json
from collections.abc import Iterator, Mapping, Sequence

from workgraph.analysis import Analysis
from workgraph.model import NOTHING, Task
from workgraph.suggesting.suggestions import SUGGESTED_FIELDS, Suggestions, declared, missing_fields
from workgraph.wording import listing, shorten

# An answer takes some 150 tokens for each task, and models tire of a long list before they run out of room.
_MOST_TASKS, _MOST_CHARACTERS = 25, 40_000
_LONGEST_DESCRIPTION = 2500

_OPENING = """\
The tasks below will be shared out among agents that work at the same time. Read the repository, and fill in what each \
task still lacks. Change no file."""
MEANINGS = {
    "writeSet": "every file that it will create, change or delete, from the repository's root. A folder or a glob will "
    "do for new files. Planners forget these, and agents collide in them: lock files and manifests, barrels (index.ts, "
    "__init__.py, mod.rs), registries of routes, commands or migrations, shared configuration, and tests. "
    "Use [] if it changes nothing.",
    "inputs": "the files that it must read, above all those that another task makes. Use [] if there are none.",
    "outputs": "the files that must exist when it is done, from among those that it writes.",
    "check": "one shell command, from the project's own scripts, that exits with an error unless the task is done. "
    'No "|| true", no pipe into tail, and no mere listing.',
}
_EXAMPLES = {
    "writeSet": '["src/export.ts", "src/index.ts", "test/export.test.ts"]',
    "inputs": '["src/schema.ts"]',
    "outputs": '["src/export.ts"]',
    "check": '"npm test -- export"',
}
_CLOSING = """\
Answer with one YAML list in a code block. Give each task's id as it stands here, and only the fields that it lacks. \
Leave out a field that you cannot tell, rather than guess it."""


def prompts(analysis: Analysis, suggestions: Suggestions = NOTHING) -> list[str]:
    """One for each part of the plan that fits an answer, and none if nothing is missing."""
    tasks = {task.id: task for task in analysis.plan.tasks}
    missing = {id: fields for id, fields in missing_fields(analysis).items() if fields}
    texts = {id: "\n".join(_task(tasks[id], missing[id], tasks, suggestions)) for id in missing}
    parts = list(_parts(texts))
    made = []
    for number, ids in enumerate(parts, 1):
        fields = [field for field in SUGGESTED_FIELDS if any(field in missing[id] for id in ids)]
        example = ['- id: "<id>"', *(f"  {field}: {_EXAMPLES[field]}" for field in fields)]
        paragraphs = [
            _OPENING + (f" This is part {number} of {len(parts)}." if parts[1:] else ""),
            "\n".join(f"- {field}: {MEANINGS[field]}" for field in fields),
            *(texts[id] for id in ids),
            _CLOSING,
            "\n".join(["```yaml", *example, "```"]),
        ]
        made.append("\n\n".join(paragraphs) + "\n")
    return made


def _parts(texts: Mapping[str, str]) -> Iterator[list[str]]:
    part: list[str] = []
    size = 0
    for id, text in texts.items():
        if len(part) == _MOST_TASKS or (part and size + len(text) > _MOST_CHARACTERS):
            yield part
            part, size = [], 0
        part.append(id)
        size += len(text)
    yield from [part] if part else []


def _task(task: Task, missing: Sequence[str], tasks: Mapping[str, Task], suggestions: Suggestions) -> Iterator[str]:
    yield f"## id: {json.dumps(task.id, ensure_ascii=False)}" + (f" ({task.title})" if task.title else "")
    yield f"Lacks: {', '.join(missing)}"
    if awaited := [tasks[id] for id in task.depends_on if id in tasks]:
        labels = (f"{each.id} ({shorten(each.title, 60)})" if each.title else each.id for each in awaited)
        yield f"Waits for: {listing(labels, most=8)}"
    for label, field in (
        ("Writes", "writeSet"),
        ("Reads", "inputs"),
        ("Produces", "outputs"),
        ("Verified by", "check"),
    ):
        if known := declared(task, field):
            yield f"{label}: {shorten(', '.join(known), 600)}"
    likely = [each.value for each in suggestions.get(task.id, NOTHING).get("writeSet", ()) if each.likely]
    if likely and "writeSet" in missing:
        yield f"Likely to change, if the code bears it out: {', '.join(likely)}"
    if task.description:
        # Quoted, so that its own headings and fences do not pass for the prompt's.
        yield from (f"> {line}".rstrip() for line in shorten(task.description, _LONGEST_DESCRIPTION).split("\n"))
