"""Which inputs, scripts and files a task counts on, although the repository lacks them and no task makes them."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from workgraph.checks.artifacts import Supply
from workgraph.checks.commands import commands_of
from workgraph.lazy import regex
from workgraph.paths import is_clearly_file, looks_like_path, patterns, read_entry
from workgraph.relations import Relations
from workgraph.repository.facts import Facts

_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_TAKE_A_FILE = frozenset("python python3 node bash sh ruby tsx ts-node pytest bats rspec".split())
_PLAIN = regex(r"[\w.:/@+-]+")
_CHOOSES_A_PLACE = regex(
    r"-[CFfrw]$|--(?:prefix|filter|workspaces?|cwd|dir|directory|file|recursive|justfile|if-present)\b"
)


class Missing(NamedTuple):
    name: str  # the input's entry, the script or the file
    near: str  # what may have been meant, or nothing
    defined_in: str = ""  # for a script


def missing_inputs(
    relations: Relations, supplies: Mapping[int, Sequence[Supply]], facts: Facts
) -> dict[int, list[Missing]]:
    found: dict[int, list[Missing]] = {}
    for node, supplied in supplies.items():
        for entry, earlier, unordered, _, completed in supplied:
            if earlier or unordered or completed or not looks_like_path(entry) or facts.ask("exists", entry) != "no":
                continue
            path = next(iter(read_entry(entry).paths), entry)
            # Some tools list a file that a task creates among those to read.
            if not _writers(relations, path) >> node & 1 or facts.ask("slip", path):
                found.setdefault(node, []).append(Missing(entry, facts.ask("near", path)))
    return found


def missing_scripts(relations: Relations, facts: Facts) -> dict[int, list[Missing]]:
    """Not where the task, or one before it, may add what is missing."""
    found: dict[int, list[Missing]] = {}
    for node, task in enumerate(relations.tasks):
        earlier = relations.ancestors[node]
        if task.check and not earlier & relations.undeclared:
            for runner, name, folder in dict.fromkeys(call for check in task.check for call in _calls(check)):
                call = f"{runner} {name} {folder}"
                file = facts.ask("lacks script", call) if runner else name * (facts.ask("exists", name) == "no")
                if file and not earlier & _writers(relations, file) and not _was_to_be_written(relations, file):
                    near = facts.ask("near script", call) if runner else facts.ask("near", name)
                    found.setdefault(node, []).append(Missing(name, near, file if runner else ""))
    return found


def _writers(relations: Relations, path: str) -> int:
    writers = 0
    for pattern in patterns(path):
        writers |= relations.writes.exclusive.owners_meeting(pattern) | relations.writes.merged.owners_meeting(pattern)
    return writers


def _was_to_be_written(relations: Relations, path: str) -> bool:
    """By a completed task, whose branch may not be merged yet."""
    return any(path in (task.write_set or ()) for task in relations.out_of_scope)


def _calls(check: str) -> Iterator[tuple[str, str, str]]:
    """The runner, name and folder of each script that the check surely calls. A file has no runner."""
    folder = ""
    for program, *arguments in filter(None, commands_of(check)):
        arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
        operands = [word for word in arguments if not word.startswith("-") and "=" not in word]
        if program == "cd":
            folder = posixpath.normpath(posixpath.join(folder, *operands[:1])).removeprefix(".") if operands else ".."
        if not re.fullmatch(r"(?:[\w@][\w.@/-]*)?", folder):
            return  # it has left the repository, or gone where only a variable tells
        if program in (*_PACKAGE_RUNNERS, "make", "just"):
            if not any(map(_CHOOSES_A_PLACE.match, arguments)):
                runner = "npm" if program in _PACKAGE_RUNNERS else program
                yield from (
                    (runner, name, folder) for name in _script_names(program, operands) if _PLAIN.fullmatch(name)
                )
        else:
            files = [
                word.partition("::")[0] for word in operands[:1] if program in _TAKE_A_FILE and word == arguments[0]
            ]
            own = [program] if program.startswith(("./", "scripts/")) and "node_modules" not in program else []
            for file in (*own, *filter(is_clearly_file, files)):
                if _PLAIN.fullmatch(file) and not re.match(r"(?:\./)?(?:dist|build|out|target)/", file):
                    yield "", posixpath.normpath(posixpath.join(folder, file)), folder


def _script_names(program: str, operands: Sequence[str]) -> Sequence[str]:
    if program == "make":
        return [name for name in operands if not name.isdigit()]
    if program == "just" or (operands[:1] == ["test"] and program != "bun"):
        return operands[:1]
    # `yarn x` and `bun run x` may also start an installed program, but no program has a colon in its name.
    name = operands[1:2] if operands[:1] == ["run"] else operands[:1]
    return name if (operands[:1] == ["run"] and program in ("npm", "pnpm")) or ":" in "".join(name) else []
