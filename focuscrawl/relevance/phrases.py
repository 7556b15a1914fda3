"""A page's key phrases: its weightiest words, and pairs of words that keep coming together."""

from collections import Counter

import numpy as np

from focuscrawl.parsing.words import has_unspaced
from focuscrawl.relevance.reader import Digest

MAX_PHRASES = 8
_STRONG_TERMS = 12


def key_phrases(digest: Digest) -> list[str]:
    """Best first, in the page's own words and in lower case."""
    strongest = np.sort((-digest.weights).argsort()[:_STRONG_TERMS])
    if not len(strongest):
        return []
    terms, running, words = digest.terms[strongest], digest.running_terms, digest.running_words
    strong = dict(zip(terms.tolist(), digest.weights[strongest].tolist(), strict=True))
    is_strong = terms.take(terms.searchsorted(running), mode="clip") == running
    starts = ((is_strong[:-1] | is_strong[1:]) & (running[:-1] > 0) & (running[1:] > 0)).nonzero()[0]
    sequence = running.tolist()

    uses = dict.fromkeys(strong, 0)
    phrases: dict[tuple[int, ...], tuple[float, str]] = {}
    spellings = Counter([(sequence[at], words[at]) for at in is_strong.nonzero()[0].tolist()])
    for (term, word), count in spellings.most_common():
        uses[term] += count
        phrases.setdefault((term,), (strong[term], word))
    pairs = Counter([(sequence[at], sequence[at + 1], words[at], words[at + 1]) for at in starts.tolist()])
    for (left, right, first, second), count in pairs.most_common():
        if count > 1 and left != right:
            weight = sum(strong[term] * (count / uses[term]) ** 0.5 for term in (left, right) if term in strong)
            phrases.setdefault((left, right), (weight, _join(first, second)))

    chosen: list[str] = []
    covered: set[int] = set()
    for phrase, (_, text) in sorted(phrases.items(), key=lambda item: -item[1][0]):
        if not covered.issuperset(phrase):
            chosen.append(text)
            covered.update(phrase)
    return chosen[:MAX_PHRASES]


def _join(first: str, second: str) -> str:
    """Words of a script without spaces are overlapping pairs of signs."""
    return first + second[1:] if has_unspaced(first) and first[-1] == second[0] else f"{first} {second}"
