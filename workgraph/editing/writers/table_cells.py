"""The cells of one row of a text table, as they are written, so that one can change and leave the others alone."""

import re

from workgraph.formats.tables.markdown import CELL_END, plain_cell
from workgraph.formats.tables.rows import Row, Table


class RowText:
    """A cell's text is without a CSV's quotes, but with its Markdown."""

    def __init__(self, table: Table, row: Row) -> None:
        self.separator = table.separator
        written = table.file.text[slice(*row.span)].removesuffix("\n")
        self.start, self.end = row.span[0], row.span[0] + len(written)
        self.is_removed = False
        self._before: list[str] = []  # what stands outside the bars of a Markdown row
        self._after: list[str] = []
        if self.separator:
            cell = rf'{re.escape(self.separator)}( *+(?:"(?:[^"]|"")*+")?[^{self.separator}]*+)'
            self._cells = re.findall(cell, self.separator + written)
        else:
            self._cells = CELL_END.split(written)
            self._before = [] if self._cells[0].strip("> \t") else [self._cells.pop(0)]
            self._after = [] if self._cells[-1].strip() else [self._cells.pop()]

    def __len__(self) -> int:
        return len(self._cells)

    def __str__(self) -> str:
        return (self.separator or "|").join([*self._before, *self._cells, *self._after])

    def __getitem__(self, place: int) -> str:
        text = self._cells[place].strip() if place < len(self) else ""
        if not self.separator:
            return re.sub(r"<br ?/?>", "\n", text)
        return text[1:-1].replace('""', '"').strip() if text.startswith('"') else text

    def __setitem__(self, place: int, text: str) -> None:
        self.widen(place + 1)
        old = self._cells[place]
        if self.separator:
            is_quoted = (text and old.lstrip().startswith('"')) or re.search(f'["\n{self.separator}]', text)
            margin = old[: len(old) - len(old.lstrip(" "))]
            self._cells[place] = margin + ('"' + text.replace('"', '""') + '"' if is_quoted else text)
        else:
            margin = " " * any(cell.startswith(" ") or cell.endswith(" ") for cell in self._cells)
            self._cells[place] = (margin + text.replace("\n", "<br>") + margin).ljust(len(old) if margin else 0)

    def widen(self, width: int, filler: str = "") -> None:
        margin = " " * (not self.separator and self._cells[-1].startswith(" "))
        if not (self.separator or self._after) and len(self) < width:
            self._cells[-1] += margin
        self._cells += [f"{margin}{filler}{margin}" if filler else margin] * (width - len(self))

    def blank(self) -> None:
        self._cells = [" " * (cell.startswith(" ") and not self.separator) for cell in self._cells]
        if not self.separator:  # without its outer bars, an empty first or last cell would not count
            self._before, self._after = self._before or [""], self._after or [""]

    def read(self, text: str) -> str:
        """What the reader makes of a cell's text."""
        return text if self.separator else plain_cell(text)

    def spelt(self, value: str, as_code: bool = False) -> str:
        """The text that the reader makes this value of."""
        if self.separator:
            return value
        code = "\n".join(f"`{line}`" for line in value.split("\n"))
        escaped = re.sub(r"[*_\[\]#~`]", r"\\\g<0>", value.replace("&", "&amp;").replace("<", "&lt;"))
        spellings = (text.replace("|", "\\|") for text in ([code, value] if as_code else [value, code]))
        return next((text for text in spellings if plain_cell(text) == value), escaped.replace("|", "\\|"))
