"""The sizes past which input is refused."""

from dataclasses import dataclass

from workgraph.errors import LimitError


@dataclass(frozen=True, slots=True)
class Limit:
    most: int
    name: str

    def enforce(self, amount: float, file: str = "", line: int | None = None) -> None:
        if amount > self.most:
            raise LimitError(f"This is past the limit of {self.name}.", file, line)


class Budget:
    """The bytes unpacked so far, over all the files of one input."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, amount: int) -> None:
        self.spent += amount
        INPUT_BYTES.enforce(self.spent)


INPUT_BYTES = Limit(50_000_000, "50 MB of input")
WORKERS = Limit(25_000, "25,000 workers (tasks, with each worker of a fan-out counted)")
DEPENDENCIES = Limit(250_000, "250,000 dependencies")
NESTING = Limit(100, "100 levels of nesting")
NAME_LENGTH = Limit(1_000, "1,000 characters in an id or a path")
PATHS = Limit(300_000, "300,000 paths in one plan, with each choice in braces counted")
GLOB_EXPANSIONS = Limit(1_000, "1,000 expansions of one glob")
EXCLUSIONS = Limit(100, "100 exclusions in one list of paths")
# Far more than the largest plan needs. 50 MB of one-letter values would take gigabytes to hold.
VALUES = Limit(3_000_000, "3,000,000 keys and values in one file")
MARKDOWN_PARTS = Limit(10_000, "10,000 tables or fenced blocks in one file")
