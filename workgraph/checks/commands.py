"""Whether a task's check can fail. The text is only ever read, never run."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple


class Judgement(NamedTuple):
    kind: Literal["command", "prose", "weak"]
    check: str
    flaw: str = ""  # why a weak check proves nothing

    @property
    def quoted(self) -> str:
        """On one line. A long one keeps its end, which is where a command hides its failure."""
        text = " ".join(self.check.split())
        return f'"{text}"' if len(text) <= 110 else f'"{text[:65]} … {text[-40:]}"'


_PROGRAMS = frozenset(
    "ansible-lint awk bash bats bazel biome black buf bun bunx bundle cargo cat cd clang cmake cmp composer ctest curl "
    "cypress dart deno diff docker dotnet echo eslint exit export false find flake8 flutter for g++ gcc gh git go "
    "golangci-lint gradle grep hatch head helm if java jest jq just kubectl ls make markdownlint mix mkdocs mocha mvn "
    "mypy node nox npm npx php phpunit playwright pnpm poetry pre-commit prettier printf psql pwd pylint pyright "
    "pytest python python3 rails rake rg rspec rubocop ruby ruff sbt sed semgrep set sh shellcheck sleep sqlite3 "
    "swift tail terraform test timeout tox true tsc turbo uv uvx vitest wc wget workgraph xcodebuild yarn zig "
    ": [ [[".split()
)
_SENTENCE_WORDS = re.compile(
    r"(?<!\S)(?:the|that|is|are|sure|should|must|shows?|pass(?:es)?|succeeds?|returns?|works?|exits|exists|prints|"
    r"and|to|with|without|each|every|it|manually|by|compiles|completes|runs|builds|contains|has)[.,]?(?!\S)"
)
_SHELL_SIGNS = re.compile(r"\s--?[A-Za-z]|&&|\|\||\s\|\s|^(?:\.{0,2}/\S|[A-Z_]+=\S|[\w.-]+/[\w./-]+(?:\s|$)|\S+\.sh\b)")
_TAKES_THEIR_WORD = re.compile(
    r"\b(?:looks?|seems?|appears?|feels?) (?:to be |all )?(?:good|fine|ok|okay|right|correct|done|complete)\b"
    r"|\b(?:seems?|appears?) to work|\blgtm\b|\btrust (?:me|it|the)\b|\bself[- ](?:review|report|check|assess|verif)"
    r"|\b(?:agent|executor|model|assistant|author|ai|llm) (?:says|said|confirms|reports|claims|thinks|believes|states"
    r"|is (?:happy|satisfied|confident))\b"
    r"|^(?:it |all |everything )?(?:should )?(?:is )?(?:works?|done|ok|good|fine|completed?|finished)\W*$",
    re.IGNORECASE,
)
_NO_CHECK = frozenset({"none", "n/a", "-", "tbd", "todo"})

_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`|(?<!\S)#.*""")
_WRAPPED = re.compile(r"""(?:ba|z)?sh -l?c (['"])(.*)\1""", re.DOTALL)
_GROUP = re.compile(r"(\$?)\(([^()]*+)\)|(?<!\S)\{\s([^{}]*+)\}")
_IF = re.compile(r"\bif\s(?:(?!\bif\s).)*?\bthen\s((?:(?!\bif\s).)*?)\bfi\b", re.DOTALL)
_ALWAYS_SUCCEEDS = re.compile(r"(?:(?:echo|printf|true|pwd|date|sleep|set|export|:)(?:\s|$)|exit 0$|$)|.*--exit-zero")
_PASSES_ON = re.compile(r"(?:tail|head|tee|cat|wc|sort|uniq|less|more|sed|tr|cut)(?:\s|$)")
_LONGEST_SCRIPT = 5000


def judge(checks: Iterable[str]) -> Judgement | None:
    """The strongest of a task's checks, or None if it has none."""
    judged = [_judge_one(check) for check in checks if check.lower() not in _NO_CHECK]
    return min(judged, key=lambda judgement: ("command", "prose", "weak").index(judgement.kind), default=None)


