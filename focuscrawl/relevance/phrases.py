"""A page's key phrases: its weightiest words, and pairs of words that keep coming together."""

from collections import Counter
from itertools import compress, islice

from focuscrawl.parsing.words import join_words
from focuscrawl.relevance.reader import Digest

MAX_PHRASES = 8
_STRONG_TERMS = 12
_FEWEST_TERMS = 3  # a page that repeats fewer is too short to be choosy about


def key_phrases(digest: Digest) -> list[str]:
    """Best first, in the page's own words and in lower case."""
    words, terms = digest.running_words, digest.running_terms.tolist()
    uses = Counter(terms)
    strong = _strong_terms(digest, uses)
    places = list(compress(range(len(terms)), map(strong.__contains__, terms)))
    starts = sorted({*places, *[at - 1 for at in places]} - {-1, len(terms) - 1})

    phrases: dict[tuple[int, ...], tuple[float, str]] = {}  # by terms: a weight, and the commonest spelling
    for (term, word), _ in Counter((terms[at], words[at]) for at in places).most_common():
        phrases.setdefault((term,), (strong[term], word))
    pairs = Counter((terms[at], terms[at + 1], words[at], words[at + 1]) for at in starts)
    for (left, right, first, second), count in pairs.most_common():
        if count > 1 and left and right and left != right:
            weight = sum(strong[term] * (count / uses[term]) ** 0.5 for term in (left, right) if term in strong)
            phrases.setdefault((left, right), (weight, join_words(first, second)))

    chosen: list[str] = []
    covered: set[int] = set()
    for phrase, (_, spelling) in sorted(phrases.items(), key=lambda item: -item[1][0]):
        if not covered.issuperset(phrase) and len(chosen) < MAX_PHRASES:
            chosen.append(spelling)
            covered.update(phrase)
    return chosen


def _strong_terms(digest: Digest, uses: Counter[int]) -> dict[int, float]:
    """With their weights.

    A rare word weighs much even if it is used once, as a code in an info box or the site's name in the title is.
    """
    order = (-digest.weights).argsort()
    ranked = digest.terms[order].tolist(), digest.weights[order].tolist()
    in_title = digest.title_terms.tolist()
    recurring = (pair for pair in zip(*ranked, strict=True) if uses.get(pair[0], 0) > max(in_title.count(pair[0]), 1))
    strong = dict(islice(recurring, _STRONG_TERMS))
    return strong if len(strong) >= _FEWEST_TERMS else dict(islice(zip(*ranked, strict=True), _STRONG_TERMS))
