"""Finds the lists of changes in a chat answer. A text that is nothing but changes is the simplest such answer."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any

from workgraph.errors import LimitError, ReadError
from workgraph.formats.reader import File
from workgraph.formats.syntax.markdown import Line, scan
from workgraph.lazy import regex

_DATA_LANGUAGES = ("", "yaml", "yml", "json", "jsonc", "json5", "jsonl", "text", "txt", "plaintext")
_SECTIONS = "tasks|changes|agents|sharedWrites|budget"
_FIELDS = "id|title|writeSet|inputs|outputs|check|dependsOn|status"
_NAMES_A_FIELD = regex(rf"""(?:^[ -]*+|[{{,] *+)["']?(?:{_SECTIONS}|{_FIELDS})["']? *:""", re.MULTILINE)
# Outside a fence: a line that starts some data, and an unindented line that goes on with it.
_STARTS_DATA = regex(rf""" *(?:- +(?:\{{|["']?\w+["']? *:)|(?:{_SECTIONS}|id):|[\[{{] *(?:["{{]|$))""")
_GOES_ON = regex(rf"[\]}}#]|- |(?:{_FIELDS}):")
_A_REMARK = regex(r"- +(?!id\b)[^\[{]*")  # a bullet of prose, such as `- check: I assumed pytest`
_THOUGHTS = regex(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)


def documents_in(text: str, name: str) -> list[Any]:
    """Each part that may hold changes, parsed. Raises ReadError."""
    text = _plain(text)
    if (whole := _as_data(text, name)) is not None:
        return [whole]
    documents = []
    for block in chain.from_iterable(map(_split, _blocks(text, name))):
        code = textwrap.dedent("".join(f"{line.text}\n" for line in block))
        if _NAMES_A_FIELD.search(code):
            documents.append(File(name, code, block[0].number).document)
    return documents


def _as_data(text: str, name: str) -> Any:
    """None unless the whole text is data. Prose may happen to be valid YAML, but then it has the wrong shape."""
    try:
        document = File(name, text).document
    except LimitError:
        raise
    except ReadError:
        return None
    if isinstance(document, Mapping):
        has_only_records = all(isinstance(value, Mapping) for value in document.values())
        return document if has_only_records or _STARTS_DATA.match(f"{next(iter(document))}:") else None
    return document if isinstance(document, list) else None


def _plain(text: str) -> str:
    """Without what a chat window adds. Every line keeps its number."""
    text = _THOUGHTS.sub(lambda thoughts: "\n" * thoughts[0].count("\n"), text)
    if re.search(r"(?m)^> *```", text):
        text = re.sub(r"(?m)^> ?", "", text)
    return text if '"' in text else re.sub(r"(?<=[\[,:-])( ?)“([^“”\n]*)”(?=[,\]}]|$)", r'\1"\2"', text, flags=re.M)


def _blocks(text: str, name: str) -> Iterator[list[Line]]:
    for fence, lines in groupby(scan(text, blanks=True), key=lambda line: line.fence):
        if fence is None:
            yield from _unfenced(lines)
        elif fence.language in _DATA_LANGUAGES:
            if not fence.closed and not text.rstrip().endswith(("]", "}", '"', "'")):
                cause = "This answer seems cut off, since its code block never ends. If it is whole, end it with ```."
                raise ReadError(cause, name, fence.line)
            yield list(lines)


def _unfenced(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """The runs of data amid prose."""
    run: list[Line] = []
    for line in lines:
        starts = _STARTS_DATA.match(line.text)
        is_new_paragraph = not run or not run[-1].text
        if run and (line.text[:1] in ("", " ", "\t") or starts or (_GOES_ON.match(line.text) and not is_new_paragraph)):
            run.append(line)
        else:
            yield _without_remarks(run)
            run = [line] if starts else []
    yield _without_remarks(run)


def _without_remarks(run: list[Line]) -> list[Line]:
    """Less a last paragraph of bullets that only look like data."""
    while run and not run[-1].text:
        run.pop()
    start = max((at + 1 for at, line in enumerate(run) if not line.text), default=0)
    return run[:start] if all(_A_REMARK.fullmatch(line.text) for line in run[start:]) else run


def _split(block: Sequence[Line]) -> list[Sequence[Line]]:
    """JSON Lines, and YAML documents with `---` between them."""
    if all(line.text.startswith("{") and line.text.endswith("}") for line in block if line.text):
        return [[line] for line in block]
    return [list(lines) for is_rule, lines in groupby(block, key=lambda line: line.text == "---") if not is_rule]
