"""Finds the plans among some files, puts the likeliest first, and gives each a name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File
from workgraph.model import Plan, Source
from workgraph.wording import names, quote


def _holds(*words: str) -> Callable[[File], bool]:
    return lambda file: any(word in file.text for word in words)


def _matches(pattern: str) -> Callable[[File], bool]:
    return lambda file: re.search(pattern, file.text) is not None


def _may_have_blocks(file: File) -> bool:
    return _holds("```", "~~~", ":::")(file) or (file.alone and file.syntax != "json" and "{" in file.text)


# How likely a find is to be the plan that the user means, the likeliest first.
_PLAN_FILE, _IN_PROSE, _LOOSE_LIST, _DIAGRAM, _DOUBTFUL = range(5)


class Format(NamedTuple):
    module: str
    sign: Callable[[File], bool]  # cheap; unless it is true of some file, the module is not even imported
    standing: int = _PLAN_FILE
    spans_files: bool = False  # if so, it also sees the files that lack the sign


# The first to take a whole file for its plan keeps it, so the particular come before the general.
_FORMATS = (
    Format("tools.taskmaster", _holds('"subtasks"', '"testStrategy"', '"details"', '"master"', '"metadata"')),
    Format("tools.beads", _holds('"issue_type"', '"depends_on_id"', '"priority"')),
    Format("tools.gsd", lambda file: file.has_front_matter or "<objective>" in file.text, spans_files=True),
    Format("tools.ccpm", lambda file: file.has_front_matter, spans_files=True),
    Format("tools.backlogmd", lambda file: file.has_front_matter, spans_files=True),
    Format("tools.crewai", _holds("expected_output")),
    Format("native.reading", lambda file: True),
    Format("tables.delimited", lambda file: True),
    Format("tools.speckit.reading", _matches(r"\[[ xX]\].{0,30}?T(?:ASK)?-?\d")),
    Format("tables.markdown", _holds("|"), _IN_PROSE),
    Format("tools.speckit.reading", _matches(r"T(?:ASK)?-?\d"), _LOOSE_LIST),  # perhaps just remarks on the table above
    Format("tools.mermaid", _holds("graph", "flowchart"), _DIAGRAM),
    Format("tools.speckit.checklist", _matches(r"\[[ xX]\] "), _DOUBTFUL),
)
_LONG_FENCE = "`" * 10  # longer than any within the block
_SAMPLE_FOLDERS = frozenset({"test", "tests", "fixtures", "testdata", "examples", "samples", "archive", "archived"})


class Found(NamedTuple):
    candidate: Candidate
    standing: int


def discover(files: Sequence[File]) -> list[Found]:
    """Every plan, the likeliest first."""
    found, unclaimed = _offer(files)
    in_prose = {each.candidate.name for each in found if not each.candidate.damage}
    for file in filter(_may_have_blocks, unclaimed):
        found += _in_fences(file, file.name in in_prose)
    # Prose that merely fails to be YAML is worth a word only if nothing else was found.
    return sorted([each for each in found if not _is_mere_prose(each.candidate)] or found, key=_likelihood)


def _is_mere_prose(candidate: Candidate) -> bool:
    return candidate.doubtful and candidate.damage is not None


def _likelihood(found: Found) -> tuple[int, bool, bool, int]:
    folders = found.candidate.name.split("/")[:-1]
    return found.standing, bool(found.candidate.damage), not _SAMPLE_FOLDERS.isdisjoint(folders), len(folders)


def _offer(files: Sequence[File]) -> tuple[list[Found], Sequence[File]]:
    """The plans that the formats find, and the files whose fenced blocks may hold more."""
    found, claimed = [], set()
    for format in _FORMATS:
        if signed := list(filter(format.sign, files)):
            module = import_module(f"workgraph.formats.{format.module}")
            for candidate in module.find(files if format.spans_files else signed):
                found.append(Found(candidate, _DOUBTFUL if candidate.doubtful else format.standing))
                if format.standing == _PLAN_FILE and not _is_mere_prose(candidate):
                    claimed.update(candidate.files)
            files = [file for file in files if file.name not in claimed]
    return found, files


def _in_fences(file: File, has_other_plan: bool) -> Iterator[Found]:
    from workgraph.formats.tables import markdown

    found, best = _in_blocks(markdown.blocks(file)), _IN_PROSE
    whole = file.text if len(found) == 1 and not has_other_plan else None
    # What is quoted is often only an example, so it never displaces a plain block or a table.
    if not found and (unwrapped := markdown.unwrapped(file)):
        found, best = _in_blocks(markdown.blocks(unwrapped)), _DIAGRAM
    for number, block, (candidate, standing) in found:
        part = f"block {number} {candidate.part}" if candidate.part else f"block {number}"
        read = partial(_read_block, candidate, block, number, whole)
        yield Found(candidate._replace(name=file.name, part=part, read=read), max(standing, best))


def _in_blocks(blocks: Iterator[File]) -> list[tuple[int, File, Found]]:
    return [(number, block, each) for number, block in enumerate(blocks, 1) for each in _offer([block])[0]]


def _read_block(candidate: Candidate, block: File, number: int, whole: str | None) -> Plan:
    """`whole` is the text around the block too, if it holds no other plan and so reads back as this one."""
    plan = candidate.read()
    own = plan.source.files[block.name]
    if whole is None or own != block.text:
        # Empty blocks and lines stand for what was above it, so that it keeps its number and its lines.
        above = "```\n```\n" * (number - 1) + "\n" * (block.first_line - 2 * number)
        whole = f"{above}{_LONG_FENCE}\n{own.rstrip()}\n{_LONG_FENCE}\n"
    format = "markdown" if plan.format in ("json", "yaml", "csv") else plan.format
    return replace(plan, format=format, source=Source({block.name: whole}))


def _spellings(candidate: Candidate) -> list[str]:
    """The names that could mean this plan, the shortest first."""
    steps = candidate.name.split("/")
    paths = ["/".join(steps[start:]) for start in reversed(range(len(steps)))]
    return [candidate.part, *(f"{path} ({candidate.part})" for path in paths)] if candidate.part else paths


def labels(candidates: Sequence[Candidate]) -> list[str]:
    """For each plan, its shortest name that fits no other. A tag alone will do only if all are in one file."""
    one_file = len({candidate.name for candidate in candidates}) == 1
    spellings = [_spellings(candidate)[bool(candidate.part) and not one_file :] for candidate in candidates]
    uses = Counter(name for own in spellings for name in own)
    return [next((name for name in own if uses[name] == 1), own[-1]) for own in spellings]


def choose(candidates: Sequence[Candidate], tag: str) -> int:
    """The position of the plan that `tag` means: by its label, its tag, or its file or folder."""
    offered = labels(candidates)
    if tag in offered:
        return offered.index(tag)
    wanted = tag.casefold().strip("/")
    tests: list[Callable[[Candidate], bool]] = [
        lambda candidate: tag in _spellings(candidate),
        lambda candidate: wanted in map(str.casefold, _spellings(candidate)),
        lambda candidate: any(f"/{wanted}/" in f"/{name}/".casefold() for name in (candidate.name, *candidate.files)),
    ]
    for test in tests:
        fits = [position for position, candidate in enumerate(candidates) if test(candidate)]
        if len({candidates[position].name for position in fits}) == 1:
            return fits[0]
        if fits:
            choices = names((offered[position] for position in fits), most=30, word="or")
            raise ReadError(f"{quote(tag)} fits several plans. Choose {choices}.")
    raise ReadError(f"There is no plan called {quote(tag)} here. Choose {names(offered, most=30, word='or')}.")
