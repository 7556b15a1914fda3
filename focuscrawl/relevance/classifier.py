"""The page classifier.

It works in two steps. The anchored step compares a page only with what the user gave: words, examples and labels. The
widened step also compares it with the crawled pages that the anchored step is sure of. The widened step's verdicts
never come back as its input, so a mistake cannot feed on itself: that is the guard against drift.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from focuscrawl.config.topic import Topic
from focuscrawl.records import Page
from focuscrawl.relevance import weights
from focuscrawl.relevance.arrays import Array, Signals, State, logit, sharpen, sigmoid, unit, weigh
from focuscrawl.relevance.margin import Margin, fit_margin
from focuscrawl.relevance.query import Query
from focuscrawl.relevance.reader import Digest, Reader
from focuscrawl.relevance.sample import Sample, rows_of, term_dot, term_sum

_TAUGHT_PAGES = 600
_SEEN_PAGES = 400
_HALF_KEYWORDS = 8  # the longer the list, the more it says that a page has none of them
_LOWEST_BAR = -1.0
_BETTER = 0.8  # the quantile that stands for the better pages of a crawl
_ENOUGH_EXAMPLES = 4  # with fewer, the topic's words keep part of the say
_STAND_INS = 4
_OWN_KEYS = 2**20  # the topic's own texts have keys below this, where no URL's hash will fall


class Centroid(NamedTuple):
    terms: Array
    vector: Array

    @classmethod
    def of(cls, rows: Array, shares: Array, slack: float) -> "Centroid":
        """At unit length, or with `slack` shorter when it stands on few pages."""
        terms, vector = term_sum(rows, shares), shares.astype(np.float32) @ rows["vector"]
        return cls(terms / np.sqrt(terms @ terms + slack), vector / np.sqrt(vector @ vector + slack))


class Examples:
    """The mean of the relevant pages that the user gave, and how alike they are."""

    def __init__(self, rows: Array, query: Query) -> None:
        count = len(rows)
        self.say = min(count / _ENOUGH_EXAMPLES, 1.0)
        self._query = query
        self.mean = Centroid(term_sum(rows, np.ones(count)) / max(count, 1), rows["vector"].sum(axis=0) / max(count, 1))
        # The mean cosine of two examples, drawn towards the usual one when there are few pairs.
        pairs = count * (count - 1)
        self._term_likeness, self._vector_likeness = (
            max((count**2 * float(mean @ mean) - count + 2 * usual) / (pairs + 2), 0)
            for mean, usual in zip(self.mean, (0.08, 0.4), strict=True)
        )
        self._usual = {name: float(values.sum()) / max(count, 1) for name, values in word_signals(rows, query).items()}

    def signals(self, rows: Array) -> Signals:
        """The topic's words count only as far as they tell a page from the examples, so a mere name does no harm."""
        by_terms = np.maximum(term_dot(rows, self.mean.terms), 0)
        return {name: values - self._usual[name] for name, values in word_signals(rows, self._query).items()} | {
            "example terms": np.sqrt(by_terms),
            "example terms, relative": np.minimum(by_terms / (self._term_likeness + 0.03), 1.5),
            "example meaning, relative": rows["vector"] @ self.mean.vector / (self._vector_likeness + 0.1),
        }


def bar_of(logits: Array, highest: float = 0.0) -> float:
    """The log-odds above which a page is learnt from. The word for a broad topic is far from all of its pages, so
    the bar drops somewhat while a crawl finds little.
    """
    return float(np.quantile(logits, _BETTER).clip(_LOWEST_BAR, highest)) if len(logits) else 0.0


def word_signals(rows: Array, query: Query) -> Signals:
    return {
        "meaning": rows["vector"] @ query.vector,
        "nearest words": rows["nearest"],
        "topic words": rows["match"],
        "list of links": rows["link_share"] ** 2,
    }


