"""The name under which the page imports `inert`."""

from workgraph.formats.tables.cells import inert

__all__ = ["inert"]
