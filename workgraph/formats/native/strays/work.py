"""Fields of the user's own that may describe a task's work: its files, its size, its status, or that it runs alone."""

import re
from typing import Any

from workgraph.fields import plain_key
from workgraph.formats.native.reverse import entries_in
from workgraph.formats.native.strays.held import Held, report, text_within
from workgraph.formats.shared.remarks import MAY_HOLD_PATH, Remarks, is_file, undeclared
from workgraph.formats.shared.values import MINUTES_PER, state_named
from workgraph.lazy import regex
from workgraph.paths import looks_like_path, read_entry

# Each …_KEY matches a plain key.
_ALONE_KEY = regex(r"(?:can(?:be|run)?(?:in)?)?parallel(?:i[sz]\w*|safe)?\??|(sequential|serial|exclusive)")
_FILE_KEY = regex("(?<!pro)file|path|writ|touch|modif|chang|creat|edit|scope|delet|folder|dir(?:s|ector|$)|owns")
READING_KEY = regex("doc|spec|ref|link|url|context|source|see|read|example|attach|evidence|prompt|template|plan")
SIZE_KEY = regex(
    r"(?:customfield\()?(?:est\.?|estimated?|planned|expected|original|tshirt)?(?:duration|time|effort|size|estimate|"
    r"(?:story)?points?|sp|pts|hours|hrs|days|minutes|mins|tshirt|est\.?|loe)"
    r"(?:estimate|(?:in)?(?:hours|days|min\w*)|\(.*)?\)?"
    r"|.*(?:duration|effort|estimate(?![dr]?by)|hours|(?:man|person|work(?:ing)?)days).*"
)
_OTHER_TIME_KEY = regex("spent|actual|timeout|ttl|interval|elapsed|logged|remain|limit|max|every|date|created")
_TIME = regex(rf"(?i)(?:[a-z.]++ |[~≈] ?)?[\d.,–-]++ ?(?:{'|'.join(MINUTES_PER)})\b.{{0,12}}|\d\d?:\d\d")
_HOLD_KEY = regex("(?:is)?(?:blocked|deferred|(?:on)?hold|paused|failed)(?:reason)?\\??")
_DONE_KEY = regex("state|progress|(?:is|%)?(?:done|completed?|finished)\\??")
_LONGEST_NOTE = 60  # characters; in a longer text, "first" is about the task's own steps
_NO = frozenset({"no", "n", "false", "0", "0%", "❌", "✗", "✘"})


def check_work(key: str, holders: list[Held], remarks: Remarks) -> None:
    plain = plain_key(key)
    # In a project manager's table a resource is a person, so it cannot simply be an alias.
    is_shared_resource = plain == "resource" and len({held.text for held in holders}) < len(holders)
    doubts = {
        "holds paths, but is not read. Put those that a task changes in its writeSet.": _files(key, holders),
        "may be a size, but is not read. Give a duration, such as 2h, or a number.": _sizes(plain, holders),
        "may be a status, but is not read. Say that under status.": _statuses(plain, holders),
        "is not read. Call it resources if tasks take turns on it, or agent if it does the work.": (
            holders if is_shared_resource else []
        ),
    }
    for wording, found in doubts.items():
        report(key, wording, found, remarks)
    wording = "is not read, so nothing keeps the task from running beside others. Give it dependencies or resources."
    report(key, wording, _running_alone(plain, holders, remarks), remarks, may_hide_edge=True)
    texts = [(task, text) for task, value, text in holders if " " in text and not isinstance(value, dict)]
    remarks.check_texts(key, texts)
    remarks.check_ends((text, task.place_of(key), task.id) for task, text in texts if len(text) < _LONGEST_NOTE)
    for task, text in texts:
        if task.write_set is not None and MAY_HOLD_PATH.search(text):
            remarks.check_files(text, task.location, task.id)


def paths_in(key: str, value: Any) -> list[str]:
    """Under a name that says nothing of files, more is asked of a path."""
    entries = filter(looks_like_path, entries_in(text_within(value)))
    paths = [path for entry in entries for path in read_entry(entry).paths]
    return paths if _FILE_KEY.search(plain_key(key)) else list(filter(is_file, paths))


def _files(key: str, holders: list[Held]) -> list[Held]:
    if READING_KEY.search(plain_key(key)) and not re.search("writ|touch|modif|chang|creat|edit", plain_key(key)):
        return []
    pathlike = (held for held in holders if MAY_HOLD_PATH.search(held.text))
    return [held for held in pathlike if (paths := paths_in(key, held.value)) and undeclared(held.task, paths)]


def _sizes(plain: str, holders: list[Held]) -> list[Held]:
    if plain in ("lag", "delay"):
        return [held for held in holders if held.text.casefold() not in _NO]
    if _OTHER_TIME_KEY.search(plain):
        return []
    unsized = [held for held in holders if not held.task.duration and held.text != "0"]
    return unsized if SIZE_KEY.fullmatch(plain) else [held for held in unsized if _TIME.fullmatch(held.text)]


def _statuses(plain: str, holders: list[Held]) -> list[Held]:
    if _HOLD_KEY.fullmatch(plain):
        return [held for held in holders if held.text.casefold() not in _NO and not held.task.hold]
    unset = [held for held in holders if "status" not in (held.task.lines or ()) and held.text.casefold() not in _NO]
    states = [state_named(held.text) if len(held.text) < 30 else None for held in unset]
    # "New" and "review" are also kinds of work, so under an unknown name they are no sign of a status.
    if _DONE_KEY.fullmatch(plain) or (all(states) and set(states) - {("pending", None), ("running", None)}):
        return [held for held, state in zip(unset, states, strict=True) if state != ("pending", None)]
    return []


def _running_alone(plain: str, holders: list[Held], remarks: Remarks) -> list[Held]:
    """`parallel: false` and `sequential: true`, on a task with no dependency that could be what is meant by it."""
    key = _ALONE_KEY.fullmatch(plain)
    alone = [held for held in holders if key and (held.text.casefold() in _NO) != bool(key[1])]
    free = [held.task.id for held in alone if not held.task.waits_for]
    beside = set(remarks.reach.unordered(free, remarks.by_id)) if free else set()
    return [held for held in alone if held.task.id in beside]
