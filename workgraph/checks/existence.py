"""Which inputs, scripts and files a task counts on, although the repository lacks them and no task makes them."""

import posixpath
from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from workgraph.checks.artifacts import Supply
from workgraph.checks.commands import scripts_of
from workgraph.checks.programs import program_of
from workgraph.checks.shell import Command, Script
from workgraph.graph import union
from workgraph.lazy import regex
from workgraph.paths import is_clearly_file, looks_like_path, patterns, read_entry
from workgraph.relations import Relations
from workgraph.repository.facts import Facts

_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_TAKE_A_FILE = frozenset("python python3 node bash sh ruby tsx ts-node pytest bats rspec".split())
_TAKE_NO_VALUE = frozenset({"-q", "-v", "-vv", "-x", "-u", "--test"})
_COMPILERS = frozenset("cc gcc g++ clang cmake make go cargo rustc zig".split())
_UNKNOWN_FOLDER = "/"
_PLAIN = regex(r"[\w.:/@+-]+")
_CHOOSES_A_PLACE = regex(
    r"-[CFfrw]|--(?:prefix|filter|workspaces?|cwd|dir|directory|file|recursive|justfile|if-present)\b"
)
_IN_THE_REPOSITORY = regex(r"(?!\.\.)(?:[\w@.][\w.@/-]*)")
_MADE_BY_A_BUILD = regex(r"(?:dist|build|out|target|node_modules|venv|\.(?!github/|ci/)\w+)/")


class _Call(NamedTuple):
    runner: str  # npm, make or just, or nothing for a file
    name: str
    folder: str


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
    """By node. A script does not count as missing if the task, or one before it, may add it."""
    found: dict[int, list[Missing]] = {}
    for node, task in enumerate(relations.tasks):
        earlier = relations.ancestors[node]
        if task.check and not earlier & relations.undeclared:
            for call in dict.fromkeys(call for check in task.check for call in _calls(check)):
                if missing := _missing(call, facts):
                    file = missing.defined_in or missing.name
                    if not earlier & _writers(relations, file) and not _was_to_be_written(relations, file):
                        found.setdefault(node, []).append(missing)
    return found


def _missing(call: _Call, facts: Facts) -> Missing | None:
    if not call.runner:
        return Missing(call.name, facts.ask("near", call.name)) if facts.ask("exists", call.name) == "no" else None
    file = facts.ask("lacks script", " ".join(call))
    return Missing(call.name, facts.ask("near script", " ".join(call)), file) if file else None


def _writers(relations: Relations, path: str) -> int:
    indexes = relations.writes.exclusive, relations.writes.merged
    return union(index.owners_meeting(pattern) for pattern in patterns(path) for index in indexes)


def _was_to_be_written(relations: Relations, path: str) -> bool:
    """By a completed task, whose branch may not be merged yet."""
    return any(path in (task.write_set or ()) for task in relations.out_of_scope)


def _calls(check: str) -> Iterator[_Call]:
    """Each script or file that the check surely calls."""
    for script in scripts_of(check):
        compiles = False
        for words, folder in _with_folders(script, "."):
            if words and _IN_THE_REPOSITORY.fullmatch(folder):
                yield from _calls_of(words, folder, may_be_built=compiles)
            compiles |= bool(words) and words[0] in _COMPILERS


def _with_folders(script: Script, folder: str) -> Generator[tuple[Sequence[str], str], None, str]:
    """The words of each program, with the folder that it runs in. Returns the folder that the script ends in."""
    if not isinstance(script, Command):
        inner = folder
        for part in script.parts:
            inner = yield from _with_folders(part, inner)
        return folder if script.kind in ("subshell", "|", "&") else inner
    match script.words:
        case ["cd" | "pushd", target] if target != "-":
            return posixpath.normpath(posixpath.join(folder, target))
        case ["cd" | "pushd" | "popd", *_]:
            return _UNKNOWN_FOLDER
        case ["docker" | "docker-compose", *_]:  # a container has files of its own
            return folder
    yield program_of(script), folder
    return folder


def _calls_of(words: Sequence[str], folder: str, may_be_built: bool) -> Iterator[_Call]:
    program, arguments = words[0], list(takewhile(lambda word: word != "--", words[1:]))
    operands = [word for word in arguments if not word.startswith("-") and "=" not in word]
    if program in (*_PACKAGE_RUNNERS, "make", "just"):
        if not any(map(_CHOOSES_A_PLACE.match, arguments)):
            runner = "npm" if program in _PACKAGE_RUNNERS else program
            names = filter(_PLAIN.fullmatch, _script_names(program, operands))
            yield from (_Call(runner, name, "" if folder == "." else folder) for name in names)
        return
    files = [program] if program.startswith(("./", "scripts/")) and (not may_be_built or ".sh" in program) else []
    # After any other option, the first word may be that option's value.
    first = next((word for word in arguments if word not in _TAKE_NO_VALUE), "").partition("::")[0]
    if program in _TAKE_A_FILE and not first.startswith("-") and is_clearly_file(first):
        files.append(first)
    for file in filter(_PLAIN.fullmatch, files):
        if not _MADE_BY_A_BUILD.match(file.removeprefix("./")):
            yield _Call("", posixpath.normpath(posixpath.join(folder, file)), folder)


def _script_names(program: str, operands: Sequence[str]) -> Sequence[str]:
    if program == "make":
        return [name for name in operands if not name.isdigit()]
    if program == "just" or (operands[:1] == ["test"] and program != "bun"):
        return operands[:1]
    # `yarn x` and `bun run x` may also start an installed program, but no program has a colon in its name.
    says_run = operands[:1] in (["run"], ["run-script"])
    names = operands[1:2] if says_run else operands[:1]
    return names if (says_run and program in ("npm", "pnpm")) or ":" in "".join(names) else []
