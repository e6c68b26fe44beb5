"""Repository paths and globs: normalising, overlap and containment."""

from workgraph.paths.index import PathIndex, owners_by_pattern
from workgraph.paths.overlap import common_path, path_outside
from workgraph.paths.pattern import Pattern, has_placeholder, looks_like_path, patterns

__all__ = [
    "PathIndex",
    "Pattern",
    "common_path",
    "has_placeholder",
    "looks_like_path",
    "owners_by_pattern",
    "path_outside",
    "patterns",
]
