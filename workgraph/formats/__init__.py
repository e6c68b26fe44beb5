"""Files → Plan, whatever their format."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workgraph import limits
from workgraph.errors import LimitError, ReadError
from workgraph.formats import side_file
from workgraph.formats.discovery import Found, choose, discover, is_example, labels
from workgraph.formats.files.unpacking import SPOILT, Assumed, decode_files, decode_text, files_at
from workgraph.formats.reader import Candidate, File, Sureness, import_note, origins_of, uniform
from workgraph.formats.registry import FORMAT_NAMES, readable
from workgraph.formats.sources import source_at
from workgraph.model import Finding, Location, Plan, Source
from workgraph.rules.reading import IMPORT_NOTE, NOT_READ
from workgraph.wording import listing, names, quote

__all__ = [
    "FORMAT_NAMES",
    "decode_files",
    "decode_text",
    "files_at",
    "load",
    "read_bytes",
    "read_side_file",
    "read_source",
    "source_at",
]

_MOST_PARTS = 10  # sheets, blocks or files that are compared with the one that is taken
_DATA_FORMATS = ("csv", "xlsx", "json", "yaml")  # no tool says which of several such files is meant


def load(path: str | Path, tag: str | None = None, format: str | None = None) -> Plan:
    """Reads the plan in a file, a folder or a ZIP. Raises ReadError.

    `tag` chooses where there are several. `format`, such as "taskmaster", overrides the guess.
    """
    return read_source(source_at(path, tag, format))


def read_bytes(files: Mapping[str, bytes], tag: str | None = None, format: str | None = None) -> Plan:
    """Like `load`, for uploaded files, by name."""
    return read_source(Source(decode_files(files), tag, format))


def read_source(source: Source, *, cut: bool = False) -> Plan:
    """Like `load`, for text. `read_source(plan.source)` gives the plan again.

    The plan's source holds its own files in full, or with `cut` only as much of each as the plan needs.
    """
    try:
        sides = side_file.side_files(source.files)
        plan = _read(source._replace(files={n: text for n, text in source.files.items() if n not in sides}))
        side = read_side_file(plan.side_file, source.files[plan.side_file]) if plan.side_file in sides else None
    except ReadError as error:
        raise type(error)(error.cause, source.path_of(error.file), error.line) from None
    files = plan.source.files if cut else {name: source.files[name] for name in plan.source.files}
    plan = replace(plan, source=source._replace(files=files, choice=plan.source.choice))
    return side_file.lay_over(plan, side) if side else plan


def read_side_file(name: str, text: str) -> Plan:
    """As a plan of its own. Raises ReadError: without it, the plan would be another."""
    if not re.search(r"(?m)^\s*[^#\s]", uniform(text)):
        text += "\ntasks: []\n"
    return replace(_read(Source({name: text}, format="yaml")), source=Source({name: text}, format="yaml"))


def _read(source: Source) -> Plan:
    limits.INPUT_BYTES.enforce(sum(map(len, source.files.values())))
    if source.format and source.format not in readable():
        raise ReadError(f"There is no format called {quote(source.format)}. Choose {_all_of(readable(), 'or')}.")
    alone = len(origins_of(source.files)) == 1
    spoilt = [ReadError(text[1:], name) for name, text in source.files.items() if text.startswith(SPOILT)]
    files = {
        name: File(name, uniform(text), alone=alone, told=source.format, folder=source.folder)
        for name, text in source.files.items()
        if not text.startswith(SPOILT)
    }
    found = discover(list(files.values()), source.format)
    if not found:
        raise spoilt[0] if spoilt else _no_plan(source)

    candidates = [candidate for candidate, _ in found]
    named = labels(candidates)
    if not source.choice and is_example(found[0], alone):
        examples = names(named, word="or")
        raise ReadError(f"No plan was found here, only what look like examples. To read one, give --tag {examples}.")
    taken, plan, failures = _read_one(found, choose(candidates, source.choice) if source.choice else None)
    choices = tuple(label for at, label in enumerate(named) if at not in failures and not candidates[at].damage)
    # Readers see text with uniform line ends. A file that its reader kept whole goes back to the user's own text.
    own = {name: source.files[name] if text == files[name].text else text for name, text in plan.source.files.items()}
    kinds = set(map(_kind, own))
    notes = [_left_out(error, _kind(error.file) in kinds) for error in (*spoilt, *failures.values())]
    notes += [_encoding_note(files[name]) for name in own if isinstance(source.files[name], Assumed)]
    if not source.choice and plan.format in (*_DATA_FORMATS, "markdown"):
        notes += _other_parts(plan, found, taken, named)
    if candidates[taken].folder is not None:  # the plan may lack a task, which must also show when it is read again
        own |= {error.file: source.files[error.file] for error in spoilt if _kind(error.file) in kinds}
    return replace(
        plan,
        findings=(*plan.findings, *notes),
        source=Source(own, named[taken] if len(found) > 1 else None),
        choices=choices if len(choices) > 1 else (),
        side_file=side_file.side_name(candidates[taken]),
    )


def _all_of(items: Collection[str], word: str) -> str:
    return listing(items, most=len(items), word=word)


def _no_plan(source: Source) -> ReadError:
    origins = origins_of(source.files)
    if source.format:
        cause = f"No plan was found here in the format {FORMAT_NAMES[source.format]}."
    else:
        blank = source.files and not any(uniform(text).strip() for text in source.files.values())
        cause = (
            f"{'This is empty' if blank else 'No plan was found here'}. A plan is a list of tasks with ids, a table "
            f"with an id column, or a tool's own files. The formats are {_all_of(readable().values(), 'and')}."
        )
    return ReadError(cause, min(origins) if len(origins) == 1 else "")


def _kind(name: str) -> tuple[str, str]:
    return posixpath.dirname(name), posixpath.splitext(name)[1]


def _left_out(error: ReadError, beside_the_plan: bool) -> Finding:
    """A damaged file of the plan's kind, in its folder, may have been a part of it, or the plan that was meant."""
    rule = NOT_READ if beside_the_plan else IMPORT_NOTE
    return rule.finding(f"This file was left out. {error.cause}", (), Location(error.file, error.line))


