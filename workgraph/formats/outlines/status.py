"""How far a task of an outline has come: by its checkbox, its "Status:", its title or its steps."""

from collections.abc import Mapping

from workgraph.formats.outlines.labels import Field
from workgraph.formats.outlines.outline import Item
from workgraph.formats.shared.common import UNKNOWN_STATUS, Notes
from workgraph.formats.shared.statuses import status_word
from workgraph.formats.shared.values import State, state_named
from workgraph.lazy import regex
from workgraph.model import Location
from workgraph.wording import quote

CHECKBOX = regex(r"[\s>]*+(?:[-*+]|\d++[.)]) \[([^P])\]\*? ")
BOXES: Mapping[str, State] = {
    **dict.fromkeys(("", "P"), State("pending")),
    **dict.fromkeys(("x", "X", "✓", "✔", "✅", "DONE", "SKIP", "SKIPPED"), State("completed")),
    **dict.fromkeys(("/", "WIP"), State("running")),
}
_WORDS = "done|completed?|in progress|blocked|deferred|on hold"
STATUS_IN_TITLE = regex(
    r"(?=[BCDIO(\[✅])(?!(?<=[a-z] )(?:DONE|COMPLETE))"  # not in "Mark the order as DONE"
    rf"(?:(?<!NOT )\b({_WORDS.upper()})\b(?! [A-Za-z]{{2}})|[(\[]((?i:{_WORDS}))[)\]]"
    r"|(✅|\[[xX]\])(?! ?(?i:ready))(?!(?<=[a-z] ✅) [a-z]))"  # not in "Show ✅ on success"
)


def state_of(item: Item, boxes: Mapping[str, State], is_latest: bool, file: str, notes: Notes) -> State:
    """`is_latest` says that no task below it has a ticked step. Further up, unticked ones are likely just forgotten."""
    ticked = boxes.get((item.box or "").strip())
    if not ticked:
        notes.not_read(UNKNOWN_STATUS, Location(file, item.line), quote(f"[{item.box}]"), item.id)
    elif ticked.status != "pending":
        return ticked
    said = _said(item, file, notes)
    if item.box is not None:
        return said if said and said.status != "completed" else State("pending")
    steps = [] if said else steps_of(item)
    if steps and all(steps):
        return State("completed")
    return said or State("running" if is_latest and any(steps) else "pending")


def status_fields(item: Item) -> list[Field]:
    """Under a checkbox, a plain "Status:" more often describes the product."""
    return [field for field in item.labelled("status") if field.stressed or item.box is None]


def _said(item: Item, file: str, notes: Notes) -> State | None:
    for field in status_fields(item):
        words = "".join(field.prose[:1]).partition(". ")[0]
        if word := status_word(words):
            return state_named(word)
        if words and field.stressed:
            notes.not_read(UNKNOWN_STATUS, Location(file, field.line), quote(words), item.id)
            return State("pending")
    found = STATUS_IN_TITLE.search(item.head.string)
    return state_named(found[1] or found[2] or "done") if found else None


def steps_of(item: Item) -> list[bool]:
    """Whether each checkbox under it is ticked."""
    boxes = [CHECKBOX.match(line.text) for line in item.body if "[" in line.text and not line.fence]
    return [box[1] in "xX" for box in boxes if box]
