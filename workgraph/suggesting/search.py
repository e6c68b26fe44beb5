"""Finds the texts that share rare words with a query, by Okapi BM25."""

import heapq
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import chain
from math import log
from typing import NamedTuple

_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")  # of snake_case and camelCase
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$")
_SEPARATORS = (string.punctuation.replace("_", "") + string.digits).encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_FILLERS = frozenset(
    "a an the and or of to in on at by for from with as is are be it its this that these those not no all any each "
    "if when then so but into via per can should must will has have do does we you only also new add use".split()
)
_LONGEST_NAME = 60
_SATURATION, _LENGTH_SHARE = 1.2, 0.75  # k1 and b, at their usual values
_MOST_TERMS = 40  # of one query
_MOST_HOLDERS = 400  # a term that more texts hold tells little, and costs much


def _names_in(text: str) -> list[bytes]:
    """Words and identifiers. Splitting bytes is several times as fast as a regular expression."""
    return text.encode(errors="replace").translate(_TO_SPACES).split()


def _terms_of(name: bytes) -> list[str]:
    """`parseTasks` gives `pars`, `task` and `parsetask`, and so does `parse_task`."""
    words = [word.lower() for word in _PARTS.findall(name.decode())] if len(name) <= _LONGEST_NAME else []
    whole = ["".join(words)] if words[1:] else []
    return [_ENDING.sub("", word) for word in words + whole if word[1:] and word not in _FILLERS]


class Query:
    def __init__(self, text: str) -> None:
        self.counts: Counter[str] = Counter()
        self.spelling: dict[str, str] = {}  # a word of the text that gave each term
        for name, times in Counter(_names_in(text)).items():
            for term in _terms_of(name):
                self.counts[term] += times
                self.spelling.setdefault(term, name.decode())


class Matches(NamedTuple):
    scores: Mapping[str, float]  # by key, as shares of the best
    shared_words: Callable[[str], list[str]]  # of a key: as the query spells them, the most telling first


class Index:
    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        """`texts` are pairs of a key and its text."""
        uses: dict[bytes, list[str]] = defaultdict(list)  # a key for each time that a text uses the name
        lengths = {}
        for key, text in texts:
            lengths[key] = len(names := _names_in(text))
            for name in names:
                uses[name].append(key)
        self._uses: dict[str, list[list[str]]] = defaultdict(list)
        for name, keys in uses.items():
            for term in _terms_of(name):
                self._uses[term].append(keys)
        mean = sum(lengths.values()) / (len(lengths) or 1) or 1
        self._damping = {
            key: _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length / mean) for key, length in lengths.items()
        }
        self._holders = cache(self._count_holders)

    def _count_holders(self, term: str) -> Mapping[str, int]:
        holders = Counter(chain.from_iterable(self._uses.get(term, ())))
        return holders if len(holders) <= _MOST_HOLDERS else {}

    def search(self, query: Query) -> Matches:
        weights = {
            term: (1 + log(times)) * log(1 + (len(self._damping) - holders + 0.5) / (holders + 0.5))
            for term, times in query.counts.items()
            if (holders := len(self._holders(term)))
        }
        terms = heapq.nlargest(_MOST_TERMS, weights, key=weights.__getitem__)
        scores: dict[str, float] = defaultdict(float)
        for term in terms:
            weight = weights[term]
            for key, times in self._holders(term).items():
                scores[key] += weight * times / (times + self._damping[key])
        return Matches(
            shares(scores),
            lambda key: list(dict.fromkeys(query.spelling[term] for term in terms if key in self._holders(term))),
        )


def shares(amounts: Mapping[str, float]) -> dict[str, float]:
    """Each as a share of the largest."""
    most = max(amounts.values(), default=1)
    return {key: amount / most for key, amount in amounts.items()}
