"""What can be told from Markdown that was written for people: sections, checks and paths."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from workgraph.formats.shared.common import text_of, unique
from workgraph.formats.shared.values import SAYS_NONE
from workgraph.formats.syntax import markdown
from workgraph.lazy import regex
from workgraph.paths import is_clearly_file, looks_like_path, read_entry
from workgraph.paths.names import EXTENSIONS

_BULLET = regex(r"^\s*+(?:(?:[-*+]|\d+[.)])\s++)?(?:\[.\]\s++(?:#\d+\s++)?)?")
_COMMAND_FIRST = regex(r"(?:run:?\s+)?`([^`]+)`(.*)", re.IGNORECASE)
_IT_PASSES = regex(r"\W*+(?:(?:should |must )?(?:pass(?:es)?|succeeds?|exits 0)\W*+)?", re.IGNORECASE)

_WORD = regex(r"[^\s`\"'“”,;<>|\uff08\uff09\uff0c。、\uff1a\uff1b{]++(?:\{[^{}\n]*+\}[^\s`\"',;<>|{]*+)*+")
_FILE = regex(r"(?:[\w.@*()\[\]{},$+-]++/)*+[\w.@*()\[\]{},$+-]++")
_EXTENSION = regex(r"\.([a-z][a-z0-9]{0,9})\}?$|\.\{[\w,]+\}$")
_WITHOUT_EXTENSION = regex(r"(?:Docker|Make|Gem|Proc|Just)file|\.(?:env(?:\.\w+)?|\w+ignore|\w+rc|editorconfig)")
_FRAMEWORK = regex(r"(?:Node|Next|Nuxt|Vue|React|Express|Nest|Three|D3|Chart|Alpine|Auth)\.js")
_NOT_A_FILE = regex(
    r"(?:node|next|vue)\.js$|[\w.-]+\.(?:com|org|net|io|dev)/|\.\./|\$"
    r"|(?:plan|spec|tasks|research|data-model|quickstart|constitution)\.md$"  # what a task is told to follow
)
_ONLY_READ = frozenset({"from", "per", "see", "using", "like", "against", "following", "run", "mirroring"})
_WILD_MARKS = frozenset("*?{!")
_PATH_SIGN = regex(r"\.[a-z{]|/\W*$|file\b")

_NEXT_FILE = regex(r"(?:(?<=\)),|(?<=\)) and|;) (?=(?:\w+:? )?`[^` ]+`|[\w./-]+\.\w+(?: \(|$))(?![^()]*+\))")
_TO_READ = regex(
    r"(?i)^\W*+(?:read(?:[- ]only)?|ref(?:erence)?s?|see|inspect|review|check|verify|verification \w+|run|context"
    r"|unchanged|do not \w+)\b[\w ()-]{0,20}\**:"
)
_TO_CREATE = regex(r"(?i)\W*+(?:create|new)\b(?!/| or|[.-]\w)")
_SAID_TO_READ = regex(r"(?i)[(–—] ?(?:read(?:[- ]only)?\)|read[- ]only|reference|unchanged|no changes?\))")
_SAID_TO_CREATE = regex(r"(?i)[(\[–—] ?\**(?:new|create)(?: file)?\**(?:[)\],;:]|$| [–—-])")
_TO_CREATE_ALL = regex(r"(?i)^\W*+(?:files? (?:to )?)?(?:created?|new)(?: files?)?\W*+$")
_TO_EDIT = regex(r"(?i)\W*+(?:modify|edit|update)\**+:(?!.*\b(?:create|new|if)\b)")
_TO_CHANGE = regex(r"(?i)\b(?:modif|edit|updat|delet|existing)")
_CREATES = regex(
    r"\W*+(?i:create) (?:(?:(?!for |from )[^\s./]++ ){0,8}?(?:in|at|as|file|new):? )?"
    r"(`?[^\s`]*\.\w\S*+(?: in \S+/(?!\w))?)"
)


def section(text: str, title: str) -> list[str]:
    """The prose under the first heading that starts with the lower-case pattern `title`, and under its subheadings."""
    if not re.search(title, text.lower()):
        return []
    wanted = re.compile(rf"(?i)\W{{0,4}}(?:{title})")
    level, prose = 0, []
    for line in markdown.scan(text):
        if 0 < line.level <= level:
            break
        if not level and line.level and wanted.match(line.title):
            level = line.level
        elif level and not (line.fence or line.level or line.text.startswith("---")):
            prose.append(line.text)
    return prose


def first_heading(text: str) -> str | None:
    return next((text_of(line.title) for line in markdown.scan(text) if line.level == 1), None)


def without_bullet(line: str) -> str:
    return line if line[:1].isalpha() else _BULLET.sub("", line, 1)


def acceptance_criteria(text: str) -> tuple[str, ...] | None:
    return unique(text_of(without_bullet(line)) for line in section(text, "acceptance criteria")) or None


def checks_in(text: str) -> list[str]:
    """Each code block, each command that opens a line in backticks, and each other line, as a check of its own."""
    checks: dict[int, list[str]] = {}
    for line in markdown.scan(text):
        number, sentence = line.number, without_bullet(line.text)
        if line.fence:
            if line.text and not line.text.lstrip().startswith("#"):
                checks.setdefault(line.fence.line, []).append(line.text.strip())
        elif "`" in sentence and (command := _COMMAND_FIRST.match(sentence)) and " " in command[1]:
            checks[number] = [command[1]]
            if not _IT_PASSES.fullmatch(command[2]):
                checks[-number] = [sentence]  # what the command should show is for a person to judge
        else:
            checks[number] = [sentence]
    return list(unique(map(text_of, map("\n".join, checks.values()))))


class Listed(NamedTuple):
    """What a labelled list of files declares."""

    written: tuple[str, ...]  # an entry that is no path stays as it is, and the analysis reports it
    created: tuple[str, ...]
    read: tuple[str, ...]
    edited: tuple[str, ...]  # those of `written` that must exist already


def listed_files(entries: Iterable[str], label: str = "") -> Listed:
    """Reads entries such as "- Create: `a.py`" and "`b.py` (read only)", under a label such as "Files to create"."""
    written: list[str] = []
    created: list[str] = []
    read: list[str] = []
    edited: list[str] = []
    verb = label
    for line in _entries(entries):
        if line.endswith((":", ":**")) and not _PATH_SIGN.search(line):  # "Create:" above a list of its own
            verb = line
            continue
        for text in _NEXT_FILE.split(line) if "(" in line or ";" in line else [line]:
            paths, clear = read_entry(text)
            if not paths and SAYS_NONE.match(text):
                continue
            if _TO_READ.match(text) or _SAID_TO_READ.search(text):
                read += paths
                continue
            written += paths if clear else [text]
            is_new = _TO_CREATE.match(text) or _SAID_TO_CREATE.search(text)
            if clear and (is_new or (_TO_CREATE_ALL.match(verb) and not _TO_CHANGE.search(text))):
                created += filter(_is_one_file, paths)
            elif clear and _TO_EDIT.match(text):
                edited += filter(_is_one_file, paths)
    return Listed(unique(written), unique(created), unique(read), unique(edited))


def all_listed(lists: Sequence[Listed]) -> Listed:
    return lists[0] if len(lists) == 1 else Listed(*(unique(chain(*paths)) for paths in zip(*lists, strict=True)))


def _entries(lines: Iterable[str]) -> list[str]:
    """One text for each entry: a wrapped line is joined to it, and the remarks under a file are left out."""
    entries: list[str] = []
    depth = None  # of the last entry, if that named a file
    for line in lines:
        text, indent = without_bullet(line), len(line) - len(line.lstrip())
        if depth is None or indent <= depth or looks_like_path(text):
            entries.append(text)
            depth = indent if _PATH_SIGN.search(text) and text != line.strip() else None
        elif text == line.strip():
            entries[-1] += f" {text}"
    return entries


def created_files(sentence: str) -> tuple[str, ...]:
    """The file of a sentence such as "Create the model in `src/user.py`"."""
    found = _CREATES.match(without_bullet(sentence))
    return tuple(filter(_is_one_file, guess_paths(f"it {found[1]}")[:1])) if found else ()


def _is_one_file(path: str) -> bool:
    return is_clearly_file(path) and _WILD_MARKS.isdisjoint(path)


def guess_paths(text: str) -> tuple[str, ...]:
    """The repository's files that a sentence seems to be about to write.

    A folder says where the work is and not that all of it changes, so it counts only as the whole of the text.
    """
    if not _PATH_SIGN.search(text):
        return ()
    if "(" in text:
        text = re.sub(r"\[([^\[\]]++)\]\([^()\s]*+\)", r"\1", text)
        text = re.sub(r"(?<!\S)\S++ \((?:read[- ]only|reference)[^()]*+\)", "", text)
    written = [word if word.isalpha() else _trimmed(word) for word in _WORD.findall(text) if len(word) < 300]
    words = list(filter(None, written))
    paths: list[str] = []
    bare: list[str] = []
    for position, word in enumerate(words):
        if word.endswith("/") and _FILE.fullmatch(word[:-1]):
            if len(words) == 1:
                paths.append(word)
            elif bare and words[position - 1] in ("in", "under", "to") and words[position - 2] == bare[-1]:
                paths.append(word + bare.pop())
        elif (
            ("." in word or "file" in word)
            and _is_file(word)
            and not (position and words[position - 1].casefold() in _ONLY_READ)
        ):
            (paths if "/" in word else bare).append(word)
    if not bare:
        return unique(map(text_of, paths))
    named = {path.rpartition("/")[2] for path in paths}
    asides = set(_WORD.findall(" ".join(re.findall(r"(?<=\s)\(([^()]*+)\)", text))))
    return unique(map(text_of, [*paths, *(name for name in bare if name not in named and name not in asides)]))


def _trimmed(word: str) -> str:
    """A word without the punctuation of its sentence. Brackets in pairs belong to paths such as `app/(shop)/[id]`."""
    word = re.sub(r"(?<![^/])\.\.\.(?=/)", "**", word) if ".../" in word else word  # folders that are left out
    word = word.replace(", ", ",").replace("{ ", "{").rstrip(".:!?")
    if word.startswith("**") and not word.startswith("**/"):
        word = word[2:]
    if word.endswith("**") and not word.endswith("/**"):
        word = word[:-2]
    if word.startswith("(") and not re.match(r"\([^()/]*+\)/", word):
        word = word[1:]
    return word.rstrip(").:").partition(":")[0].removeprefix("./") if "://" not in word else ""


@lru_cache(maxsize=256)  # a sentence is looked at once for what it writes, and again for what it creates
def _is_file(word: str) -> bool:
    name = word.rpartition("/")[2]
    extension = _EXTENSION.search(name)
    if _WITHOUT_EXTENSION.fullmatch(name):
        typed = True
    elif "/" in word:
        typed = bool(extension)
    else:  # `user.save` and `e.g` have extensions too
        typed = bool(extension and extension[1] in EXTENSIONS and name[0] not in ".*")
    return typed and bool(_FILE.fullmatch(word)) and not (_NOT_A_FILE.match(word) or _FRAMEWORK.fullmatch(name))
