"""A topic's own words, as a vector and as terms in each language."""

from collections.abc import Sequence

import numpy as np

from focuscrawl.parsing.words import split_words
from focuscrawl.relevance.arrays import Array, unit
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.reader import Digest, Reader

_HALF_MATCH = 5.0  # the weighted count at which a word is half matched
_NEAREST_WORDS = 3


class Query:
    """A page that has all words of one of the `phrases` names the topic. The `description` only adds meaning."""

    def __init__(self, phrases: Sequence[str], description: str, reader: Reader) -> None:
        self._reader = reader
        self._phrases = [split_words(phrase) for phrase in phrases]
        self._terms: dict[str, tuple[Array, Array]] = {}
        self.shares = np.zeros(BUCKETS, np.float32)  # of a phrase that each term is, in the languages met so far
        name, *keywords = map(self._meaning, self._phrases)
        self.vector = unit(name + unit(sum(keywords, 0 * name)) + self._meaning(split_words(description)))
        self._affinity = reader.vectors.table @ self.vector
        self._terms_in("en")

    def _meaning(self, words: list[str]) -> Array:
        return unit(self._reader.vectors.embed(self._reader.look_up(words, "en")["tokens"]).sum(axis=0))

    def _terms_in(self, language: str) -> tuple[Array, Array]:
        """The terms of all phrases, stemmed as pages in that language are, and where each phrase starts."""
        if language not in self._terms:
            found = (self._reader.look_up(words, language)["term"] for words in self._phrases)
            phrases = [np.unique(terms[terms > 0]) for terms in found if terms.any()]
            for terms in phrases:
                self.shares[terms] = np.maximum(self.shares[terms], 1 / len(terms))
            starts = np.cumsum([0, *map(len, phrases)])
            self._terms[language] = np.concatenate([np.zeros(0, np.uint32), *phrases]), starts
        return self._terms[language]

    def match(self, digest: Digest) -> float:
        """From 0 to 1: how much the page uses the phrases."""
        terms, starts = self._terms_in(digest.language)
        if not len(terms) or not len(digest.terms):
            return 0.0
        at = np.searchsorted(digest.terms, terms) % len(digest.terms)
        counts = digest.counts[at] * (digest.terms[at] == terms)
        used = counts / (counts + _HALF_MATCH)
        whole = np.minimum.reduceat(used, starts[:-1])
        partly = np.add.reduceat(used, starts[:-1]) / np.diff(starts)
        return float(1 - (1 - whole).prod() + partly.max()) / 2

    def nearest(self, digest: Digest) -> float:
        """The mean cosine of the page's few words that are closest in meaning."""
        cosines = self._reader.vectors.rough_cosine(digest.tokens, self._affinity)
        return min(float(np.sort(cosines)[-_NEAREST_WORDS:].sum()) / _NEAREST_WORDS, 1.0)
