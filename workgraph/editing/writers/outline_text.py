"""The splices that change a Markdown outline, by line and column."""

import re
from collections.abc import Sequence
from itertools import accumulate

from workgraph.editing.writers import spliced
from workgraph.errors import EditError
from workgraph.formats.outlines.labels import Field
from workgraph.formats.outlines.outline import Item
from workgraph.formats.outlines.waits import Mention
from workgraph.formats.syntax.markdown import Line, fences
from workgraph.lazy import regex
from workgraph.wording import quote

_BULLET = regex(r"[ \t]*+(?:[-*+]|\d++[.)]) ++")
_VERB = regex(r"[ \t]*+(?:(?:[-*+]|\d++[.)]) ++(?:\[.\] )?)?(?:\**[A-Za-z]++\**:\** )?")


class OutlineText:
    def __init__(self, text: str) -> None:
        self._text, self._lines = text, text.split("\n")
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self._lines)]  # by line number
        self._splices: list[tuple[int, int, str]] = []
        self._fence_ends = {
            fence.line: fence.line + text.count("\n", fence.start, fence.end) + 1 for fence in fences(text)
        }

    def result(self) -> str:
        return spliced(self._text, self._splices)

    def replace(self, line: int, start: int, end: int, new: str) -> None:
        self._splices.append((self._starts[line] + start, self._starts[line] + end, new))

    def replace_words(self, line: int, old: str, new: str, start: int = 0) -> None:
        column = self._column(line, old, start)
        self.replace(line, column, column + len(old), new)

    def remove_match(self, line: int, pattern: re.Pattern[str]) -> None:
        """Removes the first match on the line, with the space after it."""
        if found := pattern.search(self._lines[line - 1]):
            self.replace(line, found.start(), found.end() + found.string.startswith(" ", found.end()), "")

    def change_mention(self, mention: Mention, span: tuple[int, int], new: str) -> None:
        """`span` is a part of the mention's text."""
        column = self._column_of(mention)
        self.replace(mention.line, column + span[0], column + span[1], new)

    def remove_mention(self, mention: Mention) -> None:
        if mention.field:
            self.change_mention(mention, (0, len(mention.text)), "none")
            return
        line, phrase = self._lines[mention.line - 1], mention.phrase
        if not re.search(r"\w", line.replace(phrase, "")):
            self._remove_lines(mention.line, mention.line)
            return
        words, gap = re.escape(phrase), "[ ,;.–—-]{0,4}"
        with_gap = rf"{gap}\({words}\)|{gap}{words}\.?$|{words}"
        found = None if phrase.endswith((")", ";")) else re.search(with_gap, line)
        self.replace_words(mention.line, found[0] if found else phrase, " (" if phrase.endswith(";") else "")

    def add_to_title(self, item: Item, words: str) -> None:
        """Before any field on the same line."""
        end = item.head.end() + len(item.rest[: len(item.title)].rstrip())
        self.replace(item.line, end, end, words)

    def add_field(self, item: Item, field: str) -> None:
        """Under a heading it goes first, and in a list entry last."""
        if item.level:
            self._add_after(item.line, f"\n\n{field}" + "\n" * bool("".join(self._lines[item.line : item.line + 1])))
        else:
            self._add_after(self._end_of(item), f"\n{self._detail_start(item)}{field}")

    def remove_fields(self, fields: Sequence[Field]) -> None:
        for field in fields:
            self._remove_lines(field.line, max([field.line, *(line.number for line in field.values)]))

    def change_entry(self, field: Field, entry: Line, paths: str) -> None:
        """Puts other paths after an entry's bullet and verb. With none, the entry goes."""
        if entry.number == field.line:
            self.replace(field.line, *field.span, paths or "none")
        elif paths or len(field.values) == 1:
            start = _VERB.match(entry.text) if paths else _BULLET.match(entry.text)
            self.replace(entry.number, start.end() if start else 0, len(entry.text), paths or "none")
        else:
            self._remove_lines(entry.number, entry.number)

    def add_entries(self, field: Field, entries: Sequence[str]) -> None:
        bullet = next((found[0] for line in field.values if (found := _BULLET.match(line.text))), "- ")
        self._add_after(field.values[-1].number, "".join(f"\n{bullet}{entry}" for entry in entries))

    def line_like(self, item: Item, id: str, title: str) -> str:
        """The first line of a new task, dressed as that of `item` is."""
        head = item.head
        start = re.sub(
            r"\[[^\]]*\]\\?\*?(?= )",
            lambda box: "[ ]" * (box.start() + 1 == head.start("box")),
            head.string[: head.start("id")],
        )
        punctuation = re.match(r"[*`\].:)]*+(?: [-–—](?= ))?", head.string[head.end("id") :])
        line = f"{start}{id}{punctuation[0] if punctuation else ''} {title}"
        return line + "**" * (line.count("**") % 2)

    def add_item(self, last: Item, line: str, fields: Sequence[str]) -> None:
        if last.level:
            self._add_after(self._end_of(last), "".join(f"\n\n{each}" for each in (line, *fields)))
        else:
            details = "".join(f"\n{self._detail_start(last)}{field}" for field in fields)
            self._add_after(self._end_of(last), f"\n{line}{details}")

    def remove_item(self, item: Item) -> None:
        end = self._end_of(item)
        is_set_apart = end < len(self._lines) - 1 and not self._lines[end] and not self._lines[item.line - 2]
        self._remove_lines(item.line, end + is_set_apart)

    def _end_of(self, item: Item) -> int:
        """Its last line, which may be the mark that closes a code block."""
        fence = item.body[-1].fence if item.body else None
        return min(self._fence_ends.get(fence.line, item.last_line), len(self._lines)) if fence else item.last_line

    def _detail_start(self, item: Item) -> str:
        """The indent and the bullet of a line under a list entry."""
        own = _BULLET.match(item.head.string)
        below = (_BULLET.match(line.text) for line in item.body if not line.fence)
        indent = next((len(found[0]) - len(found[0].lstrip()) for found in below if found), own.end() if own else 0)
        return " " * indent + "- "

    def _add_after(self, line: int, text: str) -> None:
        self.replace(line, len(self._lines[line - 1]), len(self._lines[line - 1]), text)

    def _remove_lines(self, first: int, last: int) -> None:
        """With the line end before them, so that what is added after the last one stays a line of its own."""
        start, end = self._starts[first] - 1, self._starts[last + 1] - 1
        self._splices.append((start, end, "") if first > 1 else (0, min(end + 1, len(self._text)), ""))

    def _column_of(self, mention: Mention) -> int:
        if mention.field and mention.field.line == mention.line:
            return self._column(mention.line, mention.text, mention.field.span[0])
        if mention.phrase:
            return self._column(mention.line, mention.phrase) + mention.phrase.rindex(mention.text)
        return self._lines[mention.line - 1].rindex(mention.text)

    def _column(self, line: int, words: str, start: int = 0) -> int:
        if (column := self._lines[line - 1].find(words, start)) < 0:
            raise EditError(f"{quote(words)} is not written plainly on line {line}. Change it in the file.")
        return column
