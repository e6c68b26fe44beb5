"""Whether a task's check can fail. The text is only ever read, never run."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from workgraph.checks.programs import Proof, is_plainly_a_check, proof_of, reads_as_prose, runs_tests
from workgraph.checks.shell import (
    Command,
    Group,
    Rehearsal,
    Script,
    TooIntricate,
    commands_in,
    parse,
    with_inner_scripts,
)
from workgraph.lazy import regex


class Judgement(NamedTuple):
    kind: Literal["command", "unclear", "prose", "weak"]
    check: str
    flaw: str = ""  # why an unclear or weak check may prove nothing

    @property
    def quoted(self) -> str:
        """On one line. A long one keeps its end, which is where a command hides its failure."""
        text = " ".join(self.check.split())
        return f'"{text}"' if len(text) <= 110 else f'"{text[:65]} … {text[-40:]}"'


_TAKES_THEIR_WORD = regex(
    r"\b(?:looks?|seems?|appears?|feels?) (?:to be |all )?(?:good|fine|ok|okay|right|correct|done|complete)\b"
    r"|\b(?:seems?|appears?) to work|\blgtm\b|\btrust (?:me|it|the)\b|\bself[- ](?:review|report|check|assess|verif)"
    r"|\b(?:agent|executor|model|assistant|author|ai|llm) (?:says|said|confirms|reports|claims|thinks|believes|states"
    r"|is (?:happy|satisfied|confident))\b"
    r"|^(?:it |all |everything )?(?:should )?(?:is )?(?:works?|done|ok|good|fine|completed?|finished)\W*$",
    re.IGNORECASE,
)
_NO_CHECK = frozenset({"none", "n/a", "-", "tbd", "todo"})
_IN_BACKTICKS = regex(r"```(?:\w*\n)?(.+?)```|`([^`]+)`", re.DOTALL)
_PLACEHOLDER = regex(r"<[\w -]+>|\[-| \.\.\.")
_LONGEST_SCRIPT = 5000
_STRONGEST_FIRST = ("command", "unclear", "prose", "weak")


def judge(checks: Iterable[str]) -> Judgement | None:
    """The strongest of a task's checks, or None if it has none."""
    judged = [_judge_text(check) for check in checks if check.lower() not in _NO_CHECK]
    return min(judged, key=lambda judgement: _STRONGEST_FIRST.index(judgement.kind), default=None)


def scripts_of(check: str) -> list[Script]:
    """The check itself, or the commands that its sentence quotes."""
    return list(filter(None, map(_script, _in_backticks(check) or [check])))


def _in_backticks(check: str) -> list[str]:
    return [(fenced or inline).strip() for fenced, inline in _IN_BACKTICKS.findall(check)]


@lru_cache(maxsize=4096)
def _judge_text(check: str) -> Judgement:
    spans = _in_backticks(check)
    is_one_span = bool(_IN_BACKTICKS.fullmatch(check)) and len(spans) == 1
    if script := _script(spans[0] if is_one_span else check):
        return _judge_script(check, script)
    # A sentence may name a command. One that cannot fail still leaves the sentence for a person to judge.
    for span in spans:
        script = None if _PLACEHOLDER.search(span) else _script(span)
        if (
            script
            and any(map(is_plainly_a_check, commands_in(script)))
            and (judged := _judge_script(span, script)).kind == "command"
        ):
            return judged
    if all(_TAKES_THEIR_WORD.search(clause) for clause in re.split(r"[.;,]\s+|\n+| and ", check) if clause):
        return Judgement("weak", check, "takes the executor's word")
    return Judgement("prose", check)


def _script(text: str) -> Script | None:
    """None for prose. The first command decides, since nobody starts a script with a sentence."""
    try:
        text = re.sub(r"(?m)^\$ ", "", text).strip()
        script = with_inner_scripts(parse(text)) if len(text) <= _LONGEST_SCRIPT and text[:1] != "`" else None
    except TooIntricate:
        return None
    first = next(commands_in(script), None) if script else None
    return script if first and not reads_as_prose(first) else None


def _judge_script(check: str, script: Script) -> Judgement:
    proofs = {
        command: Proof.UNCLEAR if reads_as_prose(command) else proof_of(command) for command in commands_in(script)
    }
    proofs |= dict.fromkeys(_fed_fixed_text(script), Proof.NONE)
    tests = {command: proof for command, proof in proofs.items() if proof == Proof.JUDGES and runs_tests(command)}
    try:
        if tests and _deciding(script, tests) == Proof.JUDGES:
            return Judgement("command", check)
        # As in `pytest | grep passed`, another command may decide although the tests do not. That settles nothing.
        proof = min(_deciding(script, proofs), Proof.UNCLEAR if tests else Proof.JUDGES)
        # CI stops at the first line that fails, and a plain shell goes on.
        only_in_ci = proof < Proof.UNCLEAR and "\n" in check and _deciding(script, proofs, "errexit") >= Proof.UNCLEAR
    except TooIntricate:
        return Judgement("unclear", check, "has an exit status that cannot be told from its text")
    if proof == Proof.JUDGES:
        return Judgement("command", check)
    if only_in_ci:
        return Judgement(
            "unclear", check, "fails only in a shell that stops at the first error: join its lines with &&"
        )
    if proof == Proof.UNCLEAR:
        return Judgement("unclear", check, "may succeed although the work is wrong")
    if max(proofs.values()) >= Proof.UNCLEAR:
        return Judgement("weak", check, f"cannot fail, because {_what_hides_failure(check)}")
    if proof == Proof.EXISTENCE:
        return Judgement("unclear", check, "only shows that a file is there")
    return Judgement("weak", check, "cannot fail")


def _fed_fixed_text(script: Script) -> Iterator[Command]:
    """The searches that see nothing of the work, as in `echo ok | grep ok`."""
    match script:
        case Group("|", [Command(("echo" | "printf", *text)), Command(("grep", *_)) as search]):
            if not re.search(r"[$`*]", "".join(text)):
                yield search
        case Group(_, parts):
            for part in parts:
                yield from _fed_fixed_text(part)


def _deciding(script: Script, proofs: Mapping[Command, Proof], *options: str) -> Proof:
    """The best proof among the commands whose failure changes how the script ends."""
    if isinstance(script, Command):
        return proofs[script]

    def ends_badly(*failing: Command) -> bool:
        return Rehearsal(failing.__contains__, set(options)).ends_badly(script)

    usual = ends_badly()
    for proof in (Proof.JUDGES, Proof.UNCLEAR, Proof.EXISTENCE):
        alike = [command for command in proofs if proofs[command] == proof]
        # `a || b` fails only if both do.
        trials = [[command] for command in alike] + ([alike] if len(alike) > 1 else [])
        if any(ends_badly(*failing) != usual for failing in trials):
            return proof
    return Proof.NONE


def _what_hides_failure(check: str) -> str:
    if "||" in check:
        return "what follows || hides a failure"
    if "|" in check and "pipefail" not in check:
        return "without pipefail a pipe reports only its last command"
    return "its exit status does not come from the command that matters"
