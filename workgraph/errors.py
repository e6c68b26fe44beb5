"""The ways in which workgraph refuses, each with a cause that a user can act on."""


class WorkgraphError(Exception):
    """`str()` gives the place and the cause."""

    def __init__(self, cause: str, file: str = "", line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        if self.line is None:
            return f"{self.file}: {self.cause}" if self.file else self.cause
        return f"{self.file}:{self.line}: {self.cause}" if self.file else f"line {self.line}: {self.cause}"


class ReadError(WorkgraphError):
    """The input is no plan, is damaged, or is past a limit."""


class LimitError(ReadError):
    """The input is past a limit. Unlike other damage, this is never passed over."""


class EditError(WorkgraphError):
    """A change was refused, or could not be saved. The plan and its files are as they were."""


class UnwritableError(EditError):
    """The plan's own format cannot hold a change that workgraph's could."""


class StaleError(EditError):
    """A file has changed since it was read."""
