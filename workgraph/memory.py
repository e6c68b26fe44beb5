"""The last analysis, kept for as long as nothing that it rests on has changed."""

from workgraph.analysis import Analysis, analyze
from workgraph.formats import read_source
from workgraph.model import Plan, Source
from workgraph.repository.facts import Facts
from workgraph.repository.files import Repository, own_files
from workgraph.repository.lookups import facts_of


def _facts(plan: Plan, repository: Repository | None) -> Facts:
    return facts_of(repository, own_files(plan, repository.git.root)) if repository else Facts()


class AnalysisMemory:
    def __init__(self) -> None:
        self._last: tuple[Source, Analysis] | None = None

    def analysis(self, source: Source, repository: Repository | None) -> Analysis:
        """`repository` must be newly opened, or it cannot show what has changed."""
        if self._last:
            last_source, analysis = self._last
            if source == last_source and analysis.context.facts.agree_with(_facts(analysis.plan, repository)):
                return analysis
        plan = read_source(source)
        analysis = analyze(plan, facts=_facts(plan, repository))
        self._last = source, analysis
        return analysis
