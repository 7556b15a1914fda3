"""Text to numbers: a page as position-weighted TF-IDF terms and as one vector of meaning."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from focuscrawl.config.topic import PositionWeights
from focuscrawl.parsing.words import split_words
from focuscrawl.records import Page
from focuscrawl.relevance.arrays import Array, State, unit
from focuscrawl.relevance.lexicon import BUCKETS, WORD, Lexicon
from focuscrawl.relevance.vectors import DIMENSIONS, word_vectors

BODY_CHARACTERS = 6_000  # a page says early what it is about
_PART_CHARACTERS = 600
_PRIOR_PAGES = 20  # how many pages the first guess at a word's rarity is worth
_MAX_LEXICONS = 6


@dataclass(slots=True)
class Digest:
    """All that the models read of a page."""

    terms: Array  # buckets, ascending
    counts: Array  # of each term, weighted by position
    weights: Array  # TF-IDF, at unit length
    vector: Array  # zeros when the page is not in English
    title_vector: Array
    language: str


class Reader:
    def __init__(self, weights: PositionWeights, *, vectors: bool = True) -> None:
        self.vectors = word_vectors()
        self._weights = weights
        self._uses_vectors = vectors
        self._lexicons: dict[str, Lexicon] = {}
        self.pages = 0
        self.pages_with = np.zeros(BUCKETS, np.float32)

    def lexicon(self, language: str) -> Lexicon:
        """An unknown language is read as English."""
        language = language or "en"
        lexicon = self._lexicons.pop(language, None)
        if lexicon is None:
            lexicon = Lexicon(language, self.vectors if self._uses_vectors else None)
            if len(self._lexicons) >= _MAX_LEXICONS:
                del self._lexicons[next(iter(self._lexicons))]
        self._lexicons[language] = lexicon
        return lexicon

    def look_up(self, words: list[str], language: str) -> Array:
        return np.frombuffer(b"".join(map(self.lexicon(language).__getitem__, words)), WORD)

    def digest(self, page: Page) -> Digest:
        position = self._weights
        parts = (
            (page.title[:_PART_CHARACTERS], position.title),
            (page.headings[:_PART_CHARACTERS], position.headings),
            (page.meta[:_PART_CHARACTERS], position.meta),
            (page.emphasis[:_PART_CHARACTERS], position.emphasis),
            (page.text[:BODY_CHARACTERS], position.body),
        )
        tallies = [Counter(split_words(text)) for text, _ in parts]
        words = self.look_up([word for tally in tallies for word in tally], page.language)
        counts = np.array([count for tally in tallies for count in tally.values()], np.float32)
        counts *= np.repeat([weight for _, weight in parts], [len(tally) for tally in tallies])
        title_vector = unit(self.vectors.table[words["tokens"][: len(tallies[0])].ravel()].sum(axis=0))

        meant = (words["term"] > 0) & (counts > 0)
        words, counts = words[meant], counts[meant]
        terms, first, term_of_word = np.unique(words["term"], return_index=True, return_inverse=True)
        counts = np.bincount(term_of_word, counts, len(terms)).astype(np.float32)
        words = words[first]
        weights = unit(np.log1p(counts) * self.rarity(words))
        return Digest(terms, counts, weights, self._embed(words, counts), title_vector, page.language or "en")

    def rarity(self, words: Array) -> Array:
        """Inverse document frequency, which moves from the lexicon's guess to what the crawl has seen."""
        expected = _PRIOR_PAGES * np.exp(-words["rarity"])
        rarity: Array = np.log((self.pages + _PRIOR_PAGES + 1) / (self.pages_with[words["term"]] + expected))
        return rarity

    def _embed(self, words: Array, counts: Array) -> Array:
        rows, columns = words["tokens"].nonzero()
        if not len(rows):
            return np.zeros(DIMENSIONS, np.float32)
        return unit(counts[rows] @ self.vectors.table.take(words["tokens"][rows, columns], axis=0))

    def count(self, digest: Digest) -> None:
        self.pages += 1
        self.pages_with[digest.terms] += 1

    def state(self) -> State:
        return {"pages": np.array(self.pages), "pages_with": self.pages_with}

    def restore(self, state: State) -> None:
        self.pages, self.pages_with = int(state["pages"]), state["pages_with"]
