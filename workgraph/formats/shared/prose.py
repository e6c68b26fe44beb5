"""What can be told from Markdown that was written for people: sections, checks and paths."""

import re
from collections.abc import Iterator

from workgraph.formats.shared.common import text_of, unique
from workgraph.formats.syntax import markdown

HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_BULLET = re.compile(r"^\s*+(?:(?:[-*+]|\d+[.)])\s++)?(?:\[.\]\s++(?:#\d+\s++)?)?")
_COMMAND_FIRST = re.compile(r"(?:run:?\s+)?`([^`]+)`(.*)", re.IGNORECASE)
_IT_PASSES = re.compile(r"\W*+(?:(?:should |must )?(?:pass(?:es)?|succeeds?|exits 0)\W*+)?", re.IGNORECASE)

_WORD = re.compile(r"[^\s`\"'“”,;<>|\uff08\uff09\uff0c。、\uff1a\uff1b{]++(?:\{[^{}\n]*+\}[^\s`\"',;<>|{]*+)*+")
_FILE = re.compile(r"(?:[\w.@*()\[\]{},$+-]++/)*+[\w.@*()\[\]{},$+-]++")
_EXTENSION = re.compile(r"\.([a-z][a-z0-9]{0,9})\}?$|\.\{[\w,]+\}$")
_KNOWN_EXTENSION = re.compile(
    "c|cc|cfg|cjs|conf|cpp|cs|csproj|css|dart|ex|exs|go|gradle|h|hpp|html|ini|java|js|json|jsx|kt|kts|lock|lua|md|mdx|"
    "mjs|php|prisma|proto|ps1|py|rb|rs|scala|scss|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|vue|xml|yaml|yml"
)
_WITHOUT_EXTENSION = re.compile(r"(?:Docker|Make|Gem|Proc|Just)file|\.(?:env(?:\.\w+)?|\w+ignore|\w+rc|editorconfig)")
_NOT_A_FILE = re.compile(
    r"(?:^|/)(?:Node|Next|Nuxt|Vue|React|Express|Nest|Three|D3|Chart|Alpine|Auth)\.js$|^(?:node|next|vue)\.js$"
    r"|^[\w.-]+\.(?:com|org|net|io|dev)/|^\.\./|^\$"
    r"|^(?:plan|spec|tasks|research|data-model|quickstart|constitution)\.md$"  # what a task is told to follow
)
_ONLY_READ = frozenset({"from", "per", "see", "using", "like", "against", "following", "run", "mirroring"})


def lines_with_fences(text: str, first_line: int = 1) -> Iterator[tuple[int, str, int | None]]:
    return ((line.number, line.text, line.fence and line.fence.line) for line in markdown.scan(text, first_line))


def section(text: str, title: str) -> list[str]:
    """The prose under the first heading that starts with the pattern `title`, subheadings and rules aside."""
    lines = markdown.section(text, title)
    return [line.text for line in lines if line.text and not (line.fence or line.level or line.text.startswith("---"))]


def first_heading(text: str) -> str | None:
    return next((text_of(line.title) for line in markdown.scan(text) if line.level == 1), None)


def without_bullet(line: str) -> str:
    return _BULLET.sub("", line, count=1)


def acceptance_criteria(text: str) -> tuple[str, ...] | None:
    return unique(text_of(without_bullet(line)) for line in section(text, "acceptance criteria")) or None


def checks_in(text: str) -> list[str]:
    """Each code block, each command that opens a line in backticks, and each other line, as a check of its own."""
    checks: dict[int, list[str]] = {}
    for number, line, fence in lines_with_fences(text):
        sentence = without_bullet(line)
        if fence:
            if line and not line.lstrip().startswith("#"):
                checks.setdefault(fence, []).append(line.strip())
        elif (command := _COMMAND_FIRST.match(sentence)) and " " in command[1]:
            checks[number] = [command[1]]
            if not _IT_PASSES.fullmatch(command[2]):
                checks[-number] = [sentence]  # what the command should show is for a person to judge
        else:
            checks[number] = [sentence]
    return list(unique(text_of("\n".join(lines)) for lines in checks.values()))


def guess_paths(text: str) -> tuple[str, ...]:
    """The repository's files that a sentence seems to be about to write.

    A folder says where the work is and not that all of it changes, so it counts only as the whole of the text.
    """
    text = re.sub(r"\[([^\[\]]++)\]\([^()\s]*+\)", r"\1", text)
    text = re.sub(r"(?<!\S)\S++ \((?:read[- ]only|reference)[^()]*+\)", "", text)
    words = [_trimmed(re.sub(r"(?<=[{,]) ", "", word)) for word in _WORD.findall(text) if len(word) < 300]
    words = [word for word in words if word]
    paths: list[str] = []
    bare: list[str] = []
    for position, word in enumerate(words):
        if word.endswith("/") and _FILE.fullmatch(word[:-1]):
            if len(words) == 1:
                paths.append(word)
            elif bare and words[position - 1] in ("in", "under", "to") and words[position - 2] == bare[-1]:
                paths.append(word + bare.pop())
        elif _is_file(word) and not (position and words[position - 1].casefold() in _ONLY_READ):
            (paths if "/" in word else bare).append(word)
    named = {path.rpartition("/")[2] for path in paths}
    asides = set(_WORD.findall(" ".join(re.findall(r"(?<=\s)\(([^()]*+)\)", text))))
    return unique(map(text_of, [*paths, *(name for name in bare if name not in named and name not in asides)]))


def _trimmed(word: str) -> str:
    """A word without the punctuation of its sentence. Brackets in pairs belong to paths such as `app/(shop)/[id]`."""
    word = word.rstrip(".:!?")
    if word.startswith("**") and not word.startswith("**/"):
        word = word[2:]
    if word.endswith("**") and not word.endswith("/**"):
        word = word[:-2]
    if word.startswith("(") and not re.match(r"\([^()/]*+\)/", word):
        word = word[1:]
    return word.rstrip(").:").partition(":")[0].removeprefix("./") if "://" not in word else ""


def _is_file(word: str) -> bool:
    name = word.rpartition("/")[2]
    extension = _EXTENSION.search(name)
    if _WITHOUT_EXTENSION.fullmatch(name):
        typed = True
    elif "/" in word:
        typed = bool(extension)
    else:  # `user.save` and `e.g` have extensions too
        typed = bool(extension and _KNOWN_EXTENSION.fullmatch(extension[1] or "") and name[0] not in ".*")
    return typed and bool(_FILE.fullmatch(word)) and not _NOT_A_FILE.search(word)
