"""GitHub issues: the JSON of `gh issue list` or of the REST API, and the TSV that a project's view exports."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import Notes, finish, joined, state_of, text_of, unique
from workgraph.formats.shared.entries import dependency_key, lines_of, with_other_fields
from workgraph.formats.shared.file_lists import with_listed_files
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.prose import acceptance_criteria
from workgraph.formats.shared.values import SAYS_NONE, state_named
from workgraph.formats.syntax import markdown
from workgraph.formats.syntax.document import Record, make_record
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_LIST = regex(r'\s*+\[\s*+\{\s*+"')
_MARK = regex(r'"state"\s*+:\s*+"(?:open|closed|OPEN|CLOSED)"|/issues/\d')
_OTHER_DATA = regex(r'"(?:dependsOn|depends_on|writeSet|headRefName|mergedAt|merge_commit_sha)"\s*+:')
_REFERENCE = r"(?:(?<![\w.-])([\w.-]++/[\w.-]++))?(?:#|/issues/|/pull/|\bGH-)(\d++)"
_URL_START = regex(r"https?://[^/\s]++/")
# What follows each phrase is, to the issue: what it waits for, what waits for it, its parent, or its children.
_PHRASES = {
    "waits": r"blocked[ -](?:by|on)|depends?[ -](?:up)?on|dependent on|depende (?:de|d[ao])"
    r"|dependenc(?:y|ies)|deps|requires|needs|after|prerequisites?|waiting (?:on|for)|waits for|blockers?",
    "blocks": r"(?:un)?blocks|blocking|required by",
    "parent": r"parent(?: issue| epic)?|part of|sub-?(?:issue|task) of|epic",
    "children": r"sub-?(?:issues|tasks)|children|child issues",
}
_PHRASE = regex(
    r"\b(?=[abcdenprsuw])(?<!not )(?<!n't )(?<!no )(?<!longer )(?:"
    + "|".join(f"(?P<{relation}>{words})" for relation, words in _PHRASES.items())
    + r")\b(?P<colon>(?: \([^()]*+\))?[*_ ]*+:)?[*_ ]*+",
    re.IGNORECASE,
)
_NEXT_TO_IT = regex(rf"(?:issues? |the |[\[*_])*+(?:{_REFERENCE})", re.IGNORECASE)
_SENTENCE_END = regex(r"[.;] |\b(?:see|related|relates|closes|fixes)\b", re.IGNORECASE)
_LONGEST_LABEL = 40
_KEYS = {"blockedBy": "waits", "blocking": "blocks", "subIssues": "children"}
_PARENT_KEYS = ("parent", "parent_issue_url", "parent issue")
_READ_KEYS = frozenset({"number", "title", "body", "state", "status", "milestone", *_KEYS, *_PARENT_KEYS})


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        if separator := _export_separator(file):
            yield Candidate(file.name, (file.name,), partial(_read_export, file, separator))
        elif _LIST.match(file.text) and (file.told or _has_issues(file)):
            yield Candidate(file.name, (file.name,), partial(_read_list, file))


def _export_separator(file: File) -> str | None:
    """A project's export is a table whose only ids are in its URLs. A spreadsheet may have saved it as CSV."""
    header = file.text[:1000].lstrip().partition("\n")[0].casefold()
    for separator in "\t,;" if file.told or "/issues/" in file.text else "":
        names = tuple(name.strip('" ') for name in header.split(separator))
        if "title" in names and "url" in names and (file.told or not layout("task", names).key_of("id")):
            return separator
    return None


def _has_issues(file: File) -> bool:
    """Among other files, it takes a state or a URL to tell issues from other numbered things."""
    marked = _MARK.search(file.text) or (file.alone and any(f'"{key}"' in file.text for key in ("body", "labels")))
    return bool(marked) and '"title"' in file.text and '"number"' in file.text and not _OTHER_DATA.search(file.text)


def _read_list(file: File) -> Plan:
    notes, issues = Notes(), []
    for issue in file.document:
        location = Location(file.name, getattr(issue, "line", file.first_line))
        if not isinstance(issue, Record) or not (id := text_of(issue.get("number"))):
            notes.lost("This issue has no number. Give it one.", location)
        elif issue.get("pull_request"):
            notes.add("Pull requests are left out: {}.", location, f"#{id}")
        else:
            issues.append((id.removesuffix(".0"), issue))
    return _plan(issues, file, notes)


def _read_export(file: File, separator: str) -> Plan:
    rows = csv.reader(io.StringIO(file.text), delimiter=separator)
    filled = (cells for cells in rows if "".join(cells).strip())
    issues = []
    try:
        header = [name.strip().casefold() for name in next(filled)]
        for cells in filled:
            line = file.first_line + rows.line_num - 1
            issue = make_record(list(zip(header, cells, strict=False)), [line] * min(len(header), len(cells)), line)
            number = re.search(r"/(\d+)$", issue.get("url", "").strip())
            issues.append((number[1] if number else f"draft {line}", issue))
    except csv.Error as error:
        raise ReadError(f"This row cannot be read: {error}.", file.name, rows.line_num) from None
    # Where a project spans repositories, their numbers repeat.
    if len(set(filter(None, (_repository(issue) for _, issue in issues)))) > 1:
        issues = [(f"{_repository(issue)}#{id}" if id.isdigit() else id, issue) for id, issue in issues]
    return _plan(issues, file, Notes())


def _repository(issue: Record) -> str:
    found = re.search(_REFERENCE, _URL_START.sub("", text_of(issue.get("html_url") or issue.get("url")) or ""))
    return (found and found[1]) or ""


