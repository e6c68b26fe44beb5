"""The checks of a task in an outline: labelled ones, `Run:` with `Expected:`, and "… and verify that …"."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from workgraph.formats.outlines.labels import STEP
from workgraph.formats.outlines.outline import Item
from workgraph.formats.shared.common import text_of, unique
from workgraph.formats.shared.prose import checks_in, without_bullet
from workgraph.lazy import regex

EXACT_CHECK = "Verify with"  # the label of checks that are taken as they stand, in place of any others
_CHECK_WORD = regex("verify|confirm|ensure|run `")  # far quicker to look for than the clause
_CHECK_CLAUSE = regex(
    r"(?:^|\band |[;,.] |[–—] )(?:then )?((?i:verify|confirm|ensure (?:that )?all \w+ pass"
    r"|run `[^`]*?\b(?:test|pytest|vitest|jest|lint|check|build|validate|tsc))(?![\w/.-]|:?$).*)"
)
_PASSES = regex(
    r"(?i)\bpass|succe|\bexits?(?: code| status)?\W*0|\b(?:no|0|zero|without) (?:\w+ ){0,2}(?:errors|failures)"
    r"|\bclean|\bgreen\b|\bok\b|compiles"
)
_FAILS = regex(r"(?i)(?<!no )(?<!0 )(?<!not )\bfail(?!ures)|^\W*+(?:red|\w*error)\b")
_VERIFIES = regex(r"(?i)\bverify\b.*\b(?:pass|compile|build|green)|\brun\b.*\b(?:tests?|suite|lint|build)\b")
_FENCE_OF = attrgetter("fence")
_SHELLS = ("", "bash", "sh", "shell", "zsh", "console")


def checks_of(item: Item, sentences: Sequence[str]) -> tuple[str, ...]:
    """With none that is labelled, those in its sentences and its phase's "Independent Test"."""
    if labelled := (item.fields or item.level) and unique(_labelled(item)):
        return labelled
    likely = (sentence for sentence in sentences if _CHECK_WORD.search(sentence.lower()))
    clauses = [found[1] for found in map(_CHECK_CLAUSE.search, likely) if found]
    tests = [field for section in item.section.with_parents for field in section.fields]
    test = [field.prose[:1] for field in tests if field.label.startswith("independent test")]
    return unique(map(text_of, [*clauses, *map(without_bullet, test[0])] if test else clauses))


def _labelled(item: Item) -> Iterator[str | None]:
    fields = item.labelled("check")
    if exact := [line for field in fields if field.label == EXACT_CHECK.casefold() for line in field.prose]:
        yield from (text_of(re.sub(r"^`(.*)`$", r"\1", without_bullet(line))) for line in exact)
        return
    for field in fields:
        for fence, lines in groupby(field.values, key=_FENCE_OF):
            text = "\n".join([line.text for line in lines])
            if not fence or fence.language in _SHELLS:
                yield from checks_in(f"```\n{text}" if fence else text)
    yield from _runs(item)


def _runs(item: Item) -> Iterator[str | None]:
    """Each command that an "Expected:" follows, or that a step is there to verify. One that must fail is no check."""
    commands = {each.line: each.values[0].text for each in item.labelled("run") if each.span[0] < each.span[1]}
    for fence, lines in groupby(item.body, key=_FENCE_OF):
        if fence and fence.language in _SHELLS:
            code = [line.text.strip() for line in lines]
            commands[fence.line] = "\n".join([text for text in code if not text.startswith("#")])
    if not commands:
        return
    steps = {line.number: line.text for line in item.prose if STEP.match(line.text)}
    expectations = {f.line: " ".join(without_bullet(line.text) for line in f.values) for f in item.labelled("expected")}
    step = command = ""
    for number in sorted({*commands, *steps, *expectations, item.last_line + 1}):
        if command and number not in expectations and _VERIFIES.search(step) and not _FAILS.search(step):
            yield text_of(command)
        command = commands.get(number, command if number in expectations else "")
        command, step = command.split("`")[1] if command.startswith("`") else command, steps.get(number, step)
        if command and number in expectations:
            yield _as_expected(command, expectations[number])
            command = ""


def _as_expected(command: str, expected: str) -> str | None:
    passes, fails = _PASSES.search(expected), _FAILS.search(expected)
    if passes and not (fails and fails.start() < passes.start()):
        return text_of(command)
    # Only a person can compare the output, so it must stay prose.
    return None if fails else text_of(f"The output of {command} is as expected: {expected}".replace("`", ""))
