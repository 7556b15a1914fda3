"""Everything that is said about a page: its relevance, its subtopic and its key phrases."""

import numpy as np

from focuscrawl.config.topic import Topic
from focuscrawl.parsing.words import split_words
from focuscrawl.records import Page
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.classifier import PageClassifier
from focuscrawl.relevance.phrases import key_phrases
from focuscrawl.relevance.reader import Digest, Reader
from focuscrawl.relevance.strategies import Classifier
from focuscrawl.relevance.subtopics import Subtopics

_DOUBT = 0.001  # exactly 0 and 1 are left to people's verdicts


class Judge:
    def __init__(self, topic: Topic, plug_in: Classifier | None = None, without: frozenset[str] = frozenset()) -> None:
        weights = None if "weights" in without else topic.weights
        self.reader = Reader(weights, split_words(topic.words), vectors="vectors" not in without)
        self.classifier = PageClassifier(topic, self.reader, guarded="drift-guard" not in without, rejudges=not plug_in)
        self._plug_in = plug_in
        self._subtopics = Subtopics(topic.subtopics, self.reader)
        self._latest: tuple[Page, Digest] | None = None

    def digest(self, page: Page) -> Digest:
        """A page is usually judged and then described, and is read only once for both."""
        if not self._latest or self._latest[0] is not page:
            self._latest = page, self.reader.digest(page)
        return self._latest[1]

    def assess(self, key: int, page: Page) -> Array:
        """The page as a row of a sample, with its relevance. Nothing is learnt."""
        row = self.classifier.row(key, self.digest(page))
        if self._plug_in:
            row["relevance"] = np.nan_to_num(np.clip(self._plug_in.relevance(page), 0, 1))
        else:
            row["relevance"] = self.classifier.relevance(row).clip(_DOUBT, 1 - _DOUBT)
        return row

    def describe(self, page: Page) -> tuple[str, list[str]]:
        digest = self.digest(page)
        return self._subtopics.nearest(digest), key_phrases(digest)
