"""The last analysis, kept for as long as nothing that it rests on has changed."""

from dataclasses import dataclass, field

from workgraph.analysis import Analysis, analyze
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.repository.facts import Facts, Question
from workgraph.repository.files import Repository, own_files
from workgraph.repository.lookups import look_up


@dataclass
class _Interview:
    """Notes each question that the rules put to a repository, with its answer."""

    repository: Repository
    plan_files: list[str]
    answers: dict[tuple[Question, str], str] = field(default_factory=dict)

    def ask(self, question: Question, subject: str) -> str:
        answer = self.answers[question, subject] = look_up(self.repository, self.plan_files, question, subject)
        return answer

    def holds_for(self, repository: Repository) -> bool:
        answers = self.answers.copy().items()  # another call may be adding to them
        return all(look_up(repository, self.plan_files, *asked) == answer for asked, answer in answers)


class AnalysisMemory:
    def __init__(self) -> None:
        self._last: tuple[Source, _Interview | None, Analysis] | None = None

    def analysis(self, source: Source, repository: Repository | None) -> Analysis:
        """`repository` must be newly opened, or it cannot show what has changed."""
        if self._last:
            last_source, interview, analysis = self._last
            is_as_before = (
                interview.holds_for(repository) if interview and repository else not (interview or repository)
            )
            if source == last_source and is_as_before:
                return analysis
        plan = read_source(source)
        interview = _Interview(repository, own_files(plan, repository.git.root)) if repository else None
        analysis = analyze(plan, facts=Facts(look_up=interview.ask) if interview else None)
        self._last = source, interview, analysis
        return analysis
