"""What a name that matches nothing was probably meant to be."""

import re
from collections.abc import Iterable, Mapping, Sequence

from workgraph.fields import loose_id
from workgraph.model import NOTHING

_MOST_COMPARISONS = 20_000_000  # of a mistyped name with a real one; past this, only other spellings are suggested


def _loose(name: str) -> str:
    """A name without its case, punctuation and padding zeros."""
    return re.sub(r"[\s_#-]+", "", loose_id(name))


def nearest_ids(
    unknown: Iterable[str], ids: Sequence[str], titles: Mapping[str, str] = NOTHING
) -> dict[str, list[tuple[str, int]]]:
    """For each unknown name, the ids that it may stand for, each with its number of slips, best first.

    `titles` gives the id for other names that people may use.
    """
    from rapidfuzz import process  # a sound plan skips this import
    from rapidfuzz.distance import OSA

    spelt = {_loose(title): id for title, id in titles.items()} | {_loose(id): id for id in ids}
    folded = [id.casefold() for id in ids]
    nearest = {}
    for position, name in enumerate(dict.fromkeys(unknown)):
        if same := spelt.get(_loose(name)):
            nearest[name] = [(same, 0)]
        # One number is no likelier to be a slip for its neighbour than for any other.
        elif position * len(ids) < _MOST_COMPARISONS and any(map(str.isalpha, name)):
            most = min(3, len(name) // 3)
            close = process.extract(name.casefold(), folded, scorer=OSA.distance, score_cutoff=most, limit=2)
            nearest[name] = [(ids[at], slips) for _, slips, at in close]
    return nearest
