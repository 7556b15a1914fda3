"""A topic's own words, as a vector and as terms in each language."""

from collections.abc import Sequence

import numpy as np

from focuscrawl.parsing.words import split_words
from focuscrawl.relevance.arrays import Array, unit
from focuscrawl.relevance.reader import Digest, Reader

_HALF_MATCH = 3.0  # the weighted count at which a word is half matched


class Query:
    """`phrases` each name the topic, and all words of one should be on a page. `description` only adds meaning."""

    def __init__(self, phrases: Sequence[str], description: str, reader: Reader) -> None:
        self._reader = reader
        self._phrases = [words for phrase in phrases if (words := split_words(phrase))]
        self._terms: dict[str, list[Array]] = {}
        meanings = [self._meaning(words) for words in self._phrases]
        self.vector = unit(sum(meanings[1:], self._meaning([])))
        self.vector = unit(self.vector + sum(meanings[:1]) + self._meaning(split_words(description)))

    def _meaning(self, words: list[str]) -> Array:
        return unit(self._reader.vectors.table[self._reader.look_up(words, "en")["tokens"].ravel()].sum(axis=0))

    def terms(self, language: str) -> list[Array]:
        """Of each phrase, stemmed as pages in that language are."""
        if language not in self._terms:
            found = (self._reader.look_up(words, language)["term"] for words in self._phrases)
            self._terms[language] = [np.unique(terms[terms > 0]) for terms in found if terms.any()]
        return self._terms[language]

    def match(self, digest: Digest) -> float:
        """From 0 to 1: how much the page uses the phrases."""
        if not len(digest.terms):
            return 0.0
        missed = 1.0
        for terms in self.terms(digest.language):
            at = np.searchsorted(digest.terms, terms) % len(digest.terms)
            counts = digest.counts[at] * (digest.terms[at] == terms)
            shares = counts / (counts + _HALF_MATCH)
            missed *= 1 - float(shares.mean() + shares.min()) / 2
        return 1 - missed
