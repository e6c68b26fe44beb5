"""What the rules ask of a repository. The answers are kept, so that a link can show the same without the repository."""

from collections.abc import Callable, Mapping
from typing import Literal

from workgraph.model import NOTHING

Question = Literal[
    "exists",  # of a path or a glob: "yes" or "no"
    "near",  # of a path that does not exist: one that does, and may have been meant
    "slip",  # of a path that is to be written: the same, if it is new and a single slip away
    "lacks script",  # of "RUNNER NAME FOLDER": the file that would have to define it
    "near script",  # of the same: a name that is defined
    "lock file",  # of a manifest
    "barrel",  # of a new file: the file beside it that lists its neighbours
    "busy",  # of nothing: "PATH CHANGES COMMITS" for each much-changed file, with zero bytes between
    "shallow",  # of nothing: "yes" if the clone lacks older history
]
# By the name of a manifest.
LOCK_FILES = {
    "package.json": ("pnpm-lock.yaml", "package-lock.json", "yarn.lock", "bun.lock", "bun.lockb"),
    "Cargo.toml": ("Cargo.lock",),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "go.mod": ("go.sum",),
    "Gemfile": ("Gemfile.lock",),
    "composer.json": ("composer.lock",),
}
_MANAGERS = {"package-lock.json": "npm", "Gemfile.lock": "bundle"}  # the others are named in their lock file


def manager_of(lock_file: str) -> str:
    """The program that writes a lock file of this name. Empty for no name."""
    return _MANAGERS.get(lock_file) or lock_file.partition(".")[0].removesuffix("-lock").lower()


class Facts:
    """From a repository, or from the record of one. An empty answer means that nothing is known to be amiss."""

    def __init__(
        self, known: Mapping[str, str] = NOTHING, look_up: Callable[[Question, str], str] | None = None
    ) -> None:
        self._known, self._look_up = known, look_up
        self._answers: dict[tuple[Question, str], str] = {}

    def __bool__(self) -> bool:
        return bool(self._known or self._look_up)

    def ask(self, question: Question, subject: str = "") -> str:
        if (key := (question, subject)) not in self._answers:
            self._answers[key] = self._look_up(*key) if self._look_up else self._known.get(": ".join(key), "")
        return self._answers[key]

    def record(self) -> dict[str, str]:
        """All that has been learnt, and no more of the repository."""
        return {": ".join(key): answer for key, answer in list(self._answers.items()) if answer}

    def agree_with(self, other: "Facts") -> bool:
        """Whether the other gives the same answer to all that has been asked here."""
        return bool(self) == bool(other) and all(other.ask(*key) == was for key, was in list(self._answers.items()))
