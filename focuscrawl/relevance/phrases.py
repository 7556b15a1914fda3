"""A page's key phrases: its weightiest words, and pairs of words that keep coming together."""

import re
from collections import Counter
from itertools import pairwise

from focuscrawl.parsing.words import has_unspaced, split_words
from focuscrawl.records import Page
from focuscrawl.relevance.reader import Digest, Reader

MAX_PHRASES = 8
_CHARACTERS = 3_000
_STRONG_TERMS = 16
_CLAUSE_END = re.compile(r"[.,;:!?()\n。，、；：！？]")
_BREAK = " 0 "  # a number is a stop word, so no phrase crosses it


def key_phrases(page: Page, digest: Digest, reader: Reader) -> list[str]:
    """Best first, in the page's own words and in lower case."""
    strongest = (-digest.weights).argsort()[:_STRONG_TERMS]
    strong = dict(zip(digest.terms[strongest].tolist(), digest.weights[strongest].tolist(), strict=True))
    words = split_words(_CLAUSE_END.sub(_BREAK, f"{page.title}\n{page.text[:_CHARACTERS]}"))
    terms = reader.look_up(words, page.language)["term"].tolist()

    places = [at for at, term in enumerate(terms) if term in strong]
    spellings = Counter((terms[at], words[at]) for at in places)
    starts = sorted({start for at in places for start in (at - 1, at) if 0 <= start < len(terms) - 1})
    pairs = Counter(
        (terms[at], terms[at + 1], words[at], words[at + 1]) for at in starts if terms[at] and terms[at + 1]
    )
    uses = Counter(terms[at] for at in places)

    phrases: dict[tuple[int, ...], tuple[float, str]] = {}
    for (term, word), _ in spellings.most_common():
        phrases.setdefault((term,), (strong[term], word))
    for (left, right, *spelling), count in pairs.most_common(2 * _STRONG_TERMS):
        if count > 1 and left != right:
            weight = sum(strong[term] * (count / uses[term]) ** 0.5 for term in (left, right) if term in strong)
            phrases.setdefault((left, right), (weight, _join(spelling)))

    chosen: list[str] = []
    covered: set[int] = set()
    for phrase, (_, text) in sorted(phrases.items(), key=lambda item: -item[1][0]):
        if not covered.issuperset(phrase):
            chosen.append(text)
            covered.update(phrase)
    return chosen[:MAX_PHRASES]


def _join(words: list[str]) -> str:
    """Words of a script without spaces are overlapping pairs of signs."""
    overlap = all(has_unspaced(left) and left[-1] == right[0] for left, right in pairwise(words))
    return words[0] + words[1][1:] if overlap else " ".join(words)
