"""A whole list of entries, in which `!glob` takes paths away from the others."""

from collections.abc import Callable, Iterable, Mapping

from workgraph.paths.entry import read_entry
from workgraph.paths.overlap import common_path, path_outside
from workgraph.paths.pattern import Pattern, exclusions, patterns


def patterns_of(entries: Iterable[str]) -> dict[Pattern, str]:
    """Each pattern, with the exclusions that touch it, and the entry that it comes from."""
    entries = tuple(entries)
    if "!" not in "".join(entries):
        return {pattern: entry for entry in entries for pattern in patterns(entry)}
    holes = [(at, hole) for at, entry in enumerate(entries) for hole in exclusions(entry)]
    found = {}
    for at, entry in enumerate(entries):
        for pattern in patterns(entry):
            # As in .gitignore, an entry that follows an exclusion and lies within it is put back.
            without = [
                hole
                for place, hole in holes
                if common_path(pattern, hole) and (place > at or path_outside(pattern, [hole]))
            ]
            if not without or path_outside(pattern, without):
                found[pattern._replace(without=tuple(without))] = entry
    return found


def granted(entries: Iterable[str]) -> list[str]:
    """Those that count in a list that allows something. `all but src/auth/` must not allow what it names."""
    return [entry for entry in entries if read_entry(entry).clear]


def covering(entries: Iterable[str] | Mapping[Pattern, str]) -> Callable[[str], bool]:
    """A test of whether the list covers a file. The file's name is literal: `{name}.html` is no glob there."""
    listed = entries if isinstance(entries, Mapping) else patterns_of(entries)
    files = {pattern.text for pattern in listed if pattern.kind == "file"}.union(listed.values())
    wider = [pattern for pattern in listed if pattern.kind != "file"]

    def covers(name: str) -> bool:
        segments = tuple(name.replace("*", "\0").replace("?", "\0").split("/"))
        file = Pattern(name, segments, "file")
        beneath_file = any("/".join(segments[:depth]) in files for depth in range(1, len(segments)))
        return name in files or beneath_file or not path_outside(file, wider)

    return covers