class PageClassifier:
    def __init__(self, topic: Topic, reader: Reader, *, guarded: bool = True, rejudges: bool = True) -> None:
        keywords = [*dict.fromkeys([*topic.keywords, *(word for sub in topic.subtopics for word in sub.keywords)])]
        self.query = Query([topic.words, *keywords], topic.description, reader)
        self._keyword_say = len(keywords) / (len(keywords) + _HALF_KEYWORDS)
        self.taught = Sample(_TAUGHT_PAGES)
        self.seen = Sample(_SEEN_PAGES)
        self._guarded = guarded
        self._rejudges = rejudges  # not when a plug-in judged the pages
        own_words = Page("", topic.words, " ".join([topic.description, *keywords]))
        self._own_words = self.row(0, reader.digest(own_words))
        self._own_words["label"] = 1
        self.margin: Margin | None = None
        self._stand_in_keys: set[int] = set()
        self._vectors = reader.vectors
        self.has_news = True  # whether it was taught something since the last refit
        for key, page in enumerate((*topic.examples, *topic.counterexamples), 1):
            self.teach(self.row(key, reader.digest(page)), key <= len(topic.examples))
        self.refit()

    def row(self, key: int, digest: Digest) -> Array:
        return self.rows([key], [digest])

    def rows(self, keys: Sequence[int], digests: Sequence[Digest]) -> Array:
        rows = rows_of(digests)
        rows["key"] = keys
        rows["match"] = [self.query.match(digest) for digest in digests]
        rows["nearest"] = [self.query.nearest(digest) for digest in digests]
        return rows

    def teach(self, row: Array, relevant: bool) -> None:
        """Take a person's verdict. Like all that is learnt, it counts from the next `refit`."""
        row["label"] = row["relevance"] = relevant
        self.seen.remove(int(row["key"][0]))
        self.taught.add(row)
        self.has_news = True

    def observe(self, row: Array) -> None:
        if int(row["key"][0]) not in self.taught:
            self.seen.add(row)

    def withdraw(self, key: int) -> None:
        self.taught.remove(key)
        self.has_news = True

    def relevance(self, rows: Array) -> Array:
        anchored = self.anchored(rows)
        widening = self.widened_signals(rows, anchored)
        by_meaning, by_terms = (weigh(widening, table) for table in weights.WIDENED)
        return sigmoid(
            weights.LENIENCY + anchored + np.where(self.by_meaning(rows), by_meaning + self._shift, by_terms)
        )

    def by_meaning(self, rows: Array) -> Array:
        """For each page, whether word vectors can compare it with the topic: both must be in English."""
        return np.asarray(rows["vector"].any(axis=1) & self.aim.any())

    def anchored(self, rows: Array) -> Array:
        """The log-odds of relevance by what the user gave."""
        logits = self._by_likeness(rows)
        return self.margin.correct(logits, rows) if self.margin else logits

    def _by_likeness(self, rows: Array) -> Array:
        english, say = self.by_meaning(rows), self.examples.say
        logits = self._keyword_say * np.interp(rows["match"], *weights.FROM_KEYWORDS)
        if say < 1:
            signals = word_signals(rows, self.query)
            logits += (1 - say) * np.where(english, *(weigh(signals, table) for table in weights.FROM_WORDS))
        if say > 0:
            signals = self.examples.signals(rows)
            logits += say * np.where(english, *(weigh(signals, table) for table in weights.FROM_EXAMPLES))
        return np.asarray(logits)

    def widened_signals(self, rows: Array, anchored: Array) -> Signals:
        """All are 0 until the crawl has pages to be sure of."""
        signals = {
            "trust": np.ones(len(rows)),
            "anchored": anchored,
            "relevant terms": np.sqrt(np.maximum(term_dot(rows, self._relevant.terms), 0)),
            "other terms": np.sqrt(np.maximum(term_dot(rows, self._other.terms), 0)),
            "relevant meaning": rows["vector"] @ self._relevant.vector,
            "other meaning": rows["vector"] @ self._other.vector,
        }
        return {name: self._trust * values for name, values in signals.items()}

    def refit(self) -> None:
        taught, seen = self.taught.rows, self.seen.rows
        news, self.has_news = self.has_news, False
        if news:
            self.examples = Examples(taught[taught["label"] == 1], self.query)
            self.aim = unit(self.query.vector + self.examples.say * unit(self.examples.mean.vector))
            self.aim_by_token = self._vectors.table @ self.aim.astype(np.float32)
        self._refit_margin(taught, seen, news)
        self.given_terms = unit(unit(self.examples.mean.terms) + unit(self.query.shares))  # grows with each language
        logits = self.anchored(seen) if self._guarded else logit(seen["relevance"])
        sure = sharpen(logits, bar_of(logits))
        rows, chances = np.concatenate([taught, seen]), np.concatenate([taught["label"], sure])
        self._relevant = Centroid.of(rows, chances**2, 0.3)
        self._other = Centroid.of(rows, (1 - chances) ** 2, 1.0)
        found = float((sure**2).sum())
        self._trust = found / (found + 3)
        better = np.quantile(np.append(logits, [0, 0, 0]), _BETTER)
        self._shift = (1 - self.examples.say) * self._trust * np.interp(better, *weights.FROM_BREADTH)
        if news and self._rejudges:
            seen["relevance"] = self.relevance(seen)

    def _refit_margin(self, taught: Array, seen: Array, news: bool) -> None:
        lack = 1 - self.examples.say
        stand_ins = seen[:0]
        if lack and len(refused := taught[taught["label"] == 0]):
            accepted = seen[self._by_likeness(seen) > 0]
            likeness = term_dot(accepted, term_sum(refused, np.ones(len(refused))))
            # Those least like the refused pages, and never most of them: the label may be meant for a whole group.
            stand_ins = accepted[np.argsort(likeness)[: min(round(lack * _STAND_INS), (len(accepted) + 1) // 2)]]
        keys = set(stand_ins["key"].tolist())
        if news or keys != self._stand_in_keys:
            self._stand_in_keys = keys
            self.margin = fit_margin(np.concatenate([self._own_words, taught]), stand_ins, lack)

    def state(self) -> State:
        taught = self.taught.in_order()
        return {"taught": taught[(taught["key"] < 0) | (taught["key"] >= _OWN_KEYS)], "seen": self.seen.in_order()}

    def restore(self, state: State) -> None:
        self.taught.add(state["taught"])
        self.seen.add(state["seen"])
        self.has_news = True
        self.refit()
