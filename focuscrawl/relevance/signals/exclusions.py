"""Whether a page on the topic is about something that the topic leaves out."""

from collections.abc import Sequence

import numpy as np

from focuscrawl.relevance.arrays import Array, Signals, logit, sigmoid
from focuscrawl.relevance.reader import Digest, Reader
from focuscrawl.relevance.sample import term_sum
from focuscrawl.relevance.signals import weights
from focuscrawl.relevance.signals.query import Query
from focuscrawl.relevance.signals.tables import kinds_of, total

_IF_NAMED = 0.7  # the least chance for a page whose title names the exclusion
_OWN_SIGNALS = "bias", "phrase, early", "all words", "nearest words", "vector", "encoding"


class Exclusions:
    def __init__(self, phrases: Sequence[str], wanted: Query, reader: Reader) -> None:
        self.queries = {phrase: Query(phrase, reader).apart_from(wanted) for phrase in phrases}

    def chances(self, digests: Sequence[Digest], wanted: Signals, kinds: Array) -> Array:
        """For each page, that of the likeliest exclusion. `wanted` are the signals of the topic's own query."""
        chances = np.zeros(len(digests))
        for query in self.queries.values():
            signals = query.signals(digests)
            logits = total(exclusion_signals(signals, wanted), weights.EXCLUSION, kinds & query.kind)
            chances = np.max([chances, sigmoid(logits + weights.STRICTNESS), _IF_NAMED * signals["title"]], axis=0)
        return chances


class ExcludedPages:
    """What tells the crawl's excluded pages from its wanted ones. A page on falcons need not say "bird of prey".

    `on_topic` is the chance of that for each row. Only the words' verdicts are learnt from, so this cannot drift.
    """

    def __init__(self, rows: Array, on_topic: Array) -> None:
        chances = sigmoid(2 * logit(rows["excluded"]))
        excluded, wanted = on_topic * chances**2, on_topic * (1 - chances) ** 2
        shares = (excluded * wanted.sum() - wanted * excluded.sum()) / ((excluded.sum() + 1) * (wanted.sum() + 1))
        self._terms = term_sum(rows, shares)
        self._vector, self._encoding = shares @ rows["vector"], shares @ rows["encoding"]

    def signals(self, rows: Array) -> Signals:
        """How much nearer each page is to the one kind than to the other. All are 0 until there are both."""
        return {
            "terms": (self._terms[rows["terms"]] * rows["weights"]).sum(axis=1),
            "vector": rows["vector"] @ self._vector,
            "encoding": rows["encoding"] @ self._encoding,
        }

    def chances(self, rows: Array) -> Array:
        shifts = total(self.signals(rows), weights.EXCLUDED_PAGES, kinds_of(rows["vector"], rows["encoding"]))
        return sigmoid(logit(rows["excluded"]) + shifts)


def exclusion_signals(excluded: Signals, wanted: Signals) -> Signals:
    """Every bird is near to "birds of prey", so what counts is how much nearer it is to that than to "birds"."""
    own = {name: excluded[name] for name in _OWN_SIGNALS}
    return own | {f"{name}, less wanted": excluded[name] - wanted[name] for name in ("vector", "encoding")}
