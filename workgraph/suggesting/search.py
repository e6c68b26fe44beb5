"""Finds the texts that share rare words with a query, by Okapi BM25."""

import heapq
import re
import string
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from math import log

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
_MOST_MATCHES = 1000  # a term that more texts hold tells little, and costs much


def _names_in(text: str) -> Counter[bytes]:
    return Counter(text.encode(errors="replace").translate(_TO_SPACES).split())


def _terms_of(name: bytes) -> list[str]:
    """`parseTasks` gives `pars`, `task` and `parsetask`, and so does `parse_task`."""
    words = (
        _PARTS.findall(name.decode().lower() if name.isupper() else name.decode()) if len(name) <= _LONGEST_NAME else []
    )
    words = [word.lower() for word in words]
    whole = ["".join(words)] if words[1:] else []
    return [_ENDING.sub("", word) for word in words + whole if word[1:] and word not in _FILLERS]


class Query:
    def __init__(self, text: str) -> None:
        self.counts: Counter[str] = Counter()
        self.spelling: dict[str, str] = {}  # a word of the text that gave each term
        for name, times in _names_in(text).items():
            for term in _terms_of(name):
                self.counts[term] += times
                self.spelling.setdefault(term, name.decode())


class Index:
    """It keeps only the terms that the queries will ask for, so that it stays small."""

    def __init__(self, texts: Iterable[tuple[str, str]], wanted: Collection[str]) -> None:
        """`texts` are pairs of a key and its text."""
        self._holders: dict[str, dict[str, int]] = defaultdict(dict)
        terms: dict[bytes, list[str]] = {}
        seen: set[bytes] = set()
        lengths = {}
        for key, text in texts:
            names = _names_in(text)
            lengths[key] = names.total()
            for name in names.keys() - seen:
                seen.add(name)
                if useful := [term for term in _terms_of(name) if term in wanted]:
                    terms[name] = useful
            for name in names.keys() & terms.keys():
                for term in terms[name]:
                    holders = self._holders[term]
                    holders[key] = holders.get(key, 0) + names[name]
        mean = sum(lengths.values()) / (len(lengths) or 1) or 1
        self._damping = {
            key: _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length / mean) for key, length in lengths.items()
        }

    def scores(self, query: Query) -> dict[str, float]:
        """By key, as shares of the best."""
        scores: dict[str, float] = defaultdict(float)
        for term, weight in self._weights(query).items():
            for key, times in self._holders[term].items():
                scores[key] += weight * times / (times + self._damping[key])
        best = max(scores.values(), default=1)
        return {key: score / best for key, score in scores.items()}

    def shared_words(self, query: Query, key: str) -> list[str]:
        """As the query spells them, the most telling first."""
        return list(dict.fromkeys(query.spelling[term] for term in self._weights(query) if key in self._holders[term]))

    def _weights(self, query: Query) -> Mapping[str, float]:
        weights = {
            term: (1 + log(times)) * log(1 + (len(self._damping) - holders + 0.5) / (holders + 0.5))
            for term, times in query.counts.items()
            if 0 < (holders := len(self._holders.get(term, ()))) <= _MOST_MATCHES
        }
        return {term: weights[term] for term in heapq.nlargest(_MOST_TERMS, weights, key=weights.__getitem__)}
