"""The page classifier. It adds up log-odds in three steps.

1. What the user gave: the topic's words, examples and counterexamples.
2. The crawled pages that step 1 is sure of. This step's verdicts never come back as its input, so a mistake cannot feed
   on itself. Exclusions then come off, which gives a page's `base` relevance.
3. Labels, which move only the pages like them. Nothing above depends on them, so clearing one undoes it exactly.
"""

from collections.abc import Sequence

import numpy as np

from focuscrawl.config.topic import Topic
from focuscrawl.relevance.arrays import Array, Signals, State, logit, sigmoid, unit
from focuscrawl.relevance.reader import Digest, Reader
from focuscrawl.relevance.sample import ROW, Sample, rows_of, term_sum
from focuscrawl.relevance.signals import margin, weights
from focuscrawl.relevance.signals.correction import Correction
from focuscrawl.relevance.signals.exclusions import ExcludedPages, Exclusions
from focuscrawl.relevance.signals.neighbours import CrawledPages, Examples
from focuscrawl.relevance.signals.query import Query
from focuscrawl.relevance.signals.tables import kinds_of, total

DOUBT = 0.001  # exactly 0 and 1 are left to people's verdicts
OWN_KEYS = 2**20  # the topic's own texts have keys below this, where no URL's hash will fall
_TAUGHT_PAGES = 600
_SEEN_PAGES = 400
_ENOUGH_EXAMPLES = 3  # with fewer, the topic's words keep part of the say


