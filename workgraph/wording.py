"""Small pieces of English that every message shares."""

from collections.abc import Iterable, Sequence
from itertools import islice


def count(amount: int, noun: str, plural: str = "") -> str:
    """`1 task`, `1,200 tasks`."""
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], total: int | None = None, *, most: int = 4, word: str = "and") -> str:
    """`a, b and c`, or `a, b, c, d and 7 more`. Give `total` when `items` is lazy or already cut short."""
    if total is None:
        shown = [*items]
        total = len(shown)
        if total == 1:  # the usual case, and a large plan has very many
            return shown[0]
    else:
        shown = [*islice(items, most + 1)]
    if total > most + 1:  # "and 1 more" would be no shorter than the item itself
        del shown[most:]
    last = f"{total - len(shown):,} more" if total > len(shown) else shown.pop() if shown else ""
    return f"{', '.join(shown)} {word} {last}" if shown else last


def shorten(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(text: str) -> str:
    return f'"{shorten(text)}"'


def short_name(text: str) -> str:
    """In quotes, and short enough for a button."""
    return quote(shorten(text, 30))


def names(items: Iterable[str], total: int | None = None, *, most: int = 4, word: str = "and") -> str:
    """A listing of quoted names."""
    return listing(map(quote, items), total, most=most, word=word)


def chain(ids: Sequence[str], most: int = 6) -> str:
    """`a → b → c`, with the middle of a long chain left out."""
    shown = ids if len(ids) <= most else [*ids[: most - 3], "…", *ids[-2:]]
    return " → ".join(shorten(name, 40) for name in shown)


def number(amount: float) -> str:
    """`1,200` or `2.5`: at most two decimals, and none that are zero."""
    return f"{amount:,.2f}".rstrip("0").rstrip(".")


def length(amount: float, unit: str) -> str:
    """A stretch of time in an estimate's unit: `2 h 10 min`, `6 units` or `4 rounds`."""
    if unit != "minutes":
        noun = "round" if unit == "steps" else "unit"
        return f"{number(amount)} {noun if amount == 1 else noun + 's'}"
    if 0 < amount < 1:
        return f"{number(amount * 60)} s"
    if amount < 60:
        return f"{number(round(amount, 1))} min"
    hours, minutes = divmod(round(amount), 60)
    return f"{hours:,} h {minutes} min" if minutes else f"{hours:,} h"
