"""The many ways in which one GSD plan names another: `03-01`, `01`, `03-auth/01`, `Plan 3.1`."""

import re
from collections.abc import Mapping

from workgraph.fields import loose_id
from workgraph.formats.shared.common import base_name, natural_order
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.lazy import regex

PLAN_WORD = regex(r"(?:^|[-_ ])plan(?![a-z])", re.IGNORECASE)
_PHASE = r"(?:phase[-_ ]?)?(\d+[a-z]?(?:\.\d+)*)"
_PLAN_NUMBER = r"(\d+[a-z]?)"
_NUMBERED = regex(rf"{_PHASE}[-/ ]{_PLAN_NUMBER}(?![\w.])")  # 03-01, with anything after it
_IN_NAMED_PHASE = regex(rf"{_PHASE}-[a-z].*[-/]{_PLAN_NUMBER}")  # 03-auth/01


class PlanNames:
    """The plans of one phase."""

    def __init__(self, fronts: Mapping[str, FrontMatter]) -> None:
        stems = {id: stem_of(id) for id in fronts}
        numbers = {id: numbers_in(stems[id]) or _declared_numbers(id, front) for id, front in fronts.items()}
        self._phases = {id: phase for id, (phase, _) in numbers.items()}
        self._by_numbers = {own: id for id, own in reversed(numbers.items())}
        self._by_stem = {stem: id for id, stem in stems.items()}

    def resolve(self, reference: str, within: str) -> str | None:
        """The plan that the reference means in the plan `within`."""
        if reference in self._phases:
            return reference
        stem, phase = stem_of(reference), self._phases[within]
        if target := self._by_stem.get(stem) or self._by_numbers.get(numbers_in(stem) or ("", "")):
            return target
        short = re.fullmatch(rf"(?:{re.escape(phase)}\.)?(\d+[a-z]?|[a-z])", stem)
        sibling = self._by_numbers.get((phase, short[1])) if short else None
        return None if sibling == within else sibling

    def is_in_this_phase(self, reference: str, within: str) -> bool:
        numbers = numbers_in(stem_of(reference))
        return numbers is not None and numbers[0] == self._phases[within]

    def is_in_earlier_phase(self, reference: str, within: str) -> bool:
        other, phase = re.match(_PHASE, stem_of(reference)), self._phases[within]
        return other is not None and (not phase or natural_order(other[1]) < natural_order(phase))


def gsd_resolves(reference: str, id: str) -> bool:
    """For `03-01-login`, GSD itself takes just that, `03-01` and `01`."""
    if reference == id:
        return True
    numbers = re.search(r"(?<![^-])(?:\d\d+[a-z]?|\d[a-z])[\d.]*+-\d\d+[a-z]?[\d.]*+(?![^-])", id.lower())
    short = numbers[0] if numbers else id.lower()
    return reference.lower() in (id.lower(), short) or (reference.isdigit() and short.endswith(f"-{reference}"))


def id_of(front: FrontMatter) -> str:
    name = base_name(front.file).removesuffix(".md")
    if PLAN_WORD.search(name) and name.casefold() != "plan":
        return re.sub(r"(?i)[-_]plan$", "", name)
    return "-".join(filter(None, [_phase(front), front.text("plan")])) or name


def declared_wave(front: FrontMatter) -> int | None:
    wave = front.text("wave") or ""
    return int(wave) if wave.isdecimal() and len(wave) < 10 else None


def stem_of(name: str) -> str:
    """What `03-01`, `3-1-PLAN.md` and `03-PLAN-01` have in common."""
    return PLAN_WORD.sub("", loose_id(name).removesuffix(".md").replace("/plan", "/")).strip("-_: ")


def numbers_in(stem: str) -> tuple[str, str] | None:
    """The phase and the plan that a stem names."""
    text = stem[:200]
    found = _NUMBERED.match(text.rpartition("/")[2]) or _NUMBERED.match(text) or _IN_NAMED_PHASE.fullmatch(text)
    return (found[1], found[2]) if found else None


def _phase(front: FrontMatter) -> str:
    return found[1] if (found := re.match(_PHASE, (front.text("phase") or "").casefold())) else ""


def _declared_numbers(id: str, front: FrontMatter) -> tuple[str, str]:
    return loose_id(_phase(front)), stem_of(front.text("plan") or id).partition("-")[0]