def _other_parts(plan: Plan, found: Sequence[Found], taken: int, named: Sequence[str]) -> list[Finding]:
    """Another sheet, block or file of data is a plan of its own. But it may be the rest of this one."""
    own = found[taken]
    beside = [at for at, other in enumerate(found) if at != taken and _is_beside(own, other, plan)][:_MOST_PARTS]
    parts = [named[at] for at in beside if _may_be_the_rest(own.candidate, found[at].candidate, plan)]
    message = (
        f"The tasks in {names(parts)} are left out, as another plan. If they run with these, put all in one list. "
        f"If not, choose this plan with --tag {quote(named[taken])}."
    )
    return [NOT_READ.finding(message, (), plan.location)] if parts else []


def _is_beside(own: Found, other: Found, plan: Plan) -> bool:
    """Whether the other is a sheet or a block of the same file, or a whole file in the same folder."""
    name, part = other.candidate.name, other.candidate.part or ""
    if len(origins := origins_of([own.candidate.name, name])) == 1:
        is_sheet_or_block = name != own.candidate.name or part.startswith("block")
        return plan.format in ("xlsx", "markdown") and is_sheet_or_block and other.standing == own.standing
    is_data = plan.format in _DATA_FORMATS and other.standing <= Sureness.OUTLINE and not name.endswith(".md")
    return is_data and len(set(map(posixpath.dirname, origins))) == 1


def _may_be_the_rest(own: Candidate, other: Candidate, plan: Plan) -> bool:
    in_one_file = len(origins_of([own.name, other.name])) == 1
    try:
        rest = other.read()
    except ReadError:
        return not (in_one_file or other.damage)
    if in_one_file:  # the same ids again are another version
        return bool(rest.tasks) and {task.id for task in plan.tasks}.isdisjoint(task.id for task in rest.tasks)
    same = {(task.id, task.title) for task in plan.tasks}
    return rest.format in _DATA_FORMATS and not same.issuperset((task.id, task.title) for task in rest.tasks)


def _encoding_note(file: File) -> Finding:
    """Quotes the first word in doubt, so that a glance tells whether the encoding is the right one."""
    word = re.search(r"(?<![A-Za-z])[A-Za-z]*+[^\0-\x7f](?:[A-Za-z]|[^\0-\x7f])*+", file.text)
    sample, at = (f", which gives {quote(word[0])}", word.start()) if word else ("", 0)
    message = f"This is not UTF-8, so it was read as Windows-1252{sample}. If letters are wrong, save it as UTF-8."
    return import_note(message, Location(file.name, file.line_at(at)))


def _read_one(found: list[Found], chosen: int | None) -> tuple[int, Plan, dict[int, ReadError]]:
    """Reads the chosen plan, or else the likeliest that can be read. No lesser kind stands in for a damaged one."""
    failures = {at: each.damage for at, (each, _) in enumerate(found) if each.damage}
    best = found[0].standing, is_example(found[0])
    peers = [at for at, (_, standing) in enumerate(found) if (standing, is_example(found[at])) == best]
    tried = peers if chosen is None else [chosen]
    for position in tried:
        try:
            return position, found[position].candidate.read(), failures
        except LimitError:
            raise
        except ReadError as error:
            failures[position] = error
    raise failures[tried[0]]