def _plan(issues: Sequence[tuple[str, Record]], file: File, notes: Notes) -> Plan:
    limits.WORKERS.enforce(len(issues), file.name)
    ids = {id for id, _ in issues}
    waits: dict[str, list[str]] = defaultdict(list)
    parents: dict[str, list[str]] = defaultdict(list)
    for id, issue in issues:
        location = Location(file.name, issue.line)
        for relation, text in _mentions(id, issue, location, notes):
            for repository, number in re.findall(_REFERENCE, _URL_START.sub("", text)):
                own = _repository(issue)
                other = f"{repository or own}#{number}"
                other = number if other not in ids and repository in ("", own) else other
                if relation == "waits" and other not in ids:
                    wording = (
                        "Whether an issue that is not in this list is closed is unknown: {}. List all with --state all."
                    )
                    notes.not_read(wording, location, f"{repository}#{number}", id, may_hide_edge=True)
                elif other in ids and other != id:
                    late, early = (id, other) if relation in ("waits", "parent") else (other, id)
                    (waits if relation in ("waits", "blocks") else parents)[late].append(early)
    if not any(key in issue for _, issue in issues for key in ("body", dependency_key(issue))):
        wording = "This list has no dependencies, and no text to find them in. Use gh issue list --json with body."
        notes.not_read(wording, Location(file.name, file.first_line), may_hide_edge=True)
    tasks = [_task(id, issue, unique(waits[id]), file, notes) for id, issue in issues]
    parent_of = {id: unique(ids) for id, ids in parents.items()}
    return finish("github", nest(tasks, parent_of, notes, inherit_completion=False), notes, [file])


def _mentions(id: str, issue: Record, location: Location, notes: Notes) -> Iterator[tuple[str, str]]:
    """Each relation that the issue states, with the text that holds the other issues."""
    keys = _KEYS | {dependency_key(issue): "waits"} | dict.fromkeys(_PARENT_KEYS, "parent")
    for key, relation in keys.items():
        if value := issue.get(key):
            yield relation, " ".join(map(_as_text, _nodes(value)))
    summary = issue.get("issue_dependencies_summary")
    if isinstance(summary, Record) and text_of(summary.get("blocked_by")) not in (None, "0"):
        wording = "The API counts the blockers of {}, but does not list them. Use gh issue list --json with blockedBy."
        notes.not_read(wording, location, f"#{id}", id, may_hide_edge=True)
    for relation, text, is_labelled in _in_body(text_of(issue.get("body")) or ""):
        if re.search(_REFERENCE, text):
            yield relation, text
        elif relation == "waits" and is_labelled and not SAYS_NONE.match(text):
            wording = "A dependency that names no issue by its number is not read: {}."
            notes.not_read(wording, location._replace(line=issue.line_of("body")), quote(text), id, may_hide_edge=True)


def _nodes(value: Any) -> list[Any]:
    value = value.get("nodes", [value]) if isinstance(value, Record) else value
    return value if isinstance(value, list) else [value]


def _as_text(node: Any) -> str:
    text = text_of(node.get("url") or node.get("number") if isinstance(node, Record) else node) or ""
    return re.sub(r"(?<![^\s,;])(?=\d++(?![^\s,;]))", "#", text)


def _in_body(body: str) -> Iterator[tuple[str, str, bool]]:
    """A phrase holds to the end of its sentence. Alone on its line, as a heading is, it holds for the list below."""
    above = None
    for line in markdown.scan(body):
        text = _URL_START.sub("", line.title if line.level else line.text).strip()
        if line.fence or not text:
            continue
        may_state = len(text) < _LONGEST_LABEL or any(map(text.__contains__, ("#", ":", "/", "GH-")))
        phrases = list(_PHRASE.finditer(text)) if may_state else []
        opening = phrases[0] if phrases and not text[: phrases[0].start()].strip("-*_>[]x ") else None
        if opening and opening.end() == len(text):
            above = _relation(opening)
            continue
        if line.level or not (above and (text[0] in "-*+#" or text[0].isdigit() or not opening)):
            above = None
        if above and not opening:
            yield above, text.lstrip("-*+ "), True
            above = above if text[0] in "-*+#" or text[0].isdigit() else None
        for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
            rest = _SENTENCE_END.split(text[phrase.end() : following.start() if following else None], 1)[0]
            is_labelled = phrase is opening and bool(phrase["colon"])
            if is_labelled or _NEXT_TO_IT.match(rest):
                yield _relation(phrase), rest, is_labelled


def _relation(phrase: re.Match[str]) -> str:
    return next(relation for relation in _PHRASES if phrase[relation])


def _task(id: str, issue: Record, depends_on: tuple[str, ...], file: File, notes: Notes) -> Task:
    location, body, milestone = Location(file.name, issue.line), joined(issue.get("body")), issue.get("milestone")
    status, hold = state_of(text_of(issue.get("state") or issue.get("status")), location, notes, id)
    if status == "pending" and not hold:
        labels = (each.get("name") if isinstance(each, Record) else each for each in _nodes(issue.get("labels")))
        states = (state_named((text_of(label) or "").rpartition(":")[2]) for label in labels)
        hold = next((state.hold for state in states if state and state.hold), None)
    task = Task(
        id,
        text_of(issue.get("title")),
        depends_on=depends_on,
        check=acceptance_criteria(body or ""),
        status=status,
        hold=hold,
        group=text_of(milestone.get("title") if isinstance(milestone, Record) else milestone),
        description=body,
        location=location,
        lines=lines_of(issue, id="number", dependsOn="body", status="state"),
    )
    task = with_listed_files(task, body or "", notes)
    return with_other_fields(task, issue, {*_READ_KEYS, dependency_key(issue)}, notes)
