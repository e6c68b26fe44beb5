"""What the exit status of one command says about the work."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import dropwhile, pairwise

from workgraph.checks.shell import Command
from workgraph.lazy import regex


class Proof(IntEnum):
    NONE = 0  # it succeeds whatever the work is like
    EXISTENCE = 1  # it shows a file or a page, and fails only if that is missing
    UNCLEAR = 2
    JUDGES = 3  # it fails when the work is wrong


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_FAIL = _words(
    ": true echo printf pwd date sleep set export unset source . exit false cd pushd popd mkdir touch rm cp mv chmod "
    "find tree du df ps printenv whoami wait kill open code tr xdg-open local declare trap return uname hostname id"
)
_SHOW = _words("ls cat head tail less more wc sort uniq cut sed awk tee stat file bat xxd which")
_TEST_RUNNERS = _words(
    "ansible-lint actionlint ava bats behave cmp ctest diff eslint flake8 grep egrep hadolint htmlproofer jest "
    "lint-imports markdownlint mocha mypy phpstan phpunit pylint pyright pytest rg rspec rubocop shellcheck stylelint "
    "tsc unittest vitest vue-tsc svelte-check workgraph yamllint"
)
# These take any words as targets or as a script, so more of them do not make a sentence.
_BUILDERS = _words(
    "bash bazel biome buf bun bundle cargo clang cmake composer cypress dart deno dotnet flutter g++ gcc golangci-lint "
    "gradle gradlew hatch java javac just make mise mix mkdocs mvn mvnw next ng ninja node nox npm nx pdm php "
    "playwright pnpm pre-commit python python3 rails rake ruby ruff sbt sh swift task tox ts-node tsx turbo vite "
    "xcodebuild yarn zig"
)
# These do many things, and judge only with one of the words or options beside them.
_JUDGE_ONLY_WITH = {
    "git": _words("--exit-code --quiet --check --error-unmatch --is-ancestor --verify grep fsck"),
    "go": _words("test vet build run verify"),
    "docker": _words("build config --exit-code-from --wait"),
    "kubectl": _words("wait rollout diff --dry-run --validate"),
    "helm": _words("lint test template"),
    "terraform": _words("validate plan test -check"),
    "gh": _words("checks --exit-status"),
    "curl": _words("-f --fail --fail-with-body"),
    "jq": _words("-e --exit-status"),
    "black": _words("--check"),
    "isort": _words("--check --check-only -c"),
    "prettier": _words("--check -c -l --list-different"),
    "rustfmt": _words("--check"),
    "semgrep": _words("--error ci"),
    "wget": _words("--spider"),
    "gofmt": _words(""),
    "psql": _words(""),
    "sqlite3": _words(""),
}
# What runs the rest of its line as a command.
_RUNNER = regex(
    r"(?:npx|bunx|uvx|pnpx|time|sudo|env|nice|exec|command|xargs|xvfb-run|timeout|cross-env|python3? -m"
    r"|(?:uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|coverage) run|(?:bundle|pnpm|npm|yarn|mise) (?:exec|dlx)"
    r"|docker(?:[ -]compose)? (?:run|exec))(?: |$)"
)
_SAYS_NOTHING = _words(
    "--version --help --exit-zero --exit-code=0 --issues-exit-code=0 --ignore-errors --no-fail --fail-under=0 "
    "--fail-never -Dmaven.test.failure.ignore=true -Dmaven.test.failure.ignore"
)
# Whole commands that only ask for a version or for help. To a test runner, `-v` means verbose.
_ASKS_ABOUT_ITSELF = regex(r"\S+ (?:-V|-h|-?version)|(?:node|npm|pnpm|yarn|bun|deno|php|ruby|tsc|make|docker) -v")
_MAKE_WITHOUT_FAILING = _words("-i -n --dry-run --just-print")
_GIT_ACTIONS = _words("add checkout commit fetch pull push reset stash switch")
_TRIVIAL_CODE = regex(r"(?:(?:print|console\.log|puts)\b[^;\n]*|pass|(?:import sys; *)?(?:\w+\.)?exit\(0?\));?")
_ALWAYS_TRUE = regex(r"-[de] (?:\./?|/)|-n [\w .-]+|([\w.]+) (?:==?|-eq) \1")  # as the arguments of `test`
# They run text that is not read here, or whatever a variable holds.
_RUNS_UNSEEN = regex(r"ssh|pwsh|powershell|cmd|eval|\$.*")
# A server or a watcher never ends, and a listing or an installation judges nothing.
_NO_VERDICT = _words(
    "dev start serve server runserver http.server preview storybook --ui --watch --watchAll watch --collect-only --co "
    "--list --listTests list ls install i add info view why outdated tree open help clean init"
)
_FORMATS = _words("fmt format")
_SENTENCE_WORDS = _words(
    "the a an that this is are be was sure should must show shows pass passes passing succeeds succeed return returns "
    "works work exits exists prints and or to of with without each every it its no not manually by compiles completes "
    "runs builds contains has produces reports starts loads fails green cleanly successfully correctly above when"
)
_NAMES_A_CHECK = regex(r"test|check|lint|build|verif|valid|spec\b|clippy|compile|smoke|e2e|\b(?:ci|import)\b")
_SCRIPT = regex(r"\.{1,2}/.+|.*(?:^|/)(?:bin|scripts?|tools|ci)/[\w-]+|\S+\.(?:sh|bash)")


def program_of(command: Command) -> Sequence[str]:
    """The program that does the work, with its arguments: `pytest -q`, for `uv run --frozen pytest -q`."""
    words: Sequence[str] = command.words
    if words[:2] == ("command", "-v"):
        return ("which", *words[2:])
    while runner := _RUNNER.match(" ".join(words[:3])):
        rest = words[len(runner[0].split()) :]
        known = next((at for at, word in enumerate(rest) if _is_known(word)), None)
        words = rest[known:] if known is not None else list(dropwhile(re.compile(r"-|\d|\w+=").match, rest))
    return words


def is_plainly_a_check(command: Command) -> bool:
    """A sentence may also quote a command that it merely describes, such as `bun init` or `app --help`."""
    program, *arguments = program_of(command) or [""]
    if program in _TEST_RUNNERS or program in _JUDGE_ONLY_WITH or program == "test":
        return bool(arguments) or program not in ("diff", "grep", "cmp", "workgraph")
    is_runnable = program.rpartition("/")[2] in _BUILDERS or _SCRIPT.fullmatch(program)
    return bool(is_runnable and any(map(_NAMES_A_CHECK.search, (program, *arguments))))


def runs_tests(command: Command) -> bool:
    """Whether it tests, lints or builds. In a script that has such a command, the others are there to serve it."""
    words = program_of(command)
    is_helper = not words or words[0] in ("test", "grep", "egrep", "rg", *_JUDGE_ONLY_WITH.keys() - {"go"})
    return not is_helper and (words[0] in _TEST_RUNNERS or is_plainly_a_check(command))


def _is_known(program: str) -> bool:
    return any(program in kind for kind in (_TEST_RUNNERS, _BUILDERS, _JUDGE_ONLY_WITH, _NEVER_FAIL, _SHOW))


def reads_as_prose(command: Command) -> bool:
    """Any sentence parses as a command, so this goes by its program and its unquoted arguments."""
    program = command.words[0] if command.words else ""
    if program in ("echo", "printf"):
        return False
    if not _SENTENCE_WORDS.isdisjoint(word.rstrip(".,") for word in _operands(command.bare)):
        return True
    plain = [word for word in _operands(command.bare) if word.isalpha()]
    if program in _BUILDERS or _RUNNER.match(" ".join(command.words[:3])):
        return False
    if program in _JUDGE_ONLY_WITH:
        return len(plain) > 3
    if _is_known(program) or program == "test":
        return len(plain) > 1 + (program in ("grep", "rg"))
    has_options = any(re.match("--?[A-Za-z]", word) for word in command.bare)
    return program.istitle() or not (has_options or command.amid_syntax or _SCRIPT.fullmatch(program))


def _operands(words: Sequence[str]) -> list[str]:
    """Those that are not the value of an option."""
    return [word for before, word in pairwise(("", *words)) if not before.startswith("-")]


def proof_of(command: Command) -> Proof:
    words = program_of(command)
    if not words:
        return Proof.UNCLEAR
    program, arguments = words[0].rpartition("/")[2], words[1:]
    # `-fsS` stands for three options, and `--dry-run=server` for `--dry-run`.
    given = {*arguments, *(word.partition("=")[0] for word in arguments)}
    given |= {f"-{letter}" for word in arguments if re.fullmatch("-[A-Za-z]+", word) for letter in word[1:]}
    if program in _NEVER_FAIL or _SAYS_NOTHING & given or _ASKS_ABOUT_ITSELF.fullmatch(" ".join(words)):
        return Proof.NONE
    if (program == "make" and given & _MAKE_WITHOUT_FAILING) or (program == "git" and _GIT_ACTIONS & {*arguments[:1]}):
        return Proof.NONE
    if _RUNS_UNSEEN.fullmatch(program) or _is_detached(command, words):
        return Proof.UNCLEAR
    if program in _SHOW:
        names_a_file = any(re.match(r"[^-'].*[./]|\w+$", word) for word in _operands(arguments))
        return Proof.EXISTENCE if names_a_file else Proof.NONE
    if program in _JUDGE_ONLY_WITH:
        is_listing = program in ("git", "gofmt") or given & {"ps", "logs", "get", "describe", "list", "images"}
        return Proof.JUDGES if _JUDGE_ONLY_WITH[program] & given else Proof.NONE if is_listing else Proof.UNCLEAR
    if program == "test":
        if _ALWAYS_TRUE.fullmatch(" ".join(arguments)):
            return Proof.NONE
        return Proof.JUDGES if len(arguments) > 1 and not arguments[0].isalpha() else Proof.UNCLEAR
    return Proof.UNCLEAR if _gives_no_verdict(program, arguments) else Proof.JUDGES


def _is_detached(command: Command, program: Sequence[str]) -> bool:
    """`docker run -d` succeeds once the container has started."""
    runner = command.words[: len(command.words) - len(program)]
    return runner[:1] in (("docker",), ("docker-compose",)) and ("-d" in runner or "--detach" in runner)


def _gives_no_verdict(program: str, arguments: Sequence[str]) -> bool:
    if (program, *arguments[:1]) in (("npm", "ci"), ("tsc", "-w")) or "--list" in arguments:
        return True
    if program in _TEST_RUNNERS:
        return any(word.startswith("--") and word in _NO_VERDICT for word in arguments)
    targets = [word for word in _operands(arguments) if not word.startswith("-") and word != "run"]
    if [program, *targets][-1].rpartition(":")[2] in _NO_VERDICT or "--watch" in arguments or "runserver" in targets:
        return True
    if targets and targets[0] in _FORMATS:
        return "--check" not in arguments
    inline = next((code for flag, code in pairwise(arguments) if flag in ("-c", "-e")), "")
    is_bare_interpreter = not arguments and program in ("python", "python3", "node", "ruby", "bash", "sh", "npm")
    return is_bare_interpreter or bool(_TRIVIAL_CODE.fullmatch(inline))
