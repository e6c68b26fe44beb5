"""Fields of the user's own that may state an order: by naming tasks, or by putting them in waves or phases."""

import re
from collections.abc import Mapping, Sequence

from workgraph import limits
from workgraph.fields import plain_key
from workgraph.formats.native.strays.held import Held, report, words_of
from workgraph.formats.native.strays.work import SIZE_KEY
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.shared.waves import WAVE_KEY, WAVE_TITLE, in_waves, read_wave
from workgraph.lazy import regex
from workgraph.model import Location, Task
from workgraph.wording import quote

# Each …_KEY matches a plain key.
_EDGE_KEY = regex(
    "depend|deps|block|prereq|preced|pred$|predec|wait|after|before|stream|requir|follow|next|prev|prior(?!it)|^edges"
)
_TYPED_LINK = regex(r"(?im)^(?:(?:is.)?blocked.?by|depends.?on)$")  # as in `links: [{type: blocked_by, id: a}]`
_STAGE_NAME = regex(r"\d|(?:^|\s)(?:[A-Z]|[IVX]+)$")
NO_ORDER_KEY = regex(
    "parallel|concurrent|independent|alongside|beside|relat|similar|seealso|duplicate|clone|priorit|prio$|rank|score|"
    "complex|risk|point|count|number|version|label|tag|reference|requirement|story|feature|component|module|area|"
    "category|team|branch|summary|slug|index|line$|row$|^#$|^no$|^column|id$|key$"
)
STAGE_KEY = regex(
    r"(?:execution|run|build|parallel|planned)?(?:order|sequence|seq|stage|phase|round|level|tier|layer|step|sprint|"
    r"iteration|week|day|group|start|startdate|wave|batch)(?:e?s)?"
)
_NUMBERED_GROUP = regex(r"\W*(?:(?:phase|stage|sprint|round|week) ?#?|p)?(\d{1,6}|[a-h]$|[ivx]+$)\b", re.IGNORECASE)
_COUNT_KEY = regex(
    "^(?:s|sl|sr|item)?\\.?n[or°º]?\\.?$|^num|^pos|serial|retr|attempt|cost|weight|severity|agent|worker|lane|track"
)
_SMALL_NUMBER = regex(r"[ _-]?([0-9]{1,3})(?:\.0)?")
_PLAIN_WORDS = regex(r"[A-Za-z]++(?: [a-z]++){4,}+\.?")
NAMES_TASKS = "names tasks, but is not read. Call it dependsOn if they must finish first."
_MOST_MISSES = 20  # so that a long column of prose is not searched to its end


def check_order(key: str, holders: list[Held], remarks: Remarks) -> bool:
    """Warns of an order that the field may state. False if it is about something else."""
    plain = plain_key(key)
    if WAVE_KEY.fullmatch(plain):
        _waves(key, {held.task.id: held.text for held in holders}, remarks)
    elif STAGE_KEY.fullmatch(plain) and (stages := _stage_names(holders)):
        _stages(key, stages, remarks)
    elif naming := _naming_tasks(plain, holders, remarks):
        named = (id for _, ids in naming for id in ids)  # they may as well be the ones that wait
        report(key, NAMES_TASKS, [held for held, _ in naming], remarks, *named, may_hide_edge=True)
    elif numbers := _like_waves(plain, holders, remarks):
        # Numbers that never repeat may only count the rows, so less is asked of them.
        (_waves if len(set(numbers.values())) < len(numbers) else _stages)(key, numbers, remarks)
    else:
        return False
    return True


def with_lost_edges(plain: str, holders: list[Held], by_id: Mapping[str, Task]) -> Task | None:
    """If the field surely holds edges, the first task in which it names one that the plan lacks."""
    links = [held.text for held in holders if isinstance(held.value, list)]
    if _EDGE_KEY.search(plain) or any(map(_TYPED_LINK.search, links)):
        for task, _, text in holders:
            if (by_id.keys() & words_of(text)) - {task.id, *task.waits_for}:
                return task
    return None


def check_groups(remarks: Remarks) -> None:
    groups = {task.id: task.group for task in remarks.tasks if task.group}
    if waves := {id: group for id, group in groups.items() if WAVE_TITLE.match(group)}:
        _waves(next(iter(waves.values())), waves, remarks)
    elif phases := {id: group for id, group in groups.items() if _NUMBERED_GROUP.match(group)}:
        parents = {task.id for task in remarks.tasks if task.is_milestone}
        _stages("phase", {id: group for id, group in phases.items() if group not in parents}, remarks)