class PageClassifier:
    def __init__(self, topic: Topic, reader: Reader) -> None:
        keywords = [*dict.fromkeys([*topic.keywords, *(word for sub in topic.subtopics for word in sub.keywords)])]
        wording = topic.wording
        self.query = Query(wording.text, reader, keywords, topic.description)
        self.exclusions = Exclusions(wording.excluded, self.query, reader)
        self.taught = Sample(_TAUGHT_PAGES)  # examples and counterexamples
        self.labelled = Sample(_TAUGHT_PAGES)
        self.seen = Sample(_SEEN_PAGES)
        self.has_news = True  # whether it was taught something since the last refit
        self._reader = reader
        for key, page in enumerate((*topic.examples, *topic.counterexamples), 1):
            self.teach(self.read([key], [reader.digest(page)])[0], key <= len(topic.examples))
        self.refit()

    def read(self, keys: Sequence[int], digests: Sequence[Digest]) -> tuple[Array, Signals]:
        """Pages as rows of a sample, and the parts of their log-odds by the topic's words."""
        rows, signals = rows_of(digests), self.query.signals(digests)
        kinds = kinds_of(rows["vector"], rows["encoding"])
        parts = self.query.parts(signals, kinds)
        parts["topic words"] += self.query.by_keywords(signals)
        rows["key"], rows["named"], rows["by_words"] = keys, signals["title"], sigmoid(np.asarray(sum(parts.values())))
        parts["base"] += self._leniency(kinds)
        rows["excluded"] = self.exclusions.chances(digests, signals, kinds)
        return rows, parts

    def assess(self, rows: Array) -> Signals:
        """Set the rows' `base` and `relevance`. Returns what each step after the words adds to the base's log-odds."""
        by_words, by_examples, given = self.given(rows)
        kinds = kinds_of(rows["vector"], rows["encoding"])
        signals = self.crawled.signals(rows, given)
        widened = given + total(signals, weights.CRAWLED, kinds)
        if self.examples.count:
            beside = given + total(signals, weights.CRAWLED_BESIDE_EXAMPLES, kinds)
            widened += self.example_say * (beside - widened)
        leniency = self._leniency(kinds)
        of_few = self.example_say * weights.FEW_EXAMPLES / max(self.examples.count, 1) * leniency
        on_topic = widened + leniency + of_few
        logits = _excluding(on_topic, self._excluded.chances(rows)) if self._excluded else on_topic
        rows["base"] = sigmoid(logits).clip(DOUBT, 1 - DOUBT)
        rows["relevance"] = self.with_labels(rows)
        return {
            "examples": by_examples - by_words + of_few,
            "counterexamples": given - by_examples,
            "crawled pages": widened - given,
            "exclusions": logits - on_topic,
        }

    def _leniency(self, kinds: Array) -> Array:
        return np.asarray(weights.LENIENCY)[kinds & self.query.kind]

    def given(self, rows: Array) -> tuple[Array, Array, Array]:
        """The log-odds by the topic's words; with its examples; and with its counterexamples too."""
        by_words = logit(rows["by_words"])
        by_examples = self._by_examples(rows) if self.examples.count else by_words
        if self._margin:
            return by_words, by_examples, self._margin.corrected(by_examples, rows)
        return by_words, by_examples, by_examples + self.counterexamples.shifts(rows)

    def _by_examples(self, rows: Array) -> Array:
        logits = logit(rows["by_words"])
        if not self.examples.count:
            return logits
        kinds = kinds_of(rows["vector"], rows["encoding"]) & self.examples.kind
        by_examples = total(self.examples.signals(rows, logits), weights.EXAMPLES, kinds)
        return np.asarray(logits + self.example_say * (by_examples - logits))

    @property
    def example_say(self) -> float:
        """From 0 to 1."""
        return min(self.examples.count / _ENOUGH_EXAMPLES, 1.0)

    def with_labels(self, rows: Array) -> Array:
        """The relevance of rows that have their `base`, which is exactly that where no label reaches."""
        if not (shifts := self.labels.shifts(rows)).any():
            return rows["base"]
        return np.where(shifts == 0, rows["base"], sigmoid(logit(rows["base"]) + shifts).clip(DOUBT, 1 - DOUBT))

    def teach(self, row: Array, relevant: bool) -> None:
        """Take an example or a counterexample. Like all that is learnt, it counts from the next `refit`."""
        self.seen.remove(int(row["key"][0]))
        self.taught.add(_with_verdict(row, relevant))
        self.has_news = True

    def label(self, row: Array, relevant: bool | None) -> None:
        """Take a person's verdict on an assessed row, or with None withdraw it."""
        self.labelled.remove(int(row["key"][0]))
        if relevant is not None:
            self.labelled.add(_with_verdict(row, relevant))
        self.has_news = True

    def observe(self, row: Array) -> None:
        if int(row["key"][0]) not in self.taught:
            self.seen.add(row)

    def known(self) -> Array:
        """Each page of the samples once, with a person's verdict where there is one."""
        labelled, others = self.labelled.rows, np.concatenate([self.taught.rows, self.seen.rows])
        return np.concatenate([labelled, others[~np.isin(others["key"], labelled["key"])]])

    def refit(self) -> None:
        seen = self.seen.in_order()
        if self.has_news:
            self._refit_taught()
            self.has_news = False
            self.seen.rows["relevance"] = self.with_labels(self.seen.rows)
        given = self.given(seen)[2]
        self.crawled = CrawledPages(seen, _excluding(given, seen["excluded"]))
        self._excluded = ExcludedPages(seen, sigmoid(given)) if self.exclusions.queries else None
        self.given_terms = unit(self._example_terms + unit(self.query.shares))  # grows with each language

    def _refit_taught(self) -> None:
        taught, labelled = _by_key(self.taught.rows), _by_key(self.labelled.rows)
        examples = taught[taught["label"] == 1]
        self.examples = Examples(examples, logit(examples["by_words"]), self.query.breadth, self._reader)
        self._example_terms = unit(term_sum(examples, np.ones(len(examples))))
        self.aim = unit(self.query.vector + self.example_say * unit(examples["vector"].sum(axis=0)))
        self.aim_by_token = self._reader.vectors.table @ self.aim.astype(np.float32)
        has_enough = min(len(examples), len(taught) - len(examples)) >= margin.FEWEST
        self._margin = margin.Margin(taught) if has_enough else None
        opposed = taught[:0] if has_enough or len(examples) == len(taught) else taught
        self.counterexamples = Correction(opposed, self._by_examples(opposed))
        self.labels = Correction(labelled, logit(labelled["base"]))

    def forget(self) -> None:
        """Drop the crawl's pages, which were read for another topic. The topic's own texts stay."""
        for sample in (self.taught, self.labelled, self.seen):
            for key in _from_crawl(sample.rows)["key"].tolist():
                sample.remove(key)
        self.has_news = True
        self.refit()

    def state(self) -> State:
        return {name: _from_crawl(sample.in_order()) for name, sample in self._samples().items()}

    def restore(self, state: State) -> None:
        for name, sample in self._samples().items():
            if name in state and state[name].dtype == ROW:  # else they are read again from the stored pages
                sample.add(state[name])
        self.has_news = True
        self.refit()

    def _samples(self) -> dict[str, Sample]:
        return {"taught": self.taught, "labelled": self.labelled, "seen": self.seen}


def _excluding(logits: Array, chances: Array) -> Array:
    """A page must be on the topic, and not excluded."""
    return np.where(chances > 0, logit(sigmoid(logits) * (1 - chances)), logits)


def _with_verdict(row: Array, relevant: bool) -> Array:
    row = row.copy()
    row["label"] = row["relevance"] = relevant
    return row


def _by_key(rows: Array) -> Array:
    """So that a fit does not depend on the order in which they came."""
    return np.asarray(rows[rows["key"].argsort()])


def _from_crawl(rows: Array) -> Array:
    return np.asarray(rows[(rows["key"] < 0) | (rows["key"] >= OWN_KEYS)])
