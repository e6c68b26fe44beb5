"""Repository paths and globs: reading an entry as it was typed, overlap and containment."""

from workgraph.paths.dressing import Entry
from workgraph.paths.entry import are_plain_files, fails_as_path, looks_like_path, read_entry
from workgraph.paths.index import PathIndex, owners_by_pattern
from workgraph.paths.lists import covering, granted, patterns_of
from workgraph.paths.names import is_clearly_file
from workgraph.paths.overlap import common_path, path_outside
from workgraph.paths.pattern import Pattern, exclusions, has_placeholder, patterns

__all__ = [
    "Entry",
    "PathIndex",
    "Pattern",
    "are_plain_files",
    "common_path",
    "covering",
    "exclusions",
    "fails_as_path",
    "granted",
    "has_placeholder",
    "is_clearly_file",
    "looks_like_path",
    "owners_by_pattern",
    "path_outside",
    "patterns",
    "patterns_of",
    "read_entry",
]
