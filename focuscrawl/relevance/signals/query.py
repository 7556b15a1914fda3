"""A subject in words, and how much a page is about it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from focuscrawl.parsing.wording import Wording
from focuscrawl.parsing.words import split_words
from focuscrawl.relevance.arrays import Array, Signals, unit
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.reader import Digest, Reader
from focuscrawl.relevance.signals import weights
from focuscrawl.relevance.signals.tables import kinds_of, weighed

_HALF_MATCH = 5.0  # the weighted count at which a word or a phrase is half matched
_HALF_KEYWORDS = 8  # the longer the list, the more it says that a page has none of them
_HALF_EARLY = 80  # words before a phrase's first use, stop words aside
_NEAREST_WORDS = 3
_FRAME = "This page is about {}"  # the encoder was trained on sentences, and reads a bare word less well
_PARTS = {
    "all words": "topic words",
    "some words": "topic words",
    "phrase": "topic words",
    "list of links": "list of links",
    "bias": "base",
    "length": "base",
    "breadth": "base",
}


class _Terms(NamedTuple):
    """Of all phrases in one language, one after another."""

    terms: Array
    shares: Array  # of its phrase, by rarity
    starts: Array
    phrases: list[Array]


class Match(NamedTuple):
    """How much a page uses the best of the phrases, each from 0 to 1."""

    whole: float = 0.0  # all its words, anywhere
    partly: float = 0.0
    in_order: float = 0.0
    early: float = 0.0  # its first use, in order
    in_title: float = 0.0
    in_folders: float = 0.0


class Query:
    """A page may be about any part of "A and B", and names it by any keyword. The description only adds meaning."""

    def __init__(self, words: str, reader: Reader, keywords: Sequence[str] = (), description: str = "") -> None:
        self._reader = reader
        wording = Wording(words)
        words, parts = wording.wanted, wording.parts
        self.phrases = [split_words(phrase) for phrase in (*parts, *keywords)]
        self._terms: dict[str, _Terms] = {}
        self.shares = np.zeros(BUCKETS, np.float32)  # of a phrase that each term is, in the languages met so far
        self._length = np.log(max([1, *(len(phrase) for phrase in self._terms_in("en").phrases[: len(parts)])]))
        self._keyword_say = len(keywords) / (len(keywords) + _HALF_KEYWORDS)

        names = list(dict.fromkeys([words, *parts]))
        more_vectors = unit(reader.vectors_of(keywords).sum(axis=0)) + reader.vectors_of([description])[0]
        more_encodings = reader.encodings_of([", ".join(keywords), description]).sum(axis=0)
        self._vectors = unit(reader.vectors_of(names) + more_vectors)
        self.encodings = unit(reader.encodings_of(names, _FRAME) + more_encodings)
        self.vector, self.encoding = self._vectors[0], self.encodings[0]
        self.kind = kinds_of(self.vector, self.encoding)
        known = (reader.look_up(words, "en")["tokens"] for words in self.phrases)
        self._word_vectors = [reader.vectors.embed(tokens[tokens.any(axis=1)]) for tokens in known if tokens.any()]
        self._affinity = reader.vectors.table @ self.vector
        self.breadth = float((reader.subject_encodings @ reader.encodings_of([words])[0]).mean())

    def apart_from(self, other: "Query") -> "Query":
        """Its nearest words become those that set it apart: for "birds of prey" beside "birds", no longer "bird"."""
        own = self.vector - (self.vector @ other.vector) * other.vector
        self._affinity = self._reader.vectors.table @ unit(own)
        return self

    def _terms_in(self, language: str) -> _Terms:
        """Stemmed as pages in that language are."""
        if language not in self._terms:
            found = (self._reader.look_up(words, language) for words in self.phrases)
            phrases = [words[words["term"] > 0] for words in found if words["term"].any()]
            for words in phrases:
                self.shares[words["term"]] = np.maximum(self.shares[words["term"]], 1 / len(words))
            self._terms[language] = _Terms(
                np.concatenate([np.zeros(0, np.uint32), *(words["term"] for words in phrases)]),
                np.concatenate([[], *(words["rarity"] / words["rarity"].sum() for words in phrases)]),
                np.cumsum([0, *map(len, phrases)])[:-1],
                [words["term"] for words in phrases],
            )
        return self._terms[language]

    def match(self, digest: Digest) -> Match:
        terms, shares, starts, phrases = self._terms_in(digest.language)
        if not len(terms) or not len(digest.terms):
            return Match()
        at = np.searchsorted(digest.terms, terms) % len(digest.terms)
        counts = digest.counts[at] * (digest.terms[at] == terms)
        used = counts / (counts + _HALF_MATCH)
        whole = np.minimum.reduceat(used, starts)
        present = [phrases[number] for number in whole.nonzero()[0]]
        found = [_uses(phrase, digest) for phrase in present]
        uses = sum(count for count, _ in found)
        filed = [term in digest.folder_terms for term in terms.tolist()]
        title = set(digest.title_terms.tolist())
        return Match(
            float(1 - (1 - whole).prod()),
            float(np.add.reduceat(used * shares, starts).max()),
            uses / (uses + _HALF_MATCH),
            max((early for _, early in found), default=0.0),
            any(title.issuperset(phrase.tolist()) for phrase in present),
            float(np.add.reduceat(filed * shares, starts).max()) ** 2 if any(filed) else 0.0,
        )

    def signals(self, digests: Sequence[Digest]) -> Signals:
        whole, partly, in_order, early, in_title, in_folders = np.array([self.match(digest) for digest in digests]).T
        vectors, encodings = np.array([one.vector for one in digests]), np.array([one.encoding for one in digests])
        by_vector, by_nearest = np.array([self._lopsidedness(digest) for digest in digests]).T
        ones = np.ones(len(digests))
        return {
            "bias": ones,
            "length": ones * self._length,
            "breadth": ones * self.breadth,
            "list of links": np.array([digest.link_share for digest in digests]) ** 2,
            "all words": whole,
            "some words": partly,
            "phrase": in_order,
            "phrase, early": early,
            "title": in_title,
            "folders": in_folders,
            "nearest words": np.array([self._nearest(digest) for digest in digests]),
            "nearest words, lopsided": by_nearest,
            "vector, lopsided": by_vector,
            "vector": _cosines(vectors, self._vectors),
            "vector, any subject": (vectors @ self._reader.subject_vectors.T).max(axis=1),
            "vector, general": vectors @ self._reader.general_vector,
            "encoding": _cosines(encodings, self.encodings),
            "encoding, any subject": (encodings @ self._reader.subject_encodings.T).max(axis=1),
        }

    def parts(self, signals: Signals, kinds: Array) -> Signals:
        """The log-odds that the pages are about this, in parts that a person can follow."""
        parts = {name: np.zeros(len(kinds)) for name in ("base", "topic words", "meaning", "list of links")}
        fitted = {name: signals[name] for name in weights.WORDS}
        for name, logits in zip(fitted, weighed(fitted, weights.WORDS, kinds & self.kind), strict=True):
            parts[_PARTS.get(name, "meaning")] += logits
        return parts | {"address": weights.FOLDERS * signals["folders"]}

    def by_keywords(self, signals: Signals) -> Array:
        return np.asarray(self._keyword_say * np.interp(signals["all words"], *weights.KEYWORDS))

    def _nearest(self, digest: Digest) -> float:
        """The mean cosine of the page's few words that are closest in meaning."""
        return min(float(np.sort(self.word_cosines(digest))[-_NEAREST_WORDS:].sum()) / _NEAREST_WORDS, 1.0)

    def _lopsidedness(self, digest: Digest) -> tuple[float, float]:
        """How much nearer the page is to one word of its nearest phrase than to another, as a whole and by any word.

        A page on iron is near to "Rust programming language" through one word alone.
        """
        words = max(self._word_vectors, key=lambda words: (words @ digest.vector).mean(), default=np.zeros(0))
        if len(words) < 2 or not digest.vector.any():
            return 0.0, 0.0
        nearest = (self._reader.vectors.embed(digest.tokens) @ words.T).max(axis=0)
        return float(np.ptp(words @ digest.vector)), float(np.ptp(nearest))

    def word_cosines(self, digest: Digest) -> Array:
        return self._reader.vectors.rough_cosine(digest.tokens, self._affinity)


def _uses(phrase: Array, digest: Digest) -> tuple[float, float]:
    """How often its words stand in order, with only stop words between them, and how early from 0 to 1.

    Each use is weighted by its position.
    """
    meant = digest.running_terms > 0
    terms, shares = digest.running_terms[meant], digest.running_shares[meant]
    starts = (terms[: max(len(terms) - len(phrase) + 1, 0)] == phrase[0]).nonzero()[0]
    for offset, term in enumerate(phrase[1:], 1):
        starts = starts[terms[starts + offset] == term]
    return float(shares[starts].sum()), _HALF_EARLY / (_HALF_EARLY + starts[0]) if len(starts) else 0.0


def _cosines(pages: Array, names: Array) -> Array:
    """With the whole wording, which is the first name, or half way from there to its nearest part."""
    cosines = pages @ names.T
    return np.asarray((cosines[:, 0] + cosines.max(axis=1)) / 2)
