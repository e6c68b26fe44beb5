"""What is shared of a repository: the facts that a plan's findings and answers rest on, and no others."""

from workgraph.analysis import Analysis, analyze
from workgraph.model import Record
from workgraph.repository.facts import Facts
from workgraph.wording import count


def shareable_facts(analysis: Analysis, whole: bool) -> Record:
    """With these, someone who has no repository gets the same findings and answers.

    A rule may learn of a file and then have nothing to report, as with a lock file that only one task touches.
    """
    learnt = analysis.context.facts.record()
    said = "\n".join(finding.message for finding in analysis.findings)
    used = {question: answer for question, answer in learnt.items() if _is_told(answer, said)}
    if used != learnt:
        again = analyze(analysis.plan, whole=whole, facts=Facts(used))
        if (again.findings, again.answers_by_node) != (analysis.findings, analysis.answers_by_node):
            used = learnt  # a finding rests on a file that it does not name
    return tuple(used.items())


def _is_told(answer: str, said: str) -> bool:
    """Yes and no are about a path that the plan itself names. Busy files come with two numbers each."""
    return answer in ("yes", "no") or any(part.rsplit(" ", 2)[0] in said for part in answer.split("\0"))


def facts_in_words(facts: Record) -> str:
    """For whoever is about to share them."""
    return (
        f"It also holds {count(len(facts), 'fact')} from the repository, such as that a path exists: only those that "
        "the findings and answers use, and no file's contents, branch or commit."
        if facts
        else ""
    )
