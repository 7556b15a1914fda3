"""Text to numbers: a page as position-weighted TF-IDF terms and as one vector of meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from focuscrawl.config.topic import PositionWeights
from focuscrawl.parsing.words import split_words
from focuscrawl.records import Page, Place
from focuscrawl.relevance.arrays import Array, State, unit
from focuscrawl.relevance.lexicon import BUCKETS, WORD, Lexicon
from focuscrawl.relevance.vectors import word_vectors

# A page says early what it is about: where each stretch of the body ends, and how much it counts.
_STRETCHES = ((400, 3.0), (1_500, 1.5), (3_000, 0.9))
_PART_CHARACTERS = 600
_PRIOR_PAGES = 100  # how many pages the first guess at a word's rarity is worth
_MAX_LEXICONS = 4


@dataclass(slots=True)
class Digest:
    """All that the models read of a page."""

    terms: Array  # buckets, ascending
    counts: Array  # of each term, weighted by position
    weights: Array  # TF-IDF, at unit length
    tokens: Array  # a row for each term
    vector: Array  # zeros when the page is not in English
    title_terms: Array
    title_vector: Array
    link_share: float  # of the main text, which is near 1 on a list of links
    language: str
    running_words: list[str]  # of the title and the body, in order
    running_terms: Array  # of those words; 0 for a stop word


class Reader:
    """`weights` of None counts every word of the body alike, and nothing else. `roots` are the topic's words."""

    def __init__(self, weights: PositionWeights | None, roots: Sequence[str] = (), *, vectors: bool = True) -> None:
        self.vectors = word_vectors()
        self._weights = weights
        self._roots = roots
        self._uses_vectors = vectors
        self._lexicons: dict[str, Lexicon] = {}
        self._pages = 0.0
        self._pages_with = np.zeros(BUCKETS, np.float32)

    def lexicon(self, language: str) -> Lexicon:
        """An unknown language is read as English."""
        language = language or "en"
        lexicon = self._lexicons.pop(language, None)
        if lexicon is None:
            lexicon = Lexicon(language, self.vectors if self._uses_vectors else None, self._roots)
            if len(self._lexicons) >= _MAX_LEXICONS:
                del self._lexicons[next(iter(self._lexicons))]
        self._lexicons[language] = lexicon
        return lexicon

    def look_up(self, words: list[str], language: str) -> Array:
        return np.frombuffer(b"".join(map(self.lexicon(language).__getitem__, words)), WORD)

    def digest(self, page: Page) -> Digest:
        parts, weights = zip(*((split_words(text), weight) for text, weight in self._parts(page)), strict=True)
        spelt = list(chain.from_iterable(parts))
        words = self.look_up(spelt, page.language)
        counts = np.repeat(weights, [len(part) for part in parts])
        title = words[: len(parts[0])]
        running = sum(map(len, parts[: 1 + len(_STRETCHES)]))
        running_terms = words["term"][:running].copy()

        meant = ((words["term"] > 0) & (counts > 0)).nonzero()[0]
        terms, first, term_of_word = np.unique(words["term"][meant], return_index=True, return_inverse=True)
        counts = np.bincount(term_of_word, counts[meant], len(terms)).astype(np.float32)
        words = words.take(meant[first])
        linked = sum([len(link.anchor) for link in page.links if link.place is not Place.NAVIGATION])
        return Digest(
            terms,
            counts,
            unit(np.log1p(counts) * self._rarity(words)),
            words["tokens"],
            self.vectors.blend(words["tokens"], np.sqrt(counts)),
            title["term"][title["term"] > 0],
            self.vectors.blend(title["tokens"], np.ones(len(title))),
            min(linked / (len(page.text) + 1), 1.0),
            page.language or "en",
            spelt[:running],
            running_terms,
        )

    def _parts(self, page: Page) -> Iterator[tuple[str, float]]:
        """The title comes first, and then the body."""
        position = self._weights or PositionWeights(0, 0, 0, 0, 1)
        # A number is a stop word, so that no key phrase runs on from the title into the body.
        yield f"{page.title[:_PART_CHARACTERS]} 0", position.title
        start = 0
        for end, share in _STRETCHES:
            end = max(page.text.find(" ", end, end + 30), end)
            yield page.text[start:end], position.body * (share if self._weights else 1.5)
            start = end
        yield page.headings[:_PART_CHARACTERS], position.headings
        yield page.meta[:_PART_CHARACTERS], position.meta
        yield page.emphasis[:_PART_CHARACTERS], position.emphasis

    def _rarity(self, words: Array) -> Array:
        """Inverse document frequency, which moves from the lexicon's guess to what the crawl has seen."""
        expected = _PRIOR_PAGES * np.exp(-words["rarity"])
        rarity: Array = np.log((self._pages + _PRIOR_PAGES + 1) / (self._pages_with[words["term"]] + expected))
        return rarity

    def count(self, terms: Array, relevance: float) -> None:
        """Only off-topic pages count. In a long crawl that goes well, the topic's words would come to seem common,
        its pages less relevant, and so on until none was kept.
        """
        share = (1 - relevance) ** 2 if relevance < 0.5 else 0.0
        self._pages += share
        self._pages_with[terms] += share

    def state(self) -> State:
        return {"pages": np.array(self._pages), "pages_with": self._pages_with}

    def restore(self, state: State) -> None:
        self._pages, self._pages_with = float(state["pages"]), state["pages_with"]
