"""A shell script's structure, and the exit status that it would have if some of its commands failed. Nothing is run."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple, NoReturn

from workgraph.lazy import regex

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_MOST_NODES = 500  # of a syntax tree. This bounds the recursion below, and the number of commands to try
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
_VARIABLE = regex(r"\$\{?(\?|\w+(?:\[\d\])?)\}?")
_WORDS = regex(r"[\w@%+=:,./ -]+")
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "function"})
_OPTIONS = {"e": "errexit", "errexit": "errexit", "pipefail": "pipefail"}
_COMPARISONS = {
    "=": operator.eq, "==": operator.eq, "-eq": operator.eq, "!=": operator.ne, "-ne": operator.ne,
    "-lt": operator.lt, "-le": operator.le, "-gt": operator.gt, "-ge": operator.ge,
}  # fmt: skip


class TooIntricate(Exception):
    """The text is no shell script, or uses something whose outcome cannot be told from its text."""


@dataclass(frozen=True, eq=False)
class Command:
    words: tuple[str, ...]  # without their quotes
    bare: tuple[str, ...] = ()  # those of the arguments that had no quotes
    amid_syntax: bool = False  # it follows `NAME=value`, or stands beside `&&`, `||` or `|`


class Group(NamedTuple):
    """Commands that are joined in one way. A part of an `if` is a condition and a body in turn, then any `else`."""

    kind: Literal["sequence", "subshell", "&&", "||", "|", "!", "&", "if", "loop", "assignment"]
    parts: Sequence["Script"]
    assigns: tuple[str, str] = ("", "")  # a variable's name and its value


Script = Command | Group


@cache
def _bash() -> "Language":
    import tree_sitter  # a plan without compound checks skips these imports
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def parse(text: str) -> Script:
    """Raises TooIntricate."""
    if _WORDS.fullmatch(text) and (words := tuple(text.split())) and "=" not in words[0] and words[0] not in _KEYWORDS:
        return Command(words, words[1:])  # most checks have no syntax at all
    from tree_sitter import Parser

    root = Parser(_bash()).parse(text.encode(errors="replace")).root_node
    if root.has_error or root.descendant_count > _MOST_NODES:
        raise TooIntricate
    return _sequence(root.children)


def commands_in(script: Script) -> Iterator[Command]:
    if isinstance(script, Command):
        yield script
    else:
        for part in script.parts:
            yield from commands_in(part)


def _sequence(nodes: Sequence["Node"]) -> Group:
    parts: list[Script] = []
    for node in nodes:
        if node.type == "&":
            parts[-1] = Group("&", parts[-1:])
        elif node.is_named and node.type != "comment":
            parts.append(_joined(list(_operands(node))))
    return Group("sequence", parts)


def _operands(node: "Node") -> Iterator[Script | str]:
    """Commands and operators in a row. The parser lets a redirection or a `!` upset their precedence."""
    if node.type in ("list", "pipeline", "redirected_statement", "negated_command"):
        for child in node.children:
            if child.type == "heredoc_redirect" and any(
                part.type in ("&&", "||", "pipeline") for part in child.children
            ):
                raise TooIntricate
            if child.type != "comment" and not child.type.endswith("_redirect"):
                yield from _operands(child)
    else:
        yield _statement(node) if node.is_named else node.type.replace("|&", "|")


def _joined(row: list[Script | str]) -> Script:
    """`&&` and `||` bind least, from the left; then `!`, and then `|`."""
    for at in reversed(range(len(row))):
        if row[at] in ("&&", "||"):
            return Group("&&" if row[at] == "&&" else "||", [_joined(row[:at]), _joined(row[at + 1 :])])
    if row[:1] == ["!"]:
        return Group("!", [_joined(row[1:])])
    stages = [stage for stage in row if not isinstance(stage, str)]
    return stages[0] if len(stages) == 1 else Group("|", stages)


def _statement(node: "Node") -> Script:
    match node.type:
        case "command" | "declaration_command" | "unset_command":
            return _command(node)
        case "test_command":
            return Command(("test", *map(_unquoted, _text(node).strip("[]").split())))
        case "compound_statement" | "subshell" if node.children[0].type != "((":
            return Group("subshell" if node.type == "subshell" else "sequence", [_sequence(node.children)])
        case "if_statement":
            return Group("if", list(map(_sequence, _clauses(node))))
        case "for_statement":
            return Group("loop", [_sequence(node.children[-1].children)])
        case "variable_assignment":
            name, _, value = _text(node).partition("=")
            inner = [_sequence(each.children) for each in node.children if each.type == "command_substitution"]
            parts = [Group("subshell", [Command(("set", "+e")), *inner])] if inner else []  # `$(…)` drops errexit
            return Group("assignment", parts, (name, _unquoted(value)))
    raise TooIntricate


def _clauses(node: "Node") -> list[list["Node"]]:
    """What follows each keyword of an `if`."""
    clauses: list[list[Node]] = []
    for child in node.children:
        for part in child.children if child.type in ("elif_clause", "else_clause") else [child]:
            if part.type in ("if", "then", "elif", "else"):
                clauses.append([])
            else:
                clauses[-1].append(part)
    return clauses


def _command(node: "Node") -> Command:
    parts = [part for part in node.children if part.type != "variable_assignment" and "_redirect" not in part.type]
    words = tuple(_unquoted(_text(part)) for part in parts)
    bare = tuple(word for word, part in zip(words[1:], parts[1:], strict=True) if word == _text(part))
    is_joined = node.parent is not None and node.parent.type in ("list", "pipeline", "redirected_statement")
    return Command(words, bare, is_joined or len(parts) < node.child_count)


def _text(node: "Node") -> str:
    return (node.text or b"").decode()


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] != word[-1] or word[0] not in "'\"":
        return word
    return word[1:-1] if word[0] == "'" else re.sub(r'\\(["\\$`])', r"\1", word[1:-1])


def with_inner_scripts(script: Script, depth: int = 3) -> Script:
    """The script with each `bash -c '…'` read as the subshell that it is, whatever runs that shell. So is `eval`."""
    if isinstance(script, Group):
        return script._replace(parts=[with_inner_scripts(part, depth) for part in script.parts])
    words = script.words
    if words[:1] == ("eval",) and depth:
        return Group("subshell", [with_inner_scripts(parse(" ".join(words[1:])), depth - 1)])
    shell = next((at for at, word in enumerate(words) if word.rpartition("/")[2] in _SHELLS), len(words))
    flag = next((at for at in range(shell + 1, len(words) - 1) if re.fullmatch("-[a-z]*c[a-z]*", words[at])), None)
    if flag is None or words[0] in ("echo", "printf"):
        return script
    if not depth:
        raise TooIntricate
    options = Command(("set", "+e", "+o", "pipefail", *words[shell + 1 : flag + 1]))
    return Group("subshell", [options, with_inner_scripts(parse(words[flag + 1]), depth - 1)])


class _Exit(Exception):
    """The shell ends, with the status that it has."""


@dataclass
class Rehearsal:
    """One imagined run, in which `fails` tells which commands fail."""

    fails: Callable[[Command], bool]
    options: set[str] = field(default_factory=set)
    variables: dict[str, str] = field(default_factory=dict)  # "?" is the last exit status

    def ends_badly(self, script: Script, is_condition: bool = False) -> bool:
        """Runs the script in a shell of its own."""
        shell = Rehearsal(self.fails, set(self.options), dict(self.variables))
        try:
            return shell._run(script, is_condition)
        except _Exit:
            return shell.variables["?"] != "0"

    def _run(self, script: Script, is_condition: bool) -> bool:
        """Whether it failed. `errexit` ignores a condition: a failure that an `if`, `!`, `&&` or `||` looks at."""
        failed = self._simple(script) if isinstance(script, Command) else self._group(script, is_condition)
        self.variables["?"] = str(int(failed))
        if isinstance(script, Command) or script.kind in ("subshell", "assignment"):  # a pipeline of one stage
            self.variables["PIPESTATUS[0]"] = self.variables["?"]
        elif script.kind != "|":
            return failed
        if failed and not is_condition and "errexit" in self.options:
            raise _Exit
        return failed

    def _group(self, group: Group, is_condition: bool) -> bool:
        parts = group.parts
        match group.kind:
            case "&&" | "||":
                failed = self._run(parts[0], True)
                return self._run(parts[1], is_condition) if failed == (group.kind == "||") else failed
            case "|":
                stages = [self.ends_badly(stage, is_condition) for stage in parts]
                self.variables |= {f"PIPESTATUS[{at}]": str(int(failed)) for at, failed in enumerate(stages)}
                return any(stages) if "pipefail" in self.options else any(stages[-1:])
            case "!":
                return not self._run(parts[0], True)
            case "&":
                return False
            case "subshell":
                return self.ends_badly(Group("sequence", parts), is_condition)
            case "if":
                for condition, body in zip(parts[::2], parts[1::2], strict=False):
                    if not self._run(condition, True):
                        return self._run(body, is_condition)
                return len(parts) % 2 == 1 and self._run(parts[-1], is_condition)
            case "loop":  # one round goes wrong, and a later one does not
                fails = self.fails
                self._run(parts[0], is_condition)
                self.fails = lambda command: False
                failed = self._run(parts[0], is_condition)
                self.fails = fails
                return failed
            case "assignment":
                self.variables[group.assigns[0]] = self._expanded(group.assigns[1])
        failed = False
        for part in parts:
            failed = self._run(part, is_condition)
        return failed

    def _simple(self, command: Command) -> bool:
        name, *arguments = map(self._expanded, command.words or [":"])
        match name, arguments:
            case "exit", _:
                self._exit(arguments[0] if arguments else self.variables.get("?", "0"))
            case "exec", [_, *_]:
                self._exit(str(int(self.fails(command))))
            case ("return", _) | ("wait", [_, *_]):
                raise TooIntricate
            case "trap", [action, *_] if "exit" in action:
                raise TooIntricate
            case "set", _:
                self._set_options(arguments)
            case "test", [left, test, right] if test in _COMPARISONS and left.isdecimal() and right.isdecimal():
                return not _COMPARISONS[test](float(left), float(right))
        return name == "false" or self.fails(command)

    def _exit(self, status: str) -> NoReturn:
        if not (status.isdecimal() and len(status) < 10):
            raise TooIntricate
        self.variables["?"] = str(int(status) % 256)
        raise _Exit

    def _set_options(self, arguments: Sequence[str]) -> None:
        """As in `set -eo pipefail` and `set +e`."""
        turn = self.options.add
        for argument in arguments:
            names = [argument]
            if re.match("[-+][a-z]", argument):
                turn = self.options.add if argument[0] == "-" else self.options.discard
                names = list(argument[1:])
            for name in _OPTIONS.keys() & names:
                turn(_OPTIONS[name])

    def _expanded(self, word: str) -> str:
        return self.variables.get(found[1], word) if (found := _VARIABLE.fullmatch(word)) else word
