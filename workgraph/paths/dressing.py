"""Finds the paths in an entry that is dressed in verbs, remarks, line ranges or Markdown.

An entry is read as: verbs or a label, then paths joined by commas or arrows, then a remark. Whatever does not fit
leaves it unclear. Few plans have such entries, so the expressions are left to be compiled on first use.
"""

import posixpath
import re
from itertools import pairwise
from typing import NamedTuple

from workgraph.lazy import regex
from workgraph.paths.names import DOCUMENTS, EXTENSIONS, is_clearly_file, is_wild

PATH_LIKE = regex(r"[/\\]|\.[A-Za-z{*\[][\w{},*?\[\]]*$")

_VERBS = frozenset(
    "create creates created add adds added new modify modifies modified edit edits edited update updates updated "
    "change changes changed delete deletes deleted remove removes removed rename renames renamed move moves moved "
    "write writes rewrite replace extend refactor fix touch generate implement append test tests read reads "
    "adjust amend patch revise register overwrite scaffold file files folder directory existing the".split()
)
_GIT_STATUSES = frozenset("AMDR")
VAGUE = frozenset(
    "various misc miscellaneous multiple several many some all any everything anything everywhere other others etc "
    "varies depends same ditto idem files unknown unclear tbd tbc tba todo ? ?? ??? global repo-wide codebase".split()
)
_NOTHING = frozenset("none nothing n/a - – — [] read-only readonly".split())
_DASHES = frozenset("-–—#")
_ARROWS = frozenset({"->", "→", "=>", "to"})
_JOINERS = _ARROWS | {",", ";", "and", "&", "+", "|"}