def report_stages(key: str, late: Sequence[str], remarks: Remarks, place: Location | None = None) -> None:
    """Without a place, it is reported at the first task that is late."""
    if late:
        wording = "{} may state an order that the dependencies do not have. If it does, add them."
        remarks.notes.not_read(wording, place or remarks.by_id[late[0]].location, quote(key), *late, may_hide_edge=True)


def _like_waves(plain: str, holders: list[Held], remarks: Remarks) -> dict[str, str]:
    """Each task's number, if they count up from 0 or 1 as waves do: down the list, or along the dependencies."""
    if NO_ORDER_KEY.search(plain) or SIZE_KEY.fullmatch(plain) or _COUNT_KEY.search(plain):
        return {}
    found = {held.task.id: _SMALL_NUMBER.fullmatch(held.text.casefold().removeprefix(plain)) for held in holders}
    numbers = {id: int(number[1]) for id, number in found.items() if number}
    distinct = set(numbers.values())
    if len(numbers) < len(found) or 2 * len(numbers) <= len(remarks.tasks) or len(distinct) < 2:
        return {}
    if min(distinct) > 1 or max(distinct) - min(distinct) >= len(distinct):
        return {}
    edges = [(numbers[id], numbers[task.id]) for task, _, _ in holders for id in task.depends_on if id in numbers]
    down_the_list = list(numbers.values()) == sorted(numbers.values())
    along_edges = edges and all(early < late for early, late in edges)
    return {id: str(number) for id, number in numbers.items()} if down_the_list or along_edges else {}


def _stage_names(holders: list[Held]) -> dict[str, str]:
    """Those that have a number or a letter, and so an order. `steps` may also be a list of things to do."""
    named = (held for held in holders if not isinstance(held.value, list))
    return {held.task.id: held.text for held in named if _STAGE_NAME.search(held.text)}


def _waves(key: str, written: Mapping[str, str], remarks: Remarks) -> None:
    """A table's waves have become edges by now, so there this finds only those that could not be read."""
    waves = {id: read_wave(text) for id, text in written.items()}
    if len(set(written.values())) > 1 or any(wave and not wave.clear for wave in waves.values()):
        late = remarks.reach.ahead_of_their_wave(in_waves({id: wave.rank for id, wave in waves.items() if wave}))
        unplaced = [task.id for task in remarks.tasks if not (task.id in waves or task.depends_on or task.is_milestone)]
        unclear = [id for id, wave in waves.items() if not (wave and wave.clear)]
        late += remarks.reach.unordered([*unplaced, *unclear], waves)
        report_stages(key, late, remarks)


def _stages(key: str, written: Mapping[str, str], remarks: Remarks) -> None:
    """Phases, sprints and start dates may overlap. But where no dependency joins two, they may be all the order."""
    if len(set(written.values())) > 1 and not any(
        written.get(awaited) != written.get(task.id) for task in remarks.tasks for awaited in task.waits_for
    ):
        first = next(iter(written.values()))
        report_stages(key, remarks.reach.unordered([id for id in written if written[id] != first], written), remarks)


def _naming_tasks(plain: str, holders: list[Held], remarks: Remarks) -> list[tuple[Held, list[str]]]:
    """Those that name tasks which may run beside their own, if the field mostly names other tasks."""
    is_edge_key = _EDGE_KEY.search(plain)
    if NO_ORDER_KEY.search(plain) and not is_edge_key:
        return []
    if not is_edge_key and all(map(_is_sentence, holders[:_MOST_MISSES])):
        titles = {(task.title or task.id).casefold() for task in remarks.tasks}
        if titles.isdisjoint(held.text.casefold() for held in holders):
            return []
    naming, misses = [], 0
    for held in holders:
        ids = remarks.names.listed(held.text) if len(held.text) <= limits.NAME_LENGTH.most else None
        if is_edge_key and re.match(r"(?i)(?:all|every\w*|previous|above)\b", held.text):
            return [(held, list(remarks.by_id))]
        if ids and held.task.id not in ids:
            naming.append((held, ids))
        elif not is_edge_key:
            misses += 1
            # A score may happen to be an id, so numbers count only if all of them are.
            if 2 * misses > len(holders) or misses > len(naming) + _MOST_MISSES or held.text.isdigit():
                return []
    if len(naming) == len(remarks.tasks):  # some task has to go first
        return []
    return [(held, ids) for held, ids in naming if remarks.reach.unordered([held.task.id], ids)]


def _is_sentence(held: Held) -> bool:
    """Five or more words, with nothing that could part the names in a list."""
    return bool(_PLAIN_WORDS.fullmatch(held.text)) and " and " not in held.text
