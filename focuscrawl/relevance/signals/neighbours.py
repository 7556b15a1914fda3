"""Judging a page by the pages that it is like: the user's examples, and those that the crawl is sure of."""

import numpy as np

from focuscrawl.relevance.arrays import Array, Signals, sigmoid
from focuscrawl.relevance.reader import Reader
from focuscrawl.relevance.sample import term_matrix
from focuscrawl.relevance.signals.tables import ENCODER, WORD_VECTORS, kinds_of

# For terms, word vectors and the encoder: the cosines of pages that are somewhat alike, and very much so.
_SOMEWHAT, _VERY = np.array([[0.03, 0.35, 0.25], [0.4, 0.9, 0.85]])[:, :, None, None]
_USUAL = np.array([0.08, 0.4, 0.35])  # the cosines of two pages on one topic
_PROBES = 48  # pages, which are enough to tell how alike a set is
_CLEARLY = 1.0  # log-odds. Examples that are fuller still of the topic's words raise the bar no further
_SURE_PAGES = 3  # at which the crawl's own pages have half their say
_CLOSE_TERMS = 0.2  # the cosine at which a neighbour's verdict counts as much as having no neighbour
_WIDEST = 0.25  # a page may be on a side of the topic that the crawl has not met


class Neighbours:
    """Some rows of a sample, as they were when this was made."""

    def __init__(self, rows: Array) -> None:
        self.keys = rows["key"].copy()
        self._postings = term_matrix(rows).T.tocsr()  # a row for each term
        self._vectors, self._encodings = rows["vector"].T.copy(), rows["encoding"].T.copy()
        self.kinds = kinds_of(rows["vector"], rows["encoding"])

    def cosines(self, rows: Array) -> Array:
        """By terms, by word vectors and by the encoder; for each of these rows and each neighbour."""
        return np.array([self.by_terms(rows), rows["vector"] @ self._vectors, rows["encoding"] @ self._encodings])

    def by_terms(self, rows: Array) -> Array:
        """The first of `cosines`."""
        if len(rows) != 1:
            return np.asarray((term_matrix(rows) @ self._postings).toarray())
        # For one page, setting up a sparse product takes longer than adding up the postings of its terms.
        postings, terms = self._postings, rows["terms"][0].astype(np.intp)
        ends = postings.indptr[terms + 1]
        counts = ends - postings.indptr[terms]
        at = (ends - counts.cumsum()).repeat(counts)
        at += np.arange(len(at))
        products = postings.data[at] * rows["weights"][0].repeat(counts)
        return np.bincount(postings.indices[at], products, len(self.keys)).astype(np.float32)[None]

    def mean_vectors(self, shares: Array) -> tuple[Array, Array]:
        """By word vectors and by the encoder. A row's product with one is its mean cosine with the neighbours."""
        return self._vectors @ shares, self._encodings @ shares

    def closeness(self, rows: Array) -> Array:
        """The cosines as one number: 0 for pages that are somewhat alike, and 1 for those that are very much so."""
        kinds = kinds_of(rows["vector"], rows["encoding"])[:, None] & self.kinds
        present = np.array([kinds >= 0, kinds & WORD_VECTORS > 0, kinds & ENCODER > 0])
        by_form = ((self.cosines(rows) - _SOMEWHAT) / (_VERY - _SOMEWHAT)).clip(max=1)
        return np.asarray(by_form.mean(axis=0, where=present))

    def likeness(self, rows: Array, shares: Array, prior: float) -> Array:
        """The three mean cosines of two of the neighbours, which are `rows`. Few pairs give the usual ones."""
        probes = (shares > 0.1).nonzero()[0][-_PROBES:]
        pairs = np.outer(shares[probes], shares)
        pairs[np.arange(len(probes)), probes] = 0
        return np.asarray(
            ((self.cosines(rows[probes]) * pairs).sum(axis=(1, 2)) + prior * _USUAL) / (pairs.sum() + prior)
        )


