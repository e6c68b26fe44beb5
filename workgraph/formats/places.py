"""What its path says about a file: whether a plan in it is likely to be the project's own."""

from workgraph.lazy import regex

_SAMPLES = regex(r"(?i)(?:^|/)(?:tests?|__tests__|fixtures|testdata|examples?|samples?|archived?)(?:/|$)")
_DOCS = regex(r"(?i)(?:^|/)(?:docs?|documentation|guides?)/")
_INSTRUCTIONS = regex(r"(?i)(?:^|/)(?:skills|commands|prompts|agents|workflows|references?)/")
_FRONT_PAGE = regex(r"(?i)(?:^|/)(?:readme|contributing|changelog|architecture|agents|claude)\b[^/]*$")
_PLAN_WORD = regex(
    r"(?i)plans?(?![a-z])|planning|tasks|task(?![-_ ]?[a-z])|task.(?:list|break|graph)|workgraph|roadmap"
    r"|todo|epic|backlog|sprint|milestone|issues|specs/"
)


def is_sample(name: str) -> bool:
    return bool(_SAMPLES.search(name))


def is_in_docs(name: str) -> bool:
    return bool(_DOCS.search(name))


def is_manual(name: str) -> bool:
    """Whether the file explains something, to people or to agents."""
    if _INSTRUCTIONS.search(name):
        return True
    return bool(_DOCS.search(name) or _FRONT_PAGE.search(name)) and not _PLAN_WORD.search(name)


def suggests_a_plan(name: str) -> bool:
    return bool(_PLAN_WORD.search(name))
