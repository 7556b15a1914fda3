"""Text to numbers: a page as position-weighted TF-IDF terms and as vectors of meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from urllib.parse import unquote

import numpy as np

from focuscrawl.config.topic import PositionWeights
from focuscrawl.encoder.model import Encoder
from focuscrawl.parsing.words import split_words
from focuscrawl.records import Page, Place
from focuscrawl.relevance.arrays import Array, State, unit
from focuscrawl.relevance.lexicon import BUCKETS, Lexicon
from focuscrawl.relevance.signals.subjects import SUBJECTS
from focuscrawl.relevance.vectors import DIMENSIONS, word_vectors

ENCODING_WIDTH = 384
_USUAL_COSINE = 0.36  # of two subjects, at most, for the weights to hold
# A page says early what it is about: where each stretch of the body ends, and how much it counts.
_STRETCHES = ((400, 3.0), (1_500, 1.5), (3_000, 0.9))
_PART_CHARACTERS = 600
_PRIOR_PAGES = 100  # how many pages the first guess at a word's rarity is worth
_MAX_LEXICONS = 4
_MENU = Place.NAVIGATION


@dataclass(slots=True)
class Digest:
    """All that the models read of a page."""

    terms: Array  # buckets, ascending
    counts: Array  # of each term, weighted by position
    weights: Array  # TF-IDF, at unit length
    tokens: Array  # a row for each term
    vector: Array  # zeros when the page is not in English
    encoding: Array  # zeros when there is no encoder, or it cannot read the page
    title_terms: Array
    title_vector: Array
    folder_terms: frozenset[int]  # of the folders in its URL
    link_share: float  # of the main text, which is near 1 on a list of links
    language: str
    running_words: list[str]  # of the title and the body, in order
    running_terms: Array  # of those; 0 for a stop word
    running_shares: Array  # how much each counts


class Reader:
    """`weights` of None counts every word of the body alike, and nothing else. `roots` are the topic's words."""

    def __init__(
        self,
        weights: PositionWeights | None,
        roots: Sequence[str] = (),
        encoder: Encoder | None = None,
        *,
        vectors: bool = True,
    ) -> None:
        self.vectors = word_vectors()
        self._shares = _shares(weights)
        self._roots = roots
        self._uses_vectors = vectors
        self._lexicon = lru_cache(_MAX_LEXICONS)(self._new_lexicon)
        self._pages = 0.0
        self._pages_with = np.zeros(BUCKETS, np.float32)
        self.encoder = encoder
        self.subject_vectors = self.vectors_of(SUBJECTS)
        self.subject_encodings = np.zeros((1, ENCODING_WIDTH), np.float32)
        if encoder:
            self.subject_encodings = self.levelled(_encoded_subjects(encoder))
        # A general page, such as a front page, is somewhat near to every subject, and so to any topic.
        self.general_vector, self.general_encoding = self.subject_vectors.mean(0), self.subject_encodings.mean(0)

    def lexicon(self, language: str) -> Lexicon:
        """An unknown language is read as English."""
        return self._lexicon(language or "en")

    def _new_lexicon(self, language: str) -> Lexicon:
        return Lexicon(language, self.vectors if self._uses_vectors else None, self._roots)

    def look_up(self, words: list[str], language: str) -> Array:
        return self.lexicon(language).look_up(words)

    def vectors_of(self, texts: Sequence[str]) -> Array:
        """Of short texts, such as a topic's words."""
        tokens = (self.look_up(split_words(text), "en")["tokens"] for text in texts)
        return unit(
            np.array([self.vectors.embed(one).sum(axis=0) for one in tokens], np.float32).reshape(-1, DIMENSIONS)
        )

    def encodings_of(self, texts: Sequence[str], frame: str = "{}") -> Array:
        """Zeros for a text that has only stop words, or is in a script that the encoder lacks."""
        encodings = np.zeros((len(texts), ENCODING_WIDTH), np.float32)
        for at, text in enumerate(texts):
            words = split_words(text)
            language = "en" if any(word.isascii() for word in words) else "other"
            if self.encoder and self.encoder.reads(language) and self.look_up(words, "en")["term"].any():
                encodings[at] = self.levelled(self.encoder.encode([frame.format(text)]))[0]
        return encodings

    def levelled(self, encodings: Array) -> Array:
        """The encoder's vectors in the form of the default model's, for which the weights were fitted.

        Other models have another width, or give every two texts a high cosine.
        """
        common, projection = _levelling(self.encoder)
        return unit(encodings - common if projection is None else (encodings - common) @ projection).astype(np.float32)

    def _encoding(self, page: Page) -> Array:
        if self.encoder and self.encoder.reads(page.language):
            return self.levelled(self.encoder.page_vector(page))
        return np.zeros(ENCODING_WIDTH, np.float32)

    def digest(self, page: Page, without: int = 0) -> Digest:
        """The term `without` is read as a stop word, by all but the encoder."""
        parts = list(map(split_words, _parts(page)))
        spelt, sizes = list(chain(*parts)), list(map(len, parts))
        words, shares = self.look_up(spelt, page.language), np.repeat(self._shares, sizes)
        if without:
            words = words.copy()
            words[words["term"] == without] = 0
        title, body_end = words[: sizes[0]], sum(sizes[: 1 + len(_STRETCHES)])
        meant = (words["term"] > 0) & (shares > 0)
        terms, firsts, places = np.unique(words["term"][meant], return_index=True, return_inverse=True)
        distinct, counts = words[meant][firsts], np.bincount(places, shares[meant]).astype(np.float32)
        linked = sum([len(link.anchor) for link in page.links if link.place is not _MENU])
        return Digest(
            terms=terms,
            counts=counts,
            weights=unit(np.log1p(counts) * self._rarity(distinct)),
            tokens=distinct["tokens"],
            vector=self.vectors.blend(distinct["tokens"], np.sqrt(counts)),
            encoding=self._encoding(page) * bool(len(terms)),
            title_terms=title["term"][title["term"] > 0],
            title_vector=self.vectors.blend(title["tokens"], np.ones(len(title))),
            folder_terms=frozenset(self.look_up(_folder_words(page.url), page.language)["term"].tolist()) - {without},
            link_share=min(linked / (len(page.text) + 1), 1.0),
            language=page.language or "en",
            running_words=spelt[:body_end],
            running_terms=words["term"][:body_end],
            running_shares=shares[:body_end],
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


@cache
def _encoded_subjects(encoder: Encoder) -> Array:
    return encoder.encode(SUBJECTS)


@cache
def _levelling(encoder: Encoder) -> tuple[Array, Array | None]:
    mean = _encoded_subjects(encoder).mean(axis=0)
    shared = float(mean @ mean)
    kept = min(np.sqrt(_USUAL_COSINE * (1 - shared) / ((1 - _USUAL_COSINE) * shared)), 1.0)
    if len(mean) == ENCODING_WIDTH:
        return (1 - kept) * mean, None
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=[max(len(mean), ENCODING_WIDTH)] * 2))
    return (1 - kept) * mean, rotation[: len(mean), :ENCODING_WIDTH]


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


def _folder_words(url: str) -> list[str]:
    """A local document's folders say where it was saved, so only those of a web page count."""
    folders = url.partition("?")[0].split("/")[3:-1] if url.startswith("http") else []
    return split_words(unquote(" ".join(folders)[:_PART_CHARACTERS]))


def _shares(weights: PositionWeights | None) -> list[float]:
    """How much a word counts in each of `_parts`."""
    if weights is None:
        return [0, *[1.5] * len(_STRETCHES), 0, 0, 0]
    body = [weights.body * share for _, share in _STRETCHES]
    return [weights.title, *body, weights.headings, weights.meta, weights.emphasis]