_SPACE = "\x1f"  # stands for a space within quotes, so that the name stays one word
_LINK = r"\[((?:[^\[\]]|\[[^\[\]]*+\])++)\]\(((?:[^()\s]|\([^()\s]*+\))++)\)(?![\w/])"
_BOLD = r"~~|(?<![^ ])\*\*(\w[^ *]*/[^ *]*)\*\*(?![^ ,;:])"  # where it cannot be part of a glob
_BOLD_LABEL = r"^\*\*([A-Za-z][\w -]*+)\*\*(?=: )"
_BOLD_CODE = r"\*\*(`[^`]++`:?)\*\*"
_QUOTED = r"""(?<![\w/])(?:`++([^`]++)`++|"([^"]++)"|'([^']++)'(?!\w)|“([^”]++)”|<code>([^<]++)</code>)"""
_GIT_RENAME = r"\{([^{}=]*) => ([^{}]*)\}"
_ARROW = r"-{1,2}>|<-{1,2}|=>|[→←⟶➜➔⇒]"
# Full-width and typographic marks become plain ones, and invisible characters go.
_PLAIN_MARKS = str.maketrans(
    {"\uff08": " (", "\uff09": ")", "\uff1a": ": ", "\uff0f": "/", "—": " — "}
    | dict.fromkeys("\uff0c\uff1b、", ", ")
    | dict.fromkeys("«»「」", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff")
)
_ENDING = f"(?:{'|'.join(sorted(EXTENSIONS))})"
# Two files with no space between. `.js` also ends the names of folders, as in `chart.js/css` and `next.js/a.js`.
JOINED = regex(
    rf"\.({_ENDING})(?:[+&](?=[\w-]*+(?:/|\.\w))"  # a.py+b.py
    rf"|(?!(?<=\.js)/(?:s?css|js|html)$)[/+]\.?({_ENDING})$"  # a.ts/tsx
    r"|(?<!\.js)/([\w-]++\.\1)$)"  # src/a.py/b.py
)
# What clings to a file's extension and is no part of its name: `a.py@L10`, `a.py[10:20]`, `a.py†`.
_CLINGS = rf"(\w\.{_ENDING})(?:@L?\d[\dL-]*+(?![\w./])|\[[\d:-]++\]|[!†‡]++)"
_URLS = ("http://", "https://", "file://")  # they may be links to files of the repository
_OPTIONAL_X = r"(?<=\.[jt]s)\(x\)"  # `a.ts(x)`
_BULLET = r"^(?:(?:[-*+•]|\d+[.)]|\[[ xX]?\]) +)+"
_IN_BRACKETS = (  # a remark, unlike `(shop)` in `app/(shop)/page.tsx`
    r"(?:(?<![^ ])|(?<=[\w}])(?=\([^()/]*+\)$))[*_]*+"
    r"[(\[]((?:[^()\[\]]|[(\[][^()\[\]]*+[)\]])*+)[)\]]"
    r"[*_]*+(?![^ ,;:.]|\.\w)"
)
_WORD = r"(?:[^ ,;{]++|\{(?:[^{}]|\{[^{}]*+\})*+\}|\{)++|[,;]"  # braces may hold commas and spaces
_LINES = r"(?<=\d), ?(?=L?\d+(?:[-–]L?\d+)?(?![\w./]))"  # the comma in `a.py:10,20`
# Placeholders, an ellipsis, variables, extended globs, a label, or nothing but marks.
_NO_PATH = r"[<>|…\"`]|(?<!\[)\.\.\.|\$[{(]|\$[A-Z_]{2,}\b|%\w+%|\{\{[^,]*\}\}|[!@+?*]\(|(?<!^[A-Za-z]):$|^[^\w.*/\\]+$"
_THERE_IS_MORE = r"(?i)\W*(?:and|or|plus|etc|incl\w*|with (?:its|their))\b|[ ,]*(?:[+&]\s*[^\d\s]|\.\.\.|…)"
_EXCEPTION = r"(?i)\b(?:except|exclud\w+|not|never|don't|avoid|other than|apart from)\b"
_RENAMED = r"(?i)\W*(?:(?:re)?named?|moved?|was|formerly|replaces|split|extracted)\b"


class Entry(NamedTuple):
    paths: tuple[str, ...]  # paths and globs, without their dressing; an exclusion keeps its `!`
    clear: bool = True  # if not, it may stand for more than `paths`, or for something else


def undress(text: str) -> Entry:
    text = _without_markdown(text if text.isascii() else text.translate(_PLAIN_MARKS))
    text = re.sub(_CLINGS, r"\1", re.sub(_OPTIONAL_X, "{,x}", text))
    remarks = re.findall(_IN_BRACKETS, text)
    words = [each for word in re.findall(_WORD, re.sub(_IN_BRACKETS, " ", text)) for each in _apart(word)]
    if not words:  # all of it is in brackets: `(none)`, `[a.py]`, or a route's folder
        inner = undress(remarks[0]) if remarks else Entry(())
        return Entry((text,)) if inner.paths == (text[1:-1],) and not _is_path(text[1:-1]) else inner
    start = _after_verbs(words)
    if re.search(_EXCEPTION, " ".join(words[:start])):
        return Entry((), clear=False)
    if _is_name_with_spaces(words[start:]):
        return Entry((text[text.find(words[start]) : text.rfind(words[-1])] + words[-1],))
    paths, rest, clear = _leading_paths(words[start:], labelled=not start or words[start - 1].endswith(":"))
    if not paths:
        return Entry(tuple(_files_among(rest)), clear=_bare(words[start]).lower() in _NOTHING and not rest[1:])
    if rest and not re.match(_RENAMED, rest[0]) and not _is_remark(rest, paths[-1]):
        if re.search(_EXCEPTION, " ".join(rest)):
            return Entry(tuple(paths), clear=False)
        paths, clear = paths + _files_among(rest), False
    for remark in (" ".join(rest), *remarks):
        files = _files_among(re.findall(_WORD, remark))
        if re.match(_RENAMED, remark):
            paths += files
        elif re.search(_EXCEPTION, remark) and (is_wild(paths[-1]) or not is_clearly_file(paths[-1])):
            clear = False
        elif re.match(_THERE_IS_MORE, remark) or (files and re.search(r"(?i)\balso\b", remark)):
            paths, clear = paths + files, False
    return Entry(tuple(dict.fromkeys(paths)), clear and not any(path.startswith(_URLS) for path in paths))


def _apart(word: str) -> list[str]:
    """The files that are `JOINED` in a word, with commas between them."""
    words: list[str] = []
    while joint := JOINED.search(word):
        words += (word[: joint.end(1)], ",")
        stem = word[: joint.start(1)]
        folder = stem[: stem.rfind("/") + 1]
        word = stem + joint[2] if joint[2] else folder + joint[3] if joint[3] else word[joint.end() :]
    return [*words, word]


def _without_markdown(text: str) -> str:
    text = re.sub(_BULLET, "", " ".join(text.replace("\n", ", ").split()))
    text = re.sub(_LINK, lambda link: link[1] if _is_path(_bare(link[1])) else link[2], text)
    text = re.sub(_BOLD, r"\1", re.sub(_BOLD_CODE, r"\1", re.sub(_BOLD_LABEL, r"\1", text)))
    text = re.sub(_QUOTED, lambda quoted: _as_one_word(quoted[quoted.lastindex or 0]), text)
    text = re.sub(_GIT_RENAME, r"{\1,\2}", text)
    return re.sub(_LINES, "-", re.sub(_ARROW, " → ", text))


def _as_one_word(quoted: str) -> str:
    """Quotes say where a name ends, unless they hold more than a name."""
    first, *others = quoted.split(" ")
    is_name = PATH_LIKE.search(quoted) and not any(map(_is_whole, [first, *others][:-1])) and not _is_verb(first)
    return quoted.replace(" ", _SPACE) if is_name else quoted


def _is_verb(word: str) -> bool:
    """Or a mark that stands for one."""
    parts = word.strip("*_:").lower().split("/")
    return _VERBS.issuperset(parts) or word in _GIT_STATUSES or not re.search(r"[\w*./]", word)


def _after_verbs(words: list[str]) -> int:
    """Where the paths start: after `Create`, `M`, or any label such as `**Backend code:**`."""
    for at, (word, following) in enumerate(pairwise(words[:5])):
        if _is_path(_bare(word)) and not _is_verb(word):
            break
        ends_label = word.rstrip("*_").endswith(":") or word in _DASHES or (word == "→" and words[0].istitle())
        if ends_label and _is_path(_bare(following)):
            return at + 1
    for at, (word, following) in enumerate(pairwise(words)):
        # Before a comma or an arrow, `tests` is a folder.
        if following in (_JOINERS - {"to"}) | _DASHES or not (_is_verb(word) or (at and word in ("or", "to"))):
            return at
    return len(words) - 1


def _is_name_with_spaces(words: list[str]) -> bool:
    """`My Notes.md`, `Assets/My Scripts/` and `docs/user guide.md` are, but not `tests for a.py` or `Tweak App.tsx`."""
    *earlier, last = words
    if not earlier or any(_is_whole(_bare(word)) for word in earlier) or re.search(_NO_PATH, "".join(words)):
        return False
    is_document = last.rpartition(".")[2].lower() in DOCUMENTS
    if "/" in earlier[0] and "/" not in "".join(words[1:]):
        return is_document and (not last[0].islower() or _JOINERS.isdisjoint(words) or "-" in words)
    capitals = all(word[0].isupper() or word[0].isdigit() for word in words[1:])
    return capitals and ("/" in last or (is_document and not last.partition(".")[0].isupper()))  # not README.md


def _leading_paths(words: list[str], labelled: bool) -> tuple[list[str], list[str], bool]:
    """The paths that the words start with, the words after them, and whether each path stood apart."""
    paths: list[str] = []
    clear, joiner, end = True, ",", 0
    for at, word in enumerate(words):
        if word.lower() in _JOINERS:
            joiner = word.lower()
            continue
        path = _bare(word)
        following = "".join(words[at + 1 : at + 2])
        alone = word.endswith(":") or following in {"", ",", ";", "→", *_DASHES}
        is_folder = labelled and alone and joiner in (",", ";", "→") and _may_be_folder(path)  # a word, as `docs` is
        if is_folder or _is_path(path):
            if joiner in _ARROWS and paths and "/" not in path and is_clearly_file(paths[-1]):
                paths.append(posixpath.join(posixpath.dirname(paths[-1]), path))  # renamed within its folder
            paths += (path, path[1:]) if re.match(r"@[\w.].*\.\w+$", path) else (path,)  # `@a.py` mentions a file
            clear, joiner, end = clear and bool(joiner), "", at + 1
        elif alone or following in _JOINERS or not (joiner and _is_verb(word)):  # "a.py and modify b.py" goes on
            break
    set_off = [":"] if end and words[end - 1].endswith(":") and words[end:] else []
    return paths, set_off + words[end:], clear


def _is_remark(rest: list[str], path: str) -> bool:
    """Not if the words go on with the list, or name a file with nothing to set them off."""
    if rest[0] in ",;→|":
        return not rest[1:]
    if rest[0].isalpha() and not _is_whole(path) and rest[0] not in ("to", "with", "for", "line", "lines"):
        return False  # "migration/schema tests"
    return not _files_among([word for before, word in pairwise(rest) if before in ",;" or rest[0][0].isalpha()])


def _bare(word: str) -> str:
    """A word without emphasis, the punctuation of its sentence, a line range or an anchor."""
    word = re.sub(r"(?<=[\w/*}])[.:]$", "", word) if len(word) > 2 else word
    emphasised = re.fullmatch(r"(\*\*|__|[*_])([^*/](?:.*[^*/])?):?\1", word)
    if emphasised and is_clearly_file(re.split("[:#]", emphasised[2])[0]):
        word = emphasised[2].rstrip(":")
    if "://" not in word:
        verb, colon, path = word.partition(":")
        word = path if colon and verb.lower() in _VERBS and _is_path(path) else word
        file = re.split(r"(?<=..)[:#](?![/\\])|\?$", word)[0]
        is_anchor = is_clearly_file(file) or ("/" in file and word.startswith(":", len(file)))
        word = file if is_anchor and not (is_wild(file) and word.endswith("?")) else word
        word = re.sub(r"(?::L?|#L)\d[\dL:+–-]*$", "", word)
    word = word.replace("\\_", "_") if "/" in word or "\\_\\_" in word else word  # Markdown's escape, not Windows
    return word.replace(_SPACE, " ")


def _is_path(word: str) -> bool:
    shaped = PATH_LIKE.search(word) or is_clearly_file(word) or "*" in word
    return bool(shaped) and word.lower() not in _NOTHING and not re.search(_NO_PATH, word)


def _may_be_folder(word: str) -> bool:
    return word.lower() not in VAGUE and word.lower() not in _NOTHING and not re.search(_NO_PATH, word)


def _is_whole(word: str) -> bool:
    """Whether nothing more of the name can follow."""
    return word.endswith(("/", "*", "}")) or is_clearly_file(word)


def _files_among(words: list[str]) -> list[str]:
    """In prose, `and/or` and `user.save` are no paths, so more is asked of a word."""
    bare = (_bare(word.strip("()")) for word in words)
    return [
        word
        for word in bare
        if _is_path(word) and "://" not in word and _is_whole(word)
        if "/" in word or word.rpartition(".")[2] in EXTENSIONS
    ]
