"""The project's own commands that could serve as a task's check."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence

from workgraph.repository.facts import manager_of
from workgraph.repository.files import Repository, nearest_above
from workgraph.repository.lookups import lock_file
from workgraph.repository.scripts import scripts_in
from workgraph.suggesting.layout import test_name
from workgraph.suggesting.suggestions import Suggestion

_SCRIPTS = ("test", "check", "typecheck", "type-check", "build", "lint")  # those that prove most come first
_TEST_COMMANDS = {"Cargo.toml": "cargo test", "go.mod": "go test ./..."}
_MANIFESTS = ("package.json", "pyproject.toml", "pytest.ini", *_TEST_COMMANDS)
_MOST_CHECKS = 4


def checks_for(files: Sequence[str], repository: Repository) -> list[Suggestion]:
    """For a task that changes these files, the surest first: the commands of their package, then of the whole."""
    manifests = (nearest_above(path, _MANIFESTS, repository.files) for path in (*files, "."))
    manifest = next(filter(None, manifests), "")
    found = [*_of_package(manifest, files, repository), *_scripts("make", "make", "", repository)]
    return [*found, *_scripts("just", "just", "", repository)][:_MOST_CHECKS]


def _of_package(manifest: str, files: Sequence[str], repository: Repository) -> Iterator[Suggestion]:
    folder, name = posixpath.split(manifest)
    manager = manager_of(posixpath.basename(lock_file(repository, manifest)))
    text = repository.text(manifest)
    if name == "package.json":
        scripts = _scripts("npm", f"{manager or 'npm'} run", folder, repository)
        # `npm init` writes a test script that always fails.
        yield from (each for each in scripts if not (each.value.endswith(" test") and "no test specified" in text))
    elif name in _TEST_COMMANDS:
        yield Suggestion(_within(folder, _TEST_COMMANDS[name]), f"It runs the tests of {manifest}.")
    elif "pytest" in text:
        pytest = f"{manager} run pytest" if manager else "pytest"
        for path in files:
            if (
                path.endswith(".py")
                and test_name(path)
                and nearest_above(path, _MANIFESTS, repository.files) == manifest
            ):
                command = f"{pytest} {shlex.quote(path.removeprefix(f'{folder}/'))}"
                yield Suggestion(_within(folder, command), "It runs a test that the task is expected to change.")
                break
        yield Suggestion(_within(folder, pytest), f"{manifest} names pytest.")


def _scripts(runner: str, command: str, folder: str, repository: Repository) -> Iterator[Suggestion]:
    file, names = scripts_in(repository, runner, folder)
    for name in _SCRIPTS:
        if name in (names or ()):
            yield Suggestion(_within(folder, f"{command} {name}"), f"{file} defines it.")


def _within(folder: str, command: str) -> str:
    return f"cd {shlex.quote(folder)} && {command}" if folder else command