class Examples:
    """The relevant pages that the user gave. `by_words` are their log-odds by the topic's words."""

    def __init__(self, rows: Array, by_words: Array, breadth: float, reader: Reader) -> None:
        self.count = len(rows)
        self.neighbours = Neighbours(rows)
        self.kind = np.bitwise_or.reduce(self.neighbours.kinds)
        self._likeness = self.neighbours.likeness(rows, np.ones(len(rows)), prior=2)
        self._usual = min(float(by_words.sum()) / max(len(rows), 1), _CLEARLY)
        self._fit = float(sigmoid(by_words).sum()) / max(len(rows), 1)  # how well the words describe them
        self._breadth = breadth
        self._reader = reader

    def signals(self, rows: Array, by_words: Array) -> Signals:
        """The topic's words count as far as they tell a page from the examples, so a mere name does no harm."""
        cosines, ones = self.neighbours.cosines(rows), np.ones(len(rows))
        means = cosines.mean(axis=2)
        return {
            "bias": ones,
            "words": by_words.clip(-3, 6),
            "words, under the examples": np.minimum(by_words - self._usual, 0),
            "words, as they fit the examples": self._fit * by_words.clip(-4, 4),
            "fit of examples": ones * self._fit,
            "breadth": ones * self._breadth,
            "terms": np.sqrt(means[0]),
            "terms, like the examples": _ratio(means[0], self._likeness[0]),
            "vector": means[1],
            "vector, of examples": ones * self._likeness[1],
            "vector, general": rows["vector"] @ self._reader.general_vector,
            "encoding": means[2],
            "encoding, of examples": ones * self._likeness[2],
            "encoding, general": rows["encoding"] @ self._reader.general_encoding,
        }


class CrawledPages:
    """`logits` say how relevant each is, by what the user gave."""

    def __init__(self, rows: Array, logits: Array) -> None:
        self.neighbours = Neighbours(rows)
        self._logits = logits.clip(-4, 4)
        chances = sigmoid(2 * logits)
        sure, other = chances**2, (1 - chances) ** 2
        self._likeness = self.neighbours.likeness(rows, sure, prior=1)
        found = sure.sum()
        self._say, self._strength = found / (found + _SURE_PAGES), sure @ self._logits / (found + 2)
        self._shares = np.array([sure / max(found, 1e-6), other / (other.sum() + 1)]).T
        self._vectors, self._encodings = self.neighbours.mean_vectors(self._shares)

    def signals(self, rows: Array, logits: Array) -> Signals:
        """All are 0 until the crawl has pages to be sure of, so finding little does not lower the bar."""
        by_terms, ones = self.neighbours.by_terms(rows), np.ones(len(rows))
        means = [by_terms @ self._shares, rows["vector"] @ self._vectors, rows["encoding"] @ self._encodings]
        to_sure, to_others = np.array(means).transpose(2, 0, 1)
        nearer = (to_sure - self._likeness[:, None]).clip(-_WIDEST, _WIDEST)
        nearness = np.exp(20 * np.minimum(by_terms - _CLOSE_TERMS, 0.1))
        signals = {
            "trust": ones,
            "own verdict": logits.clip(-4, 4),
            "strength of the sure": ones * self._strength,
            "neighbours' verdict": nearness @ self._logits / (nearness.sum(axis=1) + 1),
            "terms, like the sure": _ratio(to_sure[0], self._likeness[0]),
            "vector, like the sure": nearer[1],
            "encoding, like the sure": nearer[2],
            "terms, like the others": to_others[0],
            "vector, like the others": to_others[1],
        }
        return dict(zip(signals, self._say * np.array([*signals.values()]), strict=True))


def _ratio(cosines: Array, usual: float) -> Array:
    """Of cosines by terms to the one that is usual in a set of pages, which differs much between topics."""
    return np.minimum(cosines / (usual + 0.03), 1.3)
