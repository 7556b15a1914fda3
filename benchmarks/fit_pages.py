"""Fit the page classifier's weights on `page_tasks.jsonl`, and measure it on the standard tasks, which play no part.

    python benchmarks/fit_pages.py SHARED CACHE [--write]

SHARED holds `testweb/` and `conformance/`. Without `--write` it measures the weights as they are. No weight may take a
sign that goes against its signal's sense.
"""

import argparse
from collections import defaultdict
from copy import copy
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from page_streams import Corpus
from scipy.optimize import minimize

from focuscrawl.encoder.choice import encoder_of
from focuscrawl.relevance.arrays import logit, sigmoid, unit
from focuscrawl.relevance.classifier import PageClassifier
from focuscrawl.relevance.sample import rows_of
from focuscrawl.relevance.signals import weights
from focuscrawl.relevance.signals.exclusions import ExcludedPages, exclusion_signals
from focuscrawl.relevance.signals.neighbours import CrawledPages, Examples
from focuscrawl.relevance.signals.query import Query
from focuscrawl.relevance.signals.tables import ENCODER, WORD_VECTORS, total

KINDS = ("terms alone", "word vectors", "encoder", "both")
REFITS = (0, 4, 10, 20, 35, 55, 80, 1000)  # pages
PENALTY = 6.0
FREE = ("bias", "trust", "own verdict", "length")
AGAINST = ("any subject", "of examples", "list of links", "like the others", "of the sure", "lopsided", "general")
NOT_WORDS = ("title", "folders", "phrase, early")
MOST_FOR_LISTS = -1.0  # the tasks have few pages that are only links, and a crawl meets many
NEEDS = {"vector": WORD_VECTORS, "nearest words": WORD_VECTORS, "encoding": ENCODER, "breadth": ENCODER}


def fit(samples, kind):
    """Logistic regression on samples of (signals, targets, weight, offsets). Returns a weight for each signal."""
    every = list(samples[0][0])
    names = [name for name in every if not NEEDS.get(name.partition(",")[0], 0) & ~kind]
    table = np.array([np.concatenate([sample[0][name] for sample in samples]) for name in names], float).T
    targets, shares, offsets = (
        np.concatenate([np.broadcast_to(sample[at], len(sample[1])) for sample in samples]) for at in (1, 2, 3)
    )
    centres = table.mean(axis=0) * [name != "bias" for name in names] * ("bias" in names)
    spreads = np.array([spread or 1 for spread in table.std(axis=0)])
    table = (table - centres) / spreads

    def loss(scaled):
        logits = table @ scaled + offsets
        value = shares @ (np.logaddexp(0, logits) - targets * logits) + PENALTY * scaled @ scaled
        return value, table.T @ (shares * (sigmoid(logits) - targets)) + 2 * PENALTY * scaled

    bounds = [bounds_of(name, spread) for name, spread in zip(names, spreads, strict=True)]
    fitted = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / spreads
    fitted -= (fitted @ centres) * (np.array(names) == "bias")
    return dict.fromkeys(every, 0.0) | dict(zip(names, (fitted.round(2) + 0.0).tolist(), strict=True))


def bounds_of(name, spread):
    if name in FREE:
        return None, None
    return (None, MOST_FOR_LISTS * spread * (name == "list of links")) if name.endswith(AGAINST) else (0, None)


def fit_table(table, samples_for):
    columns = [fit(list(samples_for(kind)), kind) for kind in range(len(KINDS))]
    table.clear()
    table.update({name: tuple(column[name] for column in columns) for name in columns[0]})


def as_kind(digest, kind):
    """Without word vectors there is no first guess at a word's rarity either, so pages seem more alike."""
    digest = copy(digest)
    digest.encoding = digest.encoding * bool(kind & ENCODER)
    if not kind & WORD_VECTORS:
        digest.vector, digest.weights = 0 * digest.vector, unit(np.log1p(digest.counts))
    return digest


