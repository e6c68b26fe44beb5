"""Finds the plans among some files, puts the likeliest first, and gives each a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.formats.places import is_in_docs, is_manual, is_sample, suggests_a_plan
from workgraph.formats.reader import Candidate, File, Sureness
from workgraph.formats.registry import FORMATS, Format
from workgraph.lazy import regex
from workgraph.model import Plan, Source
from workgraph.wording import names, quote

_PLAIN_DATA = ("json", "yaml", "csv")  # a block of these counts as the format "markdown"
_MANY_FILES = 200  # among more, a document is searched for a plan only if its path or its tool suggests one
_DOCUMENTS = (".md", ".mdx", ".markdown", ".txt")
_PLAN_KEYS = regex(r"(?i)tasks|depend|deps|needs|after|blocked|requires|write|predecessor")


class Found(NamedTuple):
    candidate: Candidate
    standing: Sureness  # how likely it is to be the plan that the user means


def discover(files: Sequence[File], told: str | None = None) -> list[Found]:
    """Every plan, or every plan in the format that the user named, the likeliest first."""
    found, unclaimed = _offer(files, [format for format in FORMATS if told in (None, format.name)])
    lists = {each.candidate.name for each in found if each.standing == Sureness.LOOSE_LIST}
    for file in filter(_may_have_blocks, unclaimed):
        found += _in_fences(file, file.name in lists)
    # Prose that merely fails to be YAML is worth a word only if nothing else was found.
    return sorted([each for each in found if not _is_mere_prose(each.candidate)] or found, key=_likelihood)


def is_example(found: Found, alone: bool = False) -> bool:
    """Whether it seems only to illustrate something, so that it is not taken unless the user chooses it."""
    name = found.candidate.name
    if alone:
        return found.standing == Sureness.DOUBTFUL and found.candidate.part is not None and is_manual(name)
    is_part = found.standing > Sureness.OUTLINE or found.candidate.damage is not None
    return is_part and (is_sample(name) or is_manual(name))


def _may_have_blocks(file: File) -> bool:
    marked = any(mark in file.text for mark in ("```", "~~~", ":::"))
    return marked or (file.alone and file.syntax != "json" and "{" in file.text)


def _is_mere_prose(candidate: Candidate) -> bool:
    return candidate.doubtful and candidate.damage is not None


def _likelihood(found: Found) -> tuple[int, ...]:
    name, standing = found.candidate.name, found.standing
    is_damaged, whole_or_part = found.candidate.damage is not None, max(standing, Sureness.OUTLINE)
    return is_example(found), whole_or_part, is_damaged, is_sample(name), standing, is_in_docs(name), name.count("/")


def _offer(files: Sequence[File], formats: Sequence[Format]) -> tuple[list[Found], Sequence[File]]:
    """The plans that the formats find, and the files that none has claimed, whose fenced blocks may hold more."""
    found: list[Found] = []
    owners: dict[str, str] = {}  # the format that has claimed a file
    waiting: dict[Sureness, list[tuple[str, Candidate]]] = defaultdict(list)
    for sureness in Sureness:
        for format in formats:
            if format.sureness == sureness:
                for candidate in _find(format, files):
                    waiting[max(sureness, candidate.sureness)].append((format.name, candidate))
        # Between formats that are equally sure, the names decide.
        for name, candidate in sorted(waiting[sureness], key=itemgetter(0)):
            if owners.get(candidate.files[0], name) == name:
                found.append(Found(candidate, _standing(candidate, sureness)))
                if sureness <= Sureness.OUTLINE and not _is_mere_prose(candidate):
                    owners |= dict.fromkeys(candidate.files, name)
        if waiting[sureness]:
            files = [file for file in files if file.name not in owners]
        if sureness == Sureness.TOOL and len(files) > _MANY_FILES:
            files = [file for file in files if not file.name.endswith(_DOCUMENTS) or suggests_a_plan(file.name)]
    return found, files


def _standing(candidate: Candidate, sureness: Sureness) -> Sureness:
    """Files that are all plan stand level, except data that neither a tool nor its name marks as one."""
    if candidate.doubtful:
        return Sureness.DOUBTFUL
    if sureness in (Sureness.DATA, Sureness.CELLS) and not suggests_a_plan(candidate.name):
        return Sureness.OUTLINE
    return max(sureness, Sureness.LIST)


def _find(format: Format, files: Sequence[File]) -> Iterator[Candidate]:
    signed = [file for file in files if format.sign(file) or (file.alone and file.told == format.name)]
    if signed:
        yield from format.load().find(files if format.spans_files else signed)


def _in_fences(file: File, has_list: bool) -> Iterator[Found]:
    from workgraph.formats.tables import markdown

    found, best = _in_blocks(markdown.blocks(file), file.told), Sureness.IN_PROSE
    # What is quoted is often only an example, so it never displaces a plain block or a table.
    if not found and (unwrapped := markdown.unwrapped(file)):
        found, best = _in_blocks(markdown.blocks(unwrapped), file.told), Sureness.DIAGRAM
    for number, block, (candidate, standing) in found:
        if not _PLAN_KEYS.search(block.text):  # more likely a sample of data
            if candidate.damage:
                continue
            standing = max(standing, Sureness.DIAGRAM) if has_list else standing
        elif has_list and candidate.damage:
            standing = Sureness.DOUBTFUL
        part = f"block {number} {candidate.part}" if candidate.part else f"block {number}"
        read = partial(_read_block, candidate, block)
        yield Found(candidate._replace(name=file.name, part=part, read=read), max(standing, best))


def _in_blocks(blocks: Iterator[File], told: str | None) -> list[tuple[int, File, Found]]:
    wanted = (told, *_PLAIN_DATA) if told == "markdown" else (told,)
    formats = [format for format in FORMATS if told is None or format.name in wanted]
    return [(number, block, each) for number, block in enumerate(blocks, 1) for each in _offer([block], formats)[0]]


def _read_block(candidate: Candidate, block: File) -> Plan:
    """Its source is the block alone, on the lines that it had."""
    plan = candidate.read()
    own = plan.source.files[block.name].removesuffix("\n")
    fence = max(re.findall("`+", own), key=len, default="") + "```"  # longer than any within
    text = "\n" * (block.first_line - 2) + f"{fence}\n{own}\n{fence}\n"
    format = "markdown" if plan.format in _PLAIN_DATA else plan.format
    return replace(plan, format=format, source=Source({block.name: text}))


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
