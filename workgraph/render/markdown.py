"""The report for a pull request."""

import re
from collections.abc import Iterator
from itertools import groupby

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.render import summary
from workgraph.render.mermaid import embeddable, to_mermaid
from workgraph.render.text import printable
from workgraph.wording import shorten

# A comment on GitHub holds 65,536 characters.
_MOST_FINDINGS_OF_A_RULE = 8
_MOST_TASKS = 60
_PLAIN_WORD = re.compile(r"""(?!.*(?i:www)\.)["(]?(?:[^\W_]+(?:['._-][^\W_]+)*…?|[\d.,]+[%×]?|[→…·≤])[",.:;?)]*""")


def literal(text: str) -> str:
    """Text that every dialect of Markdown shows as typed.

    Backslashes do not stop mentions, bare links or emoji codes, so whatever is not a plain word goes in a code span.
    """
    runs = groupby(printable(text).split(" "), key=lambda word: not word or bool(_PLAIN_WORD.fullmatch(word)))
    return " ".join(" ".join(words) if plain else _code(" ".join(words)) for plain, words in runs)


def _code(text: str) -> str:
    code = text.rstrip(",.") or text
    if len(code) > 2 and code[0] == code[-1] == '"':
        return f'"{_code(code[1:-1])}"{text[len(code) :]}'
    fence = "`" * (1 + max(map(len, re.findall("`+", code)), default=0))
    space = " " if "`" in code else ""
    return f"{fence}{space}{code}{space}{fence}{text[len(code) :]}"


def to_markdown(analysis: Analysis) -> str:
    verdict = analysis.verdict
    blocks = [
        f"## {summary.VERDICT_TITLES[verdict.name]}: {literal(summary.plan_name(analysis.plan))}",
        f"**{literal(summary.headline(analysis))}**",
        f"Scope: {verdict.scope}. {literal(verdict.summary)}",
    ]
    if figures := summary.figures(analysis):
        blocks.append(_table([[figure.name for figure in figures], [figure.value for figure in figures]]))
    blocks.append("\n".join(f"- {literal(sentence)}" for sentence in summary.estimate_sentences(analysis)))
    if analysis.findings:
        blocks += ["### Findings", "\n".join(_findings(analysis))]
    if analysis.plan.tasks:
        picture = embeddable(analysis)
        blocks += ["### Graph", f"```mermaid\n{to_mermaid(picture)}```", picture.omitted]
    if summary.answered(analysis):
        blocks += ["### Five questions", _questions(analysis)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _findings(analysis: Analysis) -> Iterator[str]:
    shown, folded = summary.fold(analysis.findings, _MOST_FINDINGS_OF_A_RULE)
    for finding in shown:
        place = literal(summary.place(finding.location))
        yield f"- **{finding.severity}** {place + ' ' if place else ''}{literal(finding.message)} (`{finding.rule}`)"
    yield from (f"- … and {literal(rest)}" for rest in folded)


def _questions(analysis: Analysis) -> str:
    answered = summary.answered(analysis)
    if len(answered) > _MOST_TASKS:
        tallies = summary.tallies(analysis).items()
        rows = [[question, *(f"{tally[verdict]:,}" for verdict in summary.MARKS)] for question, tally in tallies]
        return _table([["Question", *summary.MARKS], *rows])
    rows = [
        [literal(shorten(task.id)), *(f"{summary.MARKS[answer.verdict]} {answer.verdict}" for answer in five)]
        for task, five in answered
    ]
    return _table([["Task", *QUESTIONS], *rows])


def _table(rows: list[list[str]]) -> str:
    header, *body = ([cell.replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])
