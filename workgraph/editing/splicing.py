"""Replaces, removes and inserts the items of lists and maps, and leaves every other character where it is."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from workgraph.editing.spans import Node, json_tree, yaml_tree
from workgraph.editing.styling import Style
from workgraph.editing.writers import spliced

Span = tuple[int, int]

_TO_DASH = re.compile(r"(?:\s++|#.*+|[&!]\S*+)*+")
_COMMA = re.compile(r"(?:\s++|#.*+)*+,")
_COLON = re.compile(r"\s*+:")
_PROPERTIES = re.compile(r"(?:[ \t]++[&!]\S*+)*+")
_REST_OF_LINE = re.compile(r"[ \t]*+(?:#[^\r\n]*+)?(?=\r?\n)")
_BLANK_LINES = re.compile(r"(?:[ \t]*+\r?\n)*+")
_LINE_END = re.compile(r"\r\n?|\n")
_SPACE = re.compile(r"\s*+")
_COMMENT_LINE = re.compile(r"\n[ \t]*+#")


class Splicer(Style):
    """Collects changes against one parse of the text. Change what is inside a list or a map before its own items."""

    def __init__(self, original: str, is_json: bool) -> None:
        self._mark = "\ufeff" if original.startswith("\ufeff") else ""
        self._open_ended = not original.endswith(("\n", "\r"))
        first_end = _LINE_END.search(original)
        self.newline = first_end[0] if first_end else "\n"
        # With every line ended, the last is no special case.
        self._original = original.removeprefix(self._mark) + self.newline * self._open_ended
        super().__init__(self._original, is_json)
        self.root, self._aliases = (json_tree if is_json else yaml_tree)(self.text)
        self._splices: list[tuple[int, int, str]] = []
        self._touched: list[Span] = []

    @property
    def changed(self) -> bool:
        return bool(self._splices)

    def result(self) -> str:
        self._write_out_aliases()
        splices = ((start, end, text.replace("\n", self.newline)) for start, end, text in self._splices)
        text = self._mark + spliced(self._original, splices)
        return text.rstrip("\r\n") if self._open_ended else text

    def _write_out_aliases(self) -> None:
        """An alias must not change along with its anchor, so it gets the old value in full."""
        touched = sorted(self._touched) if self._aliases else []
        furthest = [0, *accumulate((end for _, end in touched), max)]

        def is_touched(node: Node) -> bool:
            return furthest[bisect_left(touched, (node.end, 0))] > node.start

        for alias in self._aliases:
            if is_touched(alias.resolved) and not is_touched(alias):
                self.put(alias.start, alias.end, self.value(alias.data()))

    def put(self, start: int, end: int, text: str = "") -> None:
        self._splices.append((start, end, text))

    def _end_of(self, pattern: re.Pattern[str], position: int) -> int | None:
        found = pattern.match(self.text, position)
        return found.end() if found else None

    def _skip(self, pattern: re.Pattern[str], position: int) -> int:
        return self._end_of(pattern, position) or position

    def replace(self, node: Node, text: str, key: Node | None = None) -> None:
        """`key` is the one under which the node stands, if it is a value in a map."""
        self._touched.append((node.start, max(node.end, node.start + 1)))
        if key and node.is_block:
            colon = self._skip(_COLON, key.end)
            self.put(colon, self._skip(_PROPERTIES, colon), " " + text)
            for start, end in self.spans(node):
                self.put(self.skip_back(start), self.next_line(end))
        elif node.start == node.end:
            lead = ": " if key and self._end_of(_COLON, key.end) is None else " "
            self.put(node.start, node.end, ("" if self.text[node.start - 1] == " " == lead else lead) + text)
        else:
            self.put(node.start, node.end, text)

    def hang_below(self, key: Node, node: Node, lines: str) -> None:
        """Replaces a value on its key's line with a block beneath it."""
        self._touched.append((node.start, node.end))
        self.put(self._skip(_COLON, key.end), node.end)
        self.put(self.next_line(node.end), self.next_line(node.end), lines + "\n")

    def spans(self, node: Node) -> list[Span]:
        """Of each item: a key with its value, or an entry with its dash."""
        if node.kind == "map":
            return [(key.start, value.end) for key, value in node.pairs()]
        if node.style:
            return [(item.start, item.end) for item in node.items]
        befores = [node.start, *(item.end for item in node.items)]
        return [(self._skip(_TO_DASH, before), item.end) for before, item in zip(befores, node.items, strict=False)]

    def dash(self, node: Node) -> tuple[int, str]:
        """The column of a block list's dashes, and a dash with the space that follows it."""
        start = self._skip(_TO_DASH, node.start)
        written = self.text[start : node.items[0].start]
        return self.column(start), written if re.fullmatch("- +", written) else "- "

    def rearrange(
        self, node: Node, removed: Collection[int], inserted: Mapping[int, Sequence[str]], key: Node | None = None
    ) -> None:
        """Removes items by position, and inserts others after a position, or at -1 before all."""
        if not removed and not any(inserted.values()):
            return
        spans = self.spans(node)
        self._touched += [(node.start, node.start + 1), *(spans[position] for position in removed)]
        leading = list(inserted.get(-1, ()))
        following: dict[int, list[str]] = {}  # by each item that stays
        latest = leading
        for position in range(len(spans)):
            if position not in removed:
                latest = following[position] = []
            latest += inserted.get(position, ())
        if not following and not (spans and leading):
            self._refill(node, spans, leading, key)
            return
        if not following:  # the first new item takes the place of the first old one
            self.put(*spans[0], leading[0])
            leading, following = [], {0: leading[1:]}
        (self._rearrange_flow if node.style else self._rearrange_block)(node, spans, following)
        if leading:
            start = spans[min(following)][0]
            separator = "," + self.gap(node) if node.style else "\n" + " " * self.column(spans[0][0])
            self.put(start, start, "".join(item + separator for item in leading))

    def _refill(self, node: Node, spans: Sequence[Span], items: Sequence[str], key: Node | None) -> None:
        """For a list or a map that was empty, or will be."""
        if node.style and "#" in self.text[node.start : node.end]:
            self.put(node.end - 1, node.end - 1, ", ".join(items))
            for run in spans:
                self._remove_from_flow(run, is_last=True)
        else:
            self.replace(node, self.bracketed(node.kind, items, None), key)

    def _rearrange_block(self, node: Node, spans: Sequence[Span], following: Mapping[int, Sequence[str]]) -> None:
        indent = " " * self.column(spans[0][0])
        kept = list(following)
        after_first = self.next_line(spans[0][1])
        spaced = len(spans) > 1 and node.kind == "list" and self._skip(_BLANK_LINES, after_first) > after_first
        for position, (start, end) in enumerate(spans):
            line_after = self.next_line(end)
            if position in following:
                if added := "".join("\n" * spaced + indent + item + "\n" for item in following[position]):
                    self.put(line_after, line_after, added)
            elif not self.starts_line(start):  # it shares its line with a dash
                heir = spans[kept[0]][0]
                if _COMMENT_LINE.search(self.text, end, heir):
                    self.put(start, line_after, "\n")
                else:
                    self.put(start, heir)
            elif not spaced:
                self.put(self.skip_back(start), line_after)
            elif position < kept[-1]:
                self.put(self.skip_back(start), self._skip(_BLANK_LINES, line_after))
            else:
                self.put(self.next_line(self.skip_back(start, " \t\r\n")), line_after)

    def _rearrange_flow(self, node: Node, spans: Sequence[Span], following: Mapping[int, Sequence[str]]) -> None:
        gap, kept = self.gap(node), list(following)
        trailing_comma = self._end_of(_COMMA, spans[-1][1]) is not None
        run_start = None
        for position, (start, end) in enumerate(spans):
            if position in following:
                self._continue_flow(end, following[position], gap, position < kept[-1] or trailing_comma)
                continue
            run_start = start if run_start is None else run_start
            upcoming = position + 1
            if upcoming in following or upcoming == len(spans) or "#" in self.text[end : spans[upcoming][0]]:
                self._remove_from_flow((run_start, end), is_last=position > kept[-1])
                run_start = None

    def _continue_flow(self, end: int, items: Sequence[str], gap: str, comma_at_end: bool) -> None:
        """Gives the item that ends here its comma, or takes it away, and adds the items that follow it."""
        comma = self._end_of(_COMMA, end)
        if comma is None and (items or comma_at_end):
            self.put(end, end, ",")
        elif comma is not None and not (items or comma_at_end):
            self.put(comma - 1, comma)
        if items:
            place = self._skip(_REST_OF_LINE, comma or end) if "\n" in gap else comma or end
            self.put(place, place, ",".join(gap + item for item in items) + "," * comma_at_end)

    def _remove_from_flow(self, run: Span, is_last: bool) -> None:
        start, end = run[0], self._skip(_COMMA, run[1])
        line_end = self._end_of(_REST_OF_LINE, end)
        before = self.skip_back(start, " \t\r\n")
        if line_end is not None and self.starts_line(start):
            self.put(self.skip_back(start), self.next_line(line_end))
        elif not is_last and (line_end is None or self.text[before - 1] in "[{"):
            space = self._skip(_SPACE, end)
            self.put(start, end if self.text[space] == "#" else space)
        elif self.starts_line(start) and "#" in self.text[before - self.column(before) : before]:
            self.put(start, end)  # a closing bracket must not move up into a comment
        else:
            self.put(before, end)
