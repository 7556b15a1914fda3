"""Text to numbers: a page as position-weighted TF-IDF terms and as one vector of meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from focuscrawl.config.topic import PositionWeights
from focuscrawl.parsing.words import spaced_words
from focuscrawl.records import Page, Place
from focuscrawl.relevance.arrays import Array, State
from focuscrawl.relevance.lexicon import BUCKETS, Lexicon
from focuscrawl.relevance.vectors import word_vectors

# A page says early what it is about: where each stretch of the body ends, and how much it counts.
_STRETCHES = ((400, 3.0), (1_500, 1.5), (3_000, 0.9))
_PART_CHARACTERS = 600
_PRIOR_PAGES = 100  # how many pages the first guess at a word's rarity is worth
_MAX_LEXICONS = 4


class RunningText(NamedTuple):
    """The words of the title and the body, in order."""

    terms: Array  # 0 for a stop word
    spellings: Array  # a hash of each word
    starts: Array  # in `spaced`
    spaced: bytes  # which may hold other pages too

    def word(self, at: int) -> str:
        start = int(self.starts[at])
        return self.spaced[start : self.spaced.index(b" ", start)].decode()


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
    running: RunningText


class Reader:
    """`weights` of None counts every word of the body alike, and nothing else. `roots` are the topic's words."""

    def __init__(self, weights: PositionWeights | None, roots: Sequence[str] = (), *, vectors: bool = True) -> None:
        self.vectors = word_vectors()
        self._shares = _shares(weights)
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
        return self.lexicon(language).look_up(words)

    def digest(self, page: Page) -> Digest:
        return self.digest_all([page])[0]

    def digest_all(self, pages: Sequence[Page]) -> list[Digest]:
        digests: dict[int, Digest] = {}
        for language in dict.fromkeys(page.language or "en" for page in pages):
            alike = {at: page for at, page in enumerate(pages) if (page.language or "en") == language}
            digests.update(zip(alike, self._digest_together(list(alike.values()), language), strict=True))
        return [digests[at] for at in range(len(pages))]

    def _digest_together(self, pages: list[Page], language: str) -> Iterator[Digest]:
        """The words of all the pages go through each step as one array."""
        parts = [spaced_words(text) for page in pages for text in _parts(page)]
        spaced = b" ".join([*parts, b""])
        found = self.lexicon(language).read(spaced)
        words = found.values
        part_ends = found.starts.searchsorted(np.cumsum([len(part) + 1 for part in parts]))
        sizes, ends = np.diff(part_ends, prepend=0).reshape(len(pages), -1), part_ends.reshape(len(pages), -1)
        starts, title_ends, body_ends = ends[:, 0] - sizes[:, 0], ends[:, 0], ends[:, len(_STRETCHES)]
        owners = np.arange(len(pages)).repeat(sizes.sum(axis=1))

        firsts, counts = _count_terms(owners, words["term"], np.tile(self._shares, len(pages)).repeat(sizes.ravel()))
        distinct, cuts = words.take(firsts), owners[firsts].searchsorted(np.arange(len(pages) + 1))
        weights = np.log1p(counts) * self._rarity(distinct)
        weights /= np.sqrt(np.bincount(owners[firsts], weights**2))[owners[firsts]].clip(1e-9).astype(weights.dtype)
        vectors = self.vectors.blend(distinct["tokens"], np.sqrt(counts), owners[firsts], len(pages))
        in_title = (np.arange(len(words)) < title_ends[owners]).nonzero()[0]
        titles = self.vectors.blend(words["tokens"][in_title], np.ones(len(in_title)), owners[in_title], len(pages))

        terms, every_term, menu = distinct["term"].copy(), words["term"].copy(), Place.NAVIGATION
        spellings = found.hashes + every_term  # long words that start alike differ in their terms
        for at, page in enumerate(pages):
            own, running = slice(cuts[at], cuts[at + 1]), slice(starts[at], body_ends[at])
            title = every_term[starts[at] : title_ends[at]]
            linked = sum([len(link.anchor) for link in page.links if link.place is not menu])
            yield Digest(
                *(terms[own], counts[own], weights[own], distinct["tokens"][own], vectors[at]),
                *(title[title > 0], titles[at], min(linked / (len(page.text) + 1), 1.0), language),
                RunningText(every_term[running], spellings[running], found.starts[running], spaced),
            )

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


def _parts(page: Page) -> Iterator[str]:
    """The title comes first, and then the body."""
    # A number is a stop word, so that no key phrase runs on from the title into the body.
    yield f"{page.title[:_PART_CHARACTERS]} 0"
    start = 0
    for end, _ in _STRETCHES:
        end = max(page.text.find(" ", end, end + 30), end)
        yield page.text[start:end]
        start = end
    yield from (text[:_PART_CHARACTERS] for text in (page.headings, page.meta, page.emphasis))


def _shares(weights: PositionWeights | None) -> list[float]:
    """How much a word counts in each of `_parts`."""
    if weights is None:
        return [0, *[1.5] * len(_STRETCHES), 0, 0, 0]
    body = [weights.body * share for _, share in _STRETCHES]
    return [weights.title, *body, weights.headings, weights.meta, weights.emphasis]


def _count_terms(owners: Array, terms: Array, shares: Array) -> tuple[Array, Array]:
    """For each page's terms, ascending: the place of its first word, and the sum of its words' shares."""
    meant = ((terms > 0) & (shares > 0)).nonzero()[0]
    # One sort of whole numbers is far quicker than a stable sort by two keys.
    keys, places = np.divmod(np.sort((owners[meant] * BUCKETS + terms[meant]) * len(terms) + meant), len(terms))
    is_first = np.diff(keys, prepend=-1) > 0
    return places[is_first], np.bincount(is_first.cumsum() - 1, shares[places]).astype(np.float32)
