"""Runs git so that it changes nothing, and starts no program that the repository's configuration names."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from workgraph.errors import ReadError

_OLDEST = (2, 39)  # the first that merges many pairs in one run, without a work tree
_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.splitIndex": "false",  # or even a private index would leave a part in the repository
    "log.showSignature": "false",
    "color.ui": "false",
    "diff.relative": "false",
}
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",  # or `status` would refresh the index
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
    **{f"GIT_{who}_{what}": "workgraph" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
}
_KEPT_VARIABLES = (
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CEILING_DIRECTORIES",
    "GIT_EXEC_PATH",
)
# A filter is switched off, and git's own merge of lines stands in for a merge driver.
_STAND_INS = {"clean": "", "smudge": "", "process": "", "required": "false", "driver": "git merge-file %A %O %B"}


@dataclass(frozen=True)
class Git:
    root: Path  # of a work tree
    environment: Mapping[str, str]

    def run(self, *arguments: str, input: str = "", may_fail: bool = False) -> str:
        """Its output, in which a name that is not UTF-8 keeps its bytes. Raises ReadError."""
        return os.fsdecode(self.run_for_bytes(*arguments, input=os.fsencode(input), may_fail=may_fail))

    def run_for_bytes(self, *arguments: str, input: bytes = b"", may_fail: bool = False) -> bytes:
        try:
            command = ["git", "-C", str(self.root), *arguments]
            done = subprocess.run(command, input=input, capture_output=True, env=self.environment)
        except FileNotFoundError:
            raise ReadError("Reading a repository needs git, which is not installed or not on the PATH.") from None
        if done.returncode and not may_fail:
            lines = done.stderr.decode(errors="replace").strip().splitlines() or ["It gave no reason."]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0]).removeprefix("fatal: ")
            raise ReadError(f"git could not read this repository: {cause}", str(self.root))
        return done.stdout

    def names(self, *arguments: str) -> list[str]:
        """For output whose entries end in a zero byte."""
        return self.run(*arguments).split("\0")[:-1]

    def commit(self, name: str) -> str | None:
        """The id of the commit that the name stands for."""
        found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", may_fail=True)
        return found.strip() or None

    def having(self, **variables: str) -> "Git":
        return replace(self, environment={**self.environment, **variables})

    def at(self, root: Path) -> "Git":
        """For a work tree, which may have a configuration of its own."""
        there = replace(self, root=root)
        pattern = rf"^(filter|merge)\..+\.({'|'.join(_STAND_INS)})$"
        keys = there.run("config", "-z", "--name-only", "--get-regexp", pattern, may_fail=True).split("\0")[:-1]
        settings = _SETTINGS | {key: _STAND_INS[key.rpartition(".")[2]] for key in keys}
        return there.having(**_as_variables(settings))

    @contextmanager
    def with_scratch(self) -> Iterator["Git"]:
        """One that puts the objects of trial merges and snapshots in a temporary folder."""
        objects = self.run("rev-parse", "--path-format=absolute", "--git-path", "objects").removesuffix("\n")
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "info").mkdir()
            Path(scratch, "info/alternates").write_bytes(os.fsencode(objects) + b"\n")
            yield self.having(GIT_OBJECT_DIRECTORY=scratch)


def _as_variables(settings: Mapping[str, str]) -> dict[str, str]:
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def open_repository(folder: str | Path) -> Git:
    """The work tree that holds the folder. Raises ReadError if there is none, or it has no commit."""
    # Inside a hook, git's own variables would point every command at the hook's repository and index.
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name in _KEPT_VARIABLES
    }
    git = Git(Path(folder), {**inherited, **_ENVIRONMENT, **_as_variables(_SETTINGS)})
    version = Git(Path(), git.environment).run("version").strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST:
        raise ReadError(f"This needs git {_OLDEST[0]}.{_OLDEST[1]} or later, and found {version}.")
    git = git.at(Path(git.run("rev-parse", "--show-toplevel").removesuffix("\n")))
    if not git.commit("HEAD") and not git.run("for-each-ref", "--count=1"):
        raise ReadError("This repository is empty. Make a first commit, and try again.", str(git.root))
    return git


def is_shallow(git: Git) -> bool:
    return git.run("rev-parse", "--is-shallow-repository").strip() == "true"


def shown(name: str) -> str:
    """A name that came from git, as text that can be written out."""
    return os.fsencode(name).decode(errors="backslashreplace")
