"""The report for a terminal."""

from collections.abc import Callable, Iterator, Sequence

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.checks.verdict import fault_counts
from workgraph.lazy import regex
from workgraph.model import Finding
from workgraph.render import summary
from workgraph.wording import count, listing, shorten

Paint = Callable[[str, str], str]  # text and a colour's name

_COLOURS = {
    **dict.fromkeys(("error", "fail", "blocked"), "red"),
    **dict.fromkeys(("warning", "needs-work"), "yellow"),
    **dict.fromkeys(("info", "unknown", "incomplete"), "blue"),
    **dict.fromkeys(("pass", "ready"), "green"),
}
_MOST_FINDINGS_OF_A_RULE = 20
_MOST_ROWS = 30
# Control characters, line separators, and the marks that reorder text.
_UNPRINTABLE = regex(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def unpainted(text: str, colour: str) -> str:
    return text


def finding_line(finding: Finding, paint: Paint = unpainted) -> str:
    place = printable(summary.place(finding.location))
    severity = paint(finding.severity, _COLOURS[finding.severity])
    return f"{place + ': ' if place else ''}{severity}: {printable(finding.message)} [{finding.rule}]"


def finding_lines(findings: Sequence[Finding], paint: Paint) -> list[str]:
    shown, folded = summary.fold(findings, _MOST_FINDINGS_OF_A_RULE)
    return [
        *(finding_line(each, paint) for each in shown),
        *(f"… and {rest}. --format json lists them all." for rest in folded),
    ]


def to_text(analysis: Analysis, paint: Paint = unpainted) -> str:
    plan, verdict = analysis.plan, analysis.verdict
    figures = " · ".join(f"{figure.name}: {figure.value}" for figure in summary.figures(analysis))
    title = paint(summary.VERDICT_TITLES[verdict.name], _COLOURS[verdict.name])
    sections = [
        [printable(f"{summary.plan_name(plan)} ({summary.what_was_read(plan)})")],
        finding_lines(analysis.findings, paint),
        list(_questions(analysis, paint)),
        [printable(line) for line in (figures, *summary.estimate_sentences(analysis)) if line],
        [f"{title} ({verdict.scope}). {printable(verdict.summary)}", printable(summary.headline(analysis))],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _questions(analysis: Analysis, paint: Paint) -> Iterator[str]:
    """A row for each task of a small plan, and a row for each question of a large one."""
    rows = summary.answered(analysis)
    if len(rows) > _MOST_ROWS:
        for question, tally in summary.tallies(analysis).items():
            amounts = (f"{tally[verdict]:,} {verdict}" for verdict in summary.MARKS if tally[verdict])
            yield f"{question:<12}{listing(amounts)}"
    elif rows:
        ids = [printable(shorten(task.id, 30)) for task, _ in rows]
        width = max(map(len, [*ids, "task"]))
        yield "  ".join(["task".ljust(width), *(question.ljust(10) for question in QUESTIONS)]).rstrip()
        for id, (_, five) in zip(ids, rows, strict=True):
            cells = (
                paint(answer.verdict, _COLOURS[answer.verdict]) + " " * (10 - len(answer.verdict)) for answer in five
            )
            yield "  ".join([id.ljust(width), *cells]).rstrip()


def verdict_change(before: Analysis, after: Analysis) -> str:
    """`Incomplete (430 answers unknown) → Needs work (2 warnings, 12 answers unknown).`"""

    def state(analysis: Analysis) -> str:
        parts = fault_counts(analysis.findings)
        if unknown := analysis.verdict.unknown_answers:
            parts.append(f"{count(unknown, 'answer')} unknown")
        return summary.VERDICT_TITLES[analysis.verdict.name] + (f" ({', '.join(parts)})" if parts else "")

    return f"{state(before)} → {state(after)}."