@lru_cache(maxsize=4096)
def _judge_one(check: str) -> Judgement:
    script = check[1:-1] if check.count("`") == 2 and check[0] == check[-1] == "`" else check
    script = script.removeprefix("$ ").strip()
    if wrapped := _WRAPPED.fullmatch(script):
        script = wrapped[2]
    if len(script) > _LONGEST_SCRIPT:
        return Judgement("prose", check)
    bare = _QUOTED.sub(lambda quoted: "" if quoted[0][0] == "#" else "Q", script.replace("\\\n", " ")).strip()
    if _is_command(bare):
        return Judgement("command", check) if _can_fail(bare) else Judgement("weak", check, _flaw(bare))
    if all(_TAKES_THEIR_WORD.search(clause) for clause in re.split(r"[.;,]\s+|\n+| and ", check) if clause):
        return Judgement("weak", check, "takes the executor's word")
    return Judgement("prose", check)


def _is_command(bare: str) -> bool:
    program = re.split(r"[\s;]", bare.lstrip("({! "), maxsplit=1)[0]
    signs = bool(_SHELL_SIGNS.search(bare))
    if program in ("echo", "printf"):
        return True
    if program in _PROGRAMS:
        return "&&" in bare or "|" in bare or not _SENTENCE_WORDS.search(bare)
    return signs and not program.istitle() and not _SENTENCE_WORDS.search(bare)


def _can_fail(bare: str) -> bool:
    if re.search(r"\bexit\s+(?!0\b)\S", bare):
        return True
    strict, pipefail = bool(re.search(r"\bset -\w*e", bare)), "pipefail" in bare

    def stand_in(script: str) -> str:
        return "run" if _script_can_fail(script, strict, pipefail) else "true"

    # Each innermost group is replaced by a command that behaves like it, until none is left.
    replaced = 1
    while replaced:
        bare, groups = _GROUP.subn(lambda group: "Q" if group[1] else stand_in(group[2] or group[3] or ""), bare)
        bare, ifs = _IF.subn(lambda found: stand_in(re.sub(r";?\s*\belse\s", "\n", found[1])), bare)
        replaced = groups + ifs
    return _script_can_fail(bare, strict, pipefail)


def _script_can_fail(script: str, strict: bool, pipefail: bool) -> bool:
    """Lines count as separate checks, as they do in CI. Within a line only the last statement decides."""
    for line in re.sub(r"(&&|\|)\s*\n", r"\1 ", script).splitlines():
        statements = [statement for statement in line.split(";") if statement.strip()]
        if any(_list_can_fail(statement, pipefail) for statement in (statements if strict else statements[-1:])):
            return True
    return False


def _list_can_fail(statement: str, pipefail: bool) -> bool:
    if statement.rstrip().endswith(" &"):
        return False
    first, *rest = re.split(r"(&&|\|\|)", statement)
    fails = _pipeline_can_fail(first, pipefail)
    for operator, pipeline in zip(rest[::2], rest[1::2], strict=True):
        following = _pipeline_can_fail(pipeline, pipefail)
        fails = (fails or following) if operator == "&&" else (fails and following)
    return fails


def _pipeline_can_fail(pipeline: str, pipefail: bool) -> bool:
    first, *rest = (command.strip(" \t&") for command in pipeline.split("|"))
    stages = [not _ALWAYS_SUCCEEDS.match(first)]
    stages += (not _ALWAYS_SUCCEEDS.match(command) and not _PASSES_ON.match(command) for command in rest)
    return any(stages) if pipefail else stages[-1]


def _flaw(bare: str) -> str:
    if "||" in bare:
        return "cannot fail, because what follows || hides a failure"
    if "|" in bare:
        return "cannot fail, because without pipefail a pipe reports only its last command"
    return "cannot fail"
