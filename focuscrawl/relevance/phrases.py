"""A page's key phrases: its weightiest words, and pairs of words that keep coming together."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from focuscrawl.parsing.words import has_unspaced
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.reader import Digest

MAX_PHRASES = 8
_STRONG_TERMS = 12
_MIX = np.uint64(0xD6E8FEB86659FD93)


def key_phrases(digest: Digest) -> list[str]:
    """Best first, in the page's own words and in lower case."""
    strongest = np.sort((-digest.weights).argsort()[:_STRONG_TERMS])
    if not len(strongest):
        return []
    terms, running = digest.terms[strongest], digest.running
    strong = dict(zip(terms.tolist(), digest.weights[strongest].tolist(), strict=True))
    is_strong, is_meant = terms.take(terms.searchsorted(running.terms), mode="clip") == running.terms, running.terms > 0
    singles = is_strong.nonzero()[0]
    pairs = ((is_strong[:-1] | is_strong[1:]) & is_meant[:-1] & is_meant[1:]).nonzero()[0]

    uses = dict.fromkeys(strong, 0)
    phrases: dict[tuple[int, ...], tuple[float, int]] = {}  # by terms: a weight, and where it starts
    for at, count in _commonest(singles, running.spellings[singles]):
        term = running.terms.item(at)
        uses[term] += count
        phrases.setdefault((term,), (strong[term], at))
    for at, count in _commonest(pairs, running.spellings[pairs] * _MIX + running.spellings[pairs + 1]):
        if count == 1:
            break
        left, right = running.terms[at : at + 2].tolist()
        if left != right:
            weight = sum([strong[term] * (count / uses[term]) ** 0.5 for term in (left, right) if uses.get(term)])
            phrases.setdefault((left, right), (weight, at))

    chosen: list[str] = []
    covered: set[int] = set()
    for phrase, (_, at) in sorted(phrases.items(), key=lambda item: -item[1][0]):
        if not covered.issuperset(phrase) and len(chosen) < MAX_PHRASES:
            chosen.append(running.word(at) if len(phrase) == 1 else _join(running.word(at), running.word(at + 1)))
            covered.update(phrase)
    return chosen


def _commonest(places: Array, spellings: Array) -> Iterator[tuple[int, int]]:
    """For each spelling, commonest first: one of its places, and its count."""
    spelt = spellings.tolist()
    place_of = dict(zip(spelt, places.tolist(), strict=True))
    return ((place_of[spelling], count) for spelling, count in Counter(spelt).most_common())


def _join(first: str, second: str) -> str:
    """Words of a script without spaces are overlapping pairs of signs."""
    return first + second[1:] if has_unspaced(first) and first[-1] == second[0] else f"{first} {second}"
