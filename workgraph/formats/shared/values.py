"""One field's value as people write it → the model's value. A bad one raises `BadValue`."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.fields import USAGE_FIELDS, FieldType, plain_key, spellings
from workgraph.formats.syntax.document import Record
from workgraph.lazy import regex
from workgraph.model import Duration, Status, Usage
from workgraph.paths import looks_like_path, read_entry
from workgraph.wording import quote

NO_ENTRIES = frozenset("none - -- – — n/a [] (none) keine aucune ninguna 无 なし".split())
# For `match`: a line that says there is nothing, whatever follows. A lone "?" does not.
SAYS_NONE = regex(r"(?i)(?!\?)[\W_]*+(?:$|(?:none|nothing|no|n/a|nil|keine|aucune|ninguna)\b|无|なし)")
NOT_KNOWN = frozenset({"?", "??", "???", "tbd", "tbc", "unknown"})
_LARGEST = 1e15
_LONGEST_DURATION = 100
_DURATION_ADVICE = "must be a time such as 30m, 1h30m, 1d or 2-4h, or a bare number"

DROPPED = frozenset({"cancelled", "canceled", "skipped", "wontfix", "wontdo"})  # finished, though never done
_STATUS_WORDS: dict[Status, str] = {
    "pending": "pending todo open new notstarted notdone planned ready readytostart readyfordev backlog queued waiting "
    "draft next upnext selectedfordevelopment reopened offen àfaire pendiente pendente 待办 未开始",
    "running": "running inprogress doing started active wip ongoing review inreview codereview readyforreview inqa "
    "testing intesting indevelopment inarbeit inbearbeitung encours encurso emandamento 进行中",
    "completed": "completed complete done closed finished resolved merged landed shipped released erledigt "
    "abgeschlossen terminé hecho completado concluído 完成 已完成 " + " ".join(DROPPED),
    "failed": "failed failure error errored",
}
_HOLDS = ("blocked", "deferred", "on hold", "hold", "paused", "postponed", "parked", "suspended", "stalled", "stuck")


class State(NamedTuple):
    """What a status word says, as `Task.status` and `Task.hold`."""

    status: Status
    hold: str | None = None


_STATES = {word: State(status) for status, words in _STATUS_WORDS.items() for word in words.split()}
_STATES |= {plain_key(word): State("pending", word) for word in _HOLDS}

_UNIT_WORDS = {
    1 / 60: "s sec secs second seconds",
    1: "m min mins minute minutes",
    60: "h hr hrs hour hours",
    8 * 60: "d day days",
    5 * 8 * 60: "w wk wks week weeks",
}
MINUTES_PER = {word: minutes for minutes, words in _UNIT_WORDS.items() for word in words.split()}

_NUMBER = r"(?:\d+(?:\.\d+|,\d{1,2}(?!\d))?|\.\d+)(?:e[-+]?\d+)?"
_PART = regex(rf"({_NUMBER})\s*([a-z]+)\.?(?:\s*(?:,|and)\s)?\s*")
_ISO = regex(rf"p(?:({_NUMBER})w)?(?:({_NUMBER})d)?(?:t(?:({_NUMBER})h)?(?:({_NUMBER})m)?(?:({_NUMBER})s)?)?")
_THOUSANDS = regex(r"[1-9]\d{0,2}(?:,\d{3}){1,5}")
_CLOCK = regex(r"(\d+):([0-5]\d)(?::([0-5]\d))?(?: ?(?:h|hrs?|hours))?")
_POINTS = regex(r"(?<=\d) ?(?:sp|pts?|(?:story )?points?)$")
_LIST_ENTRY = regex(r"(?:[^,;\r\n{(]++|\{[^{}\n]*+(?:\{[^{}\n]*+\}[^{}\n]*+)*+\}|\([^()\n]*+\)|[{(])++")


class BadValue(Exception):
    """Its text completes "The field …": for example "must be true or false"."""


def tidy(text: str) -> str:
    """Text that looks the same is made the same: accents composed, no-break spaces plain, no half surrogates."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode()).replace("\xa0", " ")


def read_text(value: Any) -> str | None:
    if isinstance(value, str):
        return (value if value.isascii() else tidy(value)).strip() or None
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if isinstance(value, list) and len(value) <= 1 and not (value and isinstance(value[0], list)):
        return read_text(value[0]) if value and value[0] is not None else None
    raise BadValue("must be a single piece of text")


