"""What `verify` found, for a terminal and for programs."""

from typing import Any

from workgraph.checks.verdict import fault_counts
from workgraph.render import summary
from workgraph.render.json_report import finding_data
from workgraph.render.text import Paint, finding_lines, printable, unpainted
from workgraph.verification import Verification
from workgraph.wording import count, listing, names


def conclusion(verification: Verification) -> str:
    survey = verification.survey
    done = [work for work in survey.work if work.changed and (not verification.only or work.task in verification.only)]
    faults = listing(fault_counts(verification.findings))
    if not done:
        whose = names(verification.only) if verification.only else "any task"
        sentence = f"No work of {whose} was found beside {survey.base}, so none was verified."
        return f"{sentence} {faults}." if faults else sentence
    sentence = f"The work of {count(len(done), 'task')} against {survey.base}: {faults or 'no errors or warnings'}."
    relations = verification.context.relations
    if unknown := sum(relations.task(work.task).write_set is None for work in done):
        sentence += f" Stray writes cannot be told for {unknown:,} of them, which declare no files."
    return sentence


def to_data(verification: Verification) -> dict[str, Any]:
    survey = verification.survey
    return {
        "version": 1,
        "ok": verification.ok,
        "summary": conclusion(verification),
        "base": survey.base,
        "findings": [finding_data(verification.context, finding) for finding in verification.findings],
        "work": [{**work._asdict(), "stray": verification.stray[work.task]} for work in survey.work],
        "mergeOrder": survey.merge_order,
    }


def to_text(verification: Verification, paint: Paint = unpainted) -> str:
    survey = verification.survey
    rows = []
    for work in survey.work:
        stray = len(verification.stray[work.task])
        facts = [
            f"{count(len(work.changed), 'file')} changed",
            f"{stray:,} stray" if stray else "",
            "merged" if work.merged else "",
            "reverted" if work.task in survey.reverted and not work.merged else "",
            "not all committed" if work.uncommitted else "",
        ]
        rows.append(printable(f"{work.task} ({work.ref}): {', '.join(filter(None, facts))}"))
    order = [printable(f"Merge in this order: {', '.join(survey.merge_order)}.")] if survey.merge_order else []
    sections = [
        [printable(summary.plan_name(verification.context.plan))],
        rows,
        finding_lines(verification.findings, paint),
        [*order, printable(conclusion(verification))],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"
