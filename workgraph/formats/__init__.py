"""Files → Plan, whatever their format."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from workgraph import limits
from workgraph.errors import LimitError, ReadError
from workgraph.formats.discovery import Found, choose, discover, labels
from workgraph.formats.files.unpacking import SPOILT, Assumed, decode_files, decode_text, files_at
from workgraph.formats.reader import SHEET_SUFFIX, File, import_note, uniform
from workgraph.formats.registry import FORMAT_NAMES, readable
from workgraph.model import Finding, Location, Plan, Source
from workgraph.wording import listing, quote

__all__ = ["FORMAT_NAMES", "decode_files", "decode_text", "files_at", "load", "read_bytes", "read_source"]


def load(path: str | Path, tag: str | None = None) -> Plan:
    """Reads the plan in a file, a folder or a ZIP. `tag` chooses where there are several. Raises ReadError."""
    return read_bytes(files_at(path), tag)


def read_bytes(files: Mapping[str, bytes], tag: str | None = None) -> Plan:
    """The same for uploaded files, by name."""
    return read_source(Source(decode_files(files), tag))


def read_source(source: Source) -> Plan:
    """The same for text. `read_source(plan.source)` gives the plan again."""
    limits.INPUT_BYTES.enforce(sum(map(len, source.files.values())))
    origins = {SHEET_SUFFIX.sub("", name) for name in source.files}
    problems = [ReadError(text[1:], name) for name, text in source.files.items() if text.startswith(SPOILT)]
    files = {
        name: File(name, uniform(text), alone=len(origins) == 1)
        for name, text in source.files.items()
        if not text.startswith(SPOILT)
    }
    found = discover(list(files.values()))
    if not found:
        blank = files and not any(file.text.strip() for file in files.values())
        cause = "This is empty." if blank else "No plan was found here."
        raise (
            problems[0] if problems else ReadError(f"{cause} {_readable()}", min(origins) if len(origins) == 1 else "")
        )

    candidates = [candidate for candidate, _ in found]
    taken, plan, failures = _read_one(found, choose(candidates, source.choice) if source.choice else None)
    notes = [
        import_note(f"This was left out. {error.cause}", Location(error.file, error.line))
        for error in [*problems, *failures.values()]
    ]
    notes += [_encoding_note(files[name]) for name in plan.source.files if isinstance(source.files[name], Assumed)]
    named = labels(candidates)
    choices = tuple(label for at, label in enumerate(named) if at not in failures and not candidates[at].damage)
    # Readers see uniform text. What is kept, and may be saved again, is the user's own.
    own = {name: source.files[name] if text == files[name].text else text for name, text in plan.source.files.items()}
    return replace(
        plan,
        findings=(*plan.findings, *notes),
        source=Source(own, named[taken] if len(found) > 1 else None),
        choices=choices if len(choices) > 1 else (),
    )


def _readable() -> str:
    labels = listing(readable().values(), most=len(FORMAT_NAMES))
    return f"A plan is a list of tasks with ids, a table with an id column, or a tool's files. Formats: {labels}."


def _encoding_note(file: File) -> Finding:
    """Quotes the first word in doubt, so that a glance tells whether the encoding is the right one."""
    word = re.search(r"(?<![A-Za-z])[A-Za-z]*+[^\0-\x7f](?:[A-Za-z]|[^\0-\x7f])*+", file.text)
    sample, at = (f", which gives {quote(word[0])}", word.start()) if word else ("", 0)
    message = f"This is not UTF-8, so it was read as Windows-1252{sample}. If letters are wrong, save it as UTF-8."
    return import_note(message, Location(file.name, file.text.count("\n", 0, at) + 1))


def _read_one(found: list[Found], chosen: int | None) -> tuple[int, Plan, dict[int, ReadError]]:
    """Reads the chosen plan, or else the likeliest that can be read. No lesser kind stands in for a damaged one."""
    failures = {at: each.damage for at, (each, _) in enumerate(found) if each.damage}
    peers = [at for at, (_, standing) in enumerate(found) if standing == found[0].standing]
    tried = peers if chosen is None else [chosen]
    for position in tried:
        try:
            return position, found[position].candidate.read(), failures
        except LimitError:
            raise
        except ReadError as error:
            failures[position] = error
    raise failures[tried[0]]