def _read_prose(value: Any) -> str | None:
    """Text that is written as a list or a mapping, as in `{goal: …, steps: […]}`, gets a line for each entry."""
    if isinstance(value, str):
        return read_text(value)
    lines = []
    pending = [("", value)]
    while pending:
        label, value = pending.pop()
        if isinstance(value, Mapping | list | tuple):
            keyed = isinstance(value, Mapping)
            pending += reversed([(f"{key}: ", value[key]) if keyed else ("- ", key) for key in value])
            value = None
        lines.append(f"{label}{'' if value is None else value}".rstrip())
    return read_text("\n".join(line for line in lines if line != "-"))


def separators(text: str) -> int:
    """About how many entries `split_list` would give, without making them."""
    return text.count(",") + text.count(";") + text.count("\n")


def split_list(text: str) -> list[str]:
    """The entries of a list typed on one line or in one cell. A glob's braces and a remark's brackets are not split."""
    if text.strip().casefold() in NO_ENTRIES:
        return []
    if len(text) > limits.VALUES.most:
        limits.VALUES.enforce(separators(text))
    return list(filter(None, map(str.strip, _LIST_ENTRY.findall(text))))


def _read_list(split: Callable[[str], list[str]], value: Any) -> tuple[str, ...] | None:
    try:
        if type(value) is list and "".join(value).isascii():  # nearly every list: no call for each entry
            return tuple(dict.fromkeys(filter(None, map(str.strip, value))))
    except TypeError:
        pass
    if not isinstance(value, list | tuple | Mapping):
        text = read_text(value)
        return tuple(dict.fromkeys(split(text))) if text else None
    if not isinstance(value, Mapping):
        with suppress(BadValue):
            return tuple(dict.fromkeys(filter(None, [read_text(entry) for entry in value if entry is not None])))
    raise BadValue('must be a list of text entries (put quotes around one that holds ": " or starts with a brace)')


def _read_paths(value: Any) -> tuple[str, ...] | None:
    """`[none]`, `[tbd]` and `["a.py, b.py"]` mean what they would without brackets."""
    if isinstance(value, str) and value.strip().casefold() in NOT_KNOWN:
        return None
    entries = _read_list(split_paths, value)
    if type(value) is list and value and entries is not None and not entries[1:] and _is_no_one_path("".join(entries)):
        return _read_paths("".join(entries))
    return entries


def _is_no_one_path(entry: str) -> bool:
    word = entry.casefold()
    several = ", " in word and all(map(looks_like_path, split_list(word)))
    return several or not word or word in NO_ENTRIES or word in NOT_KNOWN


def split_paths(text: str) -> list[str]:
    """The paths in a list that was typed as one text. An entry that is not clear stays whole, and is reported later."""
    if " " not in text:
        return split_list(text)
    paths: list[str] = []
    for entry in split_list(text):
        read = read_entry(entry) if " " in entry else None
        paths += read.paths if read and (read.clear or set(read.paths) == set(entry.split())) else [entry]
    return paths


def _split_artifacts(text: str) -> list[str]:
    """A sentence may hold commas, so only a run of paths is split."""
    entries = split_list(text)
    return entries if all(map(looks_like_path, entries)) else [text]


def read_number(value: Any) -> float:
    try:
        text = read_text(value) or ""
        amount = float(text.replace(",", "") if "," in text and _THOUSANDS.fullmatch(text) else text)
    except (BadValue, ValueError):
        return math.nan
    return amount if abs(amount) <= _LARGEST else math.nan


def read_count(value: Any) -> int:
    if isinstance(value, str) and len(value) == 1 and value in "123456789":  # nearly every count
        return int(value)
    amount = read_number(value)
    if not (amount >= 1 and amount.is_integer()):
        raise BadValue("must be a whole number of 1 or more")
    return int(amount)


def _read_rate(value: Any) -> float:
    text = (read_text(value) or "").replace(",", ".")
    rate = round(read_number(text[:-1]) / 100, 12) if text.endswith("%") else read_number(text)
    if not 0 <= rate < 1:
        raise BadValue("must be from 0 to below 1, such as 0.3 or 30%")
    return rate


def read_flag(value: Any) -> bool:
    word = (read_text(value) or "").casefold()
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise BadValue("must be true or false")
    return word in ("true", "yes", "y", "on", "1")