class Run:
    """A stream as the classifier's steps see it."""

    def __init__(self, stream, reader):
        self.stream, self.truth, self.weight = stream, stream.relevant | stream.excluded, stream.weight
        self.query, self.count = Query(stream.topic.wording.text, reader), len(stream.digests)
        self.reader = reader
        self.signals = self.query.signals([*stream.digests, *stream.examples])
        self.has_words = stream.group != "a mere name"

    def rows(self, kind):
        return rows_of([as_kind(digest, kind) for digest in (*self.stream.digests, *self.stream.examples)])

    def words(self):
        return {name: values[: self.count] for name, values in self.signals.items() if name not in NOT_WORDS}

    def by_words(self, kind):
        by_text = total({name: self.signals[name] for name in weights.WORDS}, weights.WORDS, kind)
        return by_text + weights.FOLDERS * self.signals["folders"]

    def examples(self, kind):
        pages, examples = np.split(self.by_words(kind), [self.count])
        rows = self.rows(kind)
        return Examples(rows[self.count :], examples, self.query.breadth, self.reader).signals(
            rows[: self.count], pages
        )

    def crawled(self, kind, has_examples):
        given = total(self.examples(kind), weights.EXAMPLES, kind) if has_examples else self.by_words(kind)
        rows = self.rows(kind)
        for start, end in self.stretches():
            signals = CrawledPages(rows[:start], given[:start]).signals(rows[start:end], given[start:end])
            yield signals, self.truth[start:end], self.weight, given[start:end]

    @cached_property
    def excluding(self):
        query = Query(self.stream.topic.wording.excluded[0], self.reader).apart_from(self.query)
        excluded = query.signals(self.stream.digests)
        return exclusion_signals(excluded, {name: values[: self.count] for name, values in self.signals.items()})

    def exclusion(self):
        return _chosen(self.excluding, self.truth), self.stream.excluded[self.truth], 3.0, 0.0

    def excluded_pages(self, kind):
        rows, logits = self.rows(kind)[: self.count], total(self.excluding, weights.EXCLUSION, kind)
        rows["excluded"], on_topic = sigmoid(logits + weights.STRICTNESS), sigmoid(self.by_words(kind))
        for start, end in self.stretches():
            signals = ExcludedPages(rows[:start], on_topic[:start]).signals(rows[start:end])
            truth = self.truth[start:end]
            yield _chosen(signals, truth), self.stream.excluded[start:end][truth], 3.0, logits[start:end][truth]

    def stretches(self):
        """Of the stream, each judged by the pages before it."""
        return pairwise(np.unique(np.minimum(REFITS, self.count))[1:])


def _chosen(signals, chosen):
    return {name: values[chosen] for name, values in signals.items()}


def fit_all(streams, reader):
    runs = [Run(stream, reader) for stream in streams]
    plain = [run for run in runs if not run.stream.excluded.any()]
    fit_table(weights.WORDS, lambda _: ((run.words(), run.truth, run.weight, 0) for run in plain if run.has_words))
    with_examples = [run for run in plain if run.stream.examples]
    fit_table(weights.EXAMPLES, lambda kind: ((run.examples(kind), run.truth, run.weight, 0) for run in with_examples))
    fit_table(weights.CRAWLED, lambda kind: (s for run in plain if run.has_words for s in run.crawled(kind, False)))
    fit_table(
        weights.CRAWLED_BESIDE_EXAMPLES, lambda kind: (s for run in with_examples for s in run.crawled(kind, True))
    )
    excluding = [run for run in runs if len(run.stream.topic.wording.excluded) == 1]
    fit_table(weights.EXCLUSION, lambda _: (run.exclusion() for run in excluding))
    fit_table(weights.EXCLUDED_PAGES, lambda kind: (s for run in excluding for s in run.excluded_pages(kind)))


def write_weights():
    path = Path(weights.__file__)
    text = path.read_text().partition("\nWORDS")[0]
    for table in ("WORDS", "EXAMPLES", "CRAWLED", "CRAWLED_BESIDE_EXAMPLES", "EXCLUSION", "EXCLUDED_PAGES"):
        rows = "".join(f'    "{name}": {values},\n' for name, values in getattr(weights, table).items())
        text += f"\n{table}: Table = {{\n{rows}}}"
    path.write_text(f"{text}\n")


def judged(stream, reader, kind, with_examples):
    """The classifier after it has met the stream as a crawl would, and the rows of its pages."""

    def read(digests, first_key):
        digests = [as_kind(digest, kind) for digest in digests]
        return classifier.read(range(first_key, first_key + len(digests)), digests)[0]

    classifier = PageClassifier(stream.topic, reader)
    rows = read(stream.digests, 1000)
    for row in read(stream.examples, 1).reshape(-1, 1) if with_examples else ():
        classifier.teach(row, True)
    for start, end in pairwise(np.unique(np.minimum(REFITS, len(rows)))):
        classifier.refit()
        classifier.assess(rows[start:end])
        classifier.seen.add(rows[start:end])
    return classifier, rows


def scores(kept, relevant):
    right = (kept & relevant).sum()
    return 2 * right / max(kept.sum() + relevant.sum(), 1), right / max(kept.sum(), 1), right / max(relevant.sum(), 1)


def measure(streams, reader, kind):
    print(f"\n{KINDS[kind]:20}From words: F1, precision, recall. With examples")
    results = defaultdict(list)
    for stream in streams:
        verdicts = (logit(judged(stream, reader, kind, examples)[1]["relevance"]) >= 0 for examples in (False, True))
        results[stream.group].append([value for kept in verdicts for value in scores(kept, stream.relevant)])
    for group, figures in results.items():
        print(f"{group:20}", *(f"{value:.3f}" for value in np.mean(figures, axis=0)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("cache", type=Path, help="a folder for the parsed and encoded pages; empty it if they change")
    parser.add_argument("--write", action="store_true", help="fit the weights, and write them into the package")
    args = parser.parse_args()
    corpus = Corpus(args.shared, args.cache, encoder_of(None))
    if args.write:
        fit_all(corpus.fitting_streams(), corpus.reader)
        write_weights()
    held_out = list(corpus.held_out_streams())
    for kind in reversed(range(len(KINDS))):
        measure(held_out, corpus.reader, kind)


if __name__ == "__main__":
    main()
