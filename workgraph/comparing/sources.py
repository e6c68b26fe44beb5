"""A unified diff of two sources."""

from collections.abc import Iterator, Sequence

from workgraph.editing.lines import Change, changed_lines
from workgraph.model import Source

_CONTEXT = 3


def source_diff(before: Source, after: Source) -> str:
    """Empty if no line differs."""
    lines = []
    for name in dict.fromkeys([*before.files, *after.files]):
        old, new = (_lines(source.files.get(name, "")) for source in (before, after))
        if old != new:
            lines.append(f"--- a/{name}" if name in before.files else "--- /dev/null")
            lines.append(f"+++ b/{name}" if name in after.files else "+++ /dev/null")
            lines += (line for hunk in _hunks(changed_lines(old, new)) for line in _hunk_lines(hunk, old, new))
    return "".join(line + "\n" for line in lines)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _hunks(changes: Iterator[Change]) -> list[list[Change]]:
    hunks: list[list[Change]] = []
    for change in changes:
        if not hunks or change[0] - hunks[-1][-1][1] > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    return hunks


def _hunk_lines(hunk: Sequence[Change], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    lead, tail = min(_CONTEXT, hunk[0][0]), min(_CONTEXT, len(old) - hunk[-1][1])
    done = hunk[0][0] - lead
    yield f"@@ -{_range(done, hunk[-1][1] + tail)} +{_range(hunk[0][2] - lead, hunk[-1][3] + tail)} @@"
    for old_from, old_to, new_from, new_to in hunk:
        yield from (" " + line for line in old[done:old_from])
        yield from ("-" + line for line in old[old_from:old_to])
        yield from ("+" + line for line in new[new_from:new_to])
        done = old_to
    yield from (" " + line for line in old[done : done + tail])


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