def read_state(value: Any) -> State:
    if state := state_named(read_text(value) or "pending"):
        return state
    raise BadValue("must be pending, running, completed or failed")


@lru_cache(maxsize=256)
def state_named(text: str) -> State | None:
    """Only the letters count: a tick or a cross often stands beside them. None for a word that is not known."""
    return _STATES.get(letters_of(text))


@lru_cache(maxsize=256)
def letters_of(status: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", status))).casefold()


def says_completed(text: str | None) -> bool:
    return state_named(text or "") == State("completed")


def read_duration(value: Any) -> Duration | None:
    text = read_text(value)
    return _duration(text) if text else None


@lru_cache(maxsize=4096)
def _duration(text: str) -> Duration:
    if len(text) > _LONGEST_DURATION:
        raise BadValue(_DURATION_ADVICE)
    plain = _POINTS.sub("", unicodedata.normalize("NFKC", text).casefold().lstrip("~≈ "))
    ends = re.split(r"\s*(?:(?<!\de)[-–—]|\bto\b|\.\.)\s*", plain)
    if len(ends) == 2 and re.fullmatch(_NUMBER, ends[0]) and (unit := _PART.fullmatch(ends[1])):
        ends[0] += unit[2]
    amounts = [_amount(end) for end in ends]
    (low, low_timed), (high, timed) = amounts[0], amounts[-1]
    if len(ends) > 2 or low_timed != timed or not low <= high <= _LARGEST:
        raise BadValue(_DURATION_ADVICE)
    return Duration((low + high) / 2, timed, text, spread=(high - low) / 2)


def _amount(text: str) -> tuple[float, bool]:
    """The amount, which is NaN if the text is no duration, and whether it has a unit."""
    if re.fullmatch(_NUMBER, text):
        return float(text.replace(",", ".")), False
    if iso := _ISO.fullmatch(text):
        parts = [(amount, unit) for amount, unit in zip(iso.groups(), "wdhms", strict=True) if amount]
    elif clock := _CLOCK.fullmatch(text):
        parts = list(zip(clock.groups("0"), "hms", strict=True))
    else:
        text = re.sub(r"(?<=\dh)\s?(\d\d)$", r"\1m", text)  # 1h30
        parts = [] if _PART.sub("", text) else _PART.findall(text)
    minutes = [float(amount.replace(",", ".")) * MINUTES_PER.get(unit, math.nan) for amount, unit in parts]
    return sum(minutes) if minutes else math.nan, True


_USAGE_SPELLINGS = spellings(USAGE_FIELDS)


def read_usage(value: Any) -> Usage | None:
    if not isinstance(value, Mapping) or (isinstance(value, Record) and value.repeated):
        raise BadValue("must give each of calls, tokens and costUnits at most once, as in {tokens: 150000}")
    figures = {}
    for key, figure in value.items():
        field = _USAGE_SPELLINGS.get(plain_key(str(key)))
        if field is None or field.attribute in figures:
            raise BadValue(f"takes each of calls, tokens and costUnits once, so it cannot take {quote(str(key))}")
        if figure is not None:
            figures[field.attribute] = amount = _scaled_number(figure)
            if not 0 <= amount <= _LARGEST:
                raise BadValue(f"needs a number of 0 or more for {field.name}")
    return Usage(**figures) if figures else None


def _scaled_number(value: Any) -> float:
    """Token counts are often written as 150k or 2M."""
    if isinstance(value, str) and (scale := {"k": 1e3, "m": 1e6}.get(value[-1:].lower())):
        return read_number(value[:-1]) * scale
    return read_number(value)


READERS: dict[FieldType, Callable[[Any], Any]] = {
    "id": read_text,
    "text": read_text,
    "prose": _read_prose,
    "ids": partial(_read_list, lambda text: [text]),  # split once all ids are known, since one may hold a comma
    "words": partial(_read_list, split_list),
    "paths": _read_paths,
    "artifacts": partial(_read_list, _split_artifacts),
    "checks": partial(_read_list, lambda text: [] if text.casefold() in NO_ENTRIES else [text]),
    "count": read_count,
    "rate": _read_rate,
    "flag": read_flag,
    "duration": read_duration,
    "status": lambda value: read_state(value).status,
    "usage": read_usage,
}
