"""What the topic's pages, their titles and the links to them have looked like so far: the yardstick for a link."""

import numpy as np

from focuscrawl.relevance.arrays import Array, logit, sigmoid, unit
from focuscrawl.relevance.classifier import PageClassifier
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.links.names import Encoded, NameVectors
from focuscrawl.relevance.links.signposts import Signposts
from focuscrawl.relevance.reader import ENCODING_WIDTH

_BEST = 64  # titles or names that a link is compared with one by one
_SHARPNESS = 2.5
_BACKGROUND = 30.0  # the queued links count as at least this many irrelevant ones
_WHITENING = 100.0


class Profile:
    """`fetched` holds the encoded names of fetched links, and `outcomes` the relevance of their pages."""

    def __init__(
        self, classifier: PageClassifier, names: NameVectors, signposts: Signposts, fetched: Encoded, outcomes: Array
    ) -> None:
        self.signposts = signposts
        rows = classifier.known()
        relevance, titles = self.worth(rows["relevance"]), rows["title_vector"]
        shares = 1 + (rows["label"] == 1).astype(np.float32)
        good, bad = relevance**2 * shares, (1 - relevance) ** 2

        excluded = classifier.exclusions.queries.values()
        self.topic_terms = classifier.query.shares
        self.excluded_terms = np.max([np.zeros(BUCKETS, np.float32), *(query.shares for query in excluded)], axis=0)
        # By term: how many relevant pages use it, and whether titles with it are mostly relevant (1) or not (-1).
        self.term_use = _by_term(rows["terms"], good / (good.sum() + 2))
        self.title_lean = _by_term(rows["title_terms"], good - bad) / (_by_term(rows["title_terms"], good + bad) + 2)

        self.aim = classifier.aim.astype(np.float32)
        self.aim_by_token = classifier.aim_by_token
        # Word vectors misjudge many pages on a broad topic, so a doubtful page counts a little for it, not against it.
        unrelated = (1 - rows["relevance"]) ** 6
        self.other_pages = unrelated @ rows["vector"] / (unrelated.sum() + 2)
        self.relevant_titles = unit(self.aim + (rows["relevance"] * shares) @ titles)
        best = np.argsort(-relevance)[:_BEST]
        self.best_titles = np.vstack([self.aim, titles[best[relevance[best] > 0.5]]])

        self.topics, pages, worth = classifier.query.encodings, rows["encoding"], self.worth(outcomes[fetched.rows])
        self.exclusions = np.array([query.encoding for query in excluded], np.float32).reshape(-1, ENCODING_WIDTH)
        self.relevant_encodings = (2 * self.topics[0] + good @ pages) / (good.sum() + 2)
        self.other_encodings = bad @ pages / (bad.sum() + 2)
        self.best_names = np.vstack([self.topics, fetched.vectors[worth > 0.5][-_BEST:]])
        self._usual_name = self.discriminant = self.whitened = names.mean
        if names.count:
            points = np.vstack([self.topics[0], pages, fetched.vectors])
            targets = np.concatenate([[1], relevance, worth], dtype=np.float32)
            shares = np.concatenate([[2], shares, np.ones(len(worth))], dtype=np.float32) * points.any(axis=1)
            self._fit_directions(points - self._usual_name, targets, shares, names.covariance)

    def _fit_directions(self, points: Array, targets: Array, shares: Array, covariance: Array) -> None:
        """Two directions towards the topic. Both discount the ways in which this crawl's links differ anyway."""
        identity = np.eye(ENCODING_WIDTH, dtype=np.float32)
        scatter = (points.T * shares) @ points + (_BACKGROUND + shares.sum()) * covariance
        self.discriminant = np.linalg.solve(scatter + identity, (shares * targets) @ points)  # ridge regression
        towards = unit(self.relevant_encodings - self._usual_name)
        self.whitened = np.linalg.solve(_WHITENING * covariance + identity, towards)

    def worth(self, relevance: Array) -> Array:
        """How much pages count as successes: nearly 0 or 1, or many faintly relevant ones would outweigh a few sure."""
        return sigmoid(_SHARPNESS * logit(relevance))

    def centred(self, names: Encoded) -> Encoded:
        """Without what the names of this crawl's links have in common."""
        return Encoded(names.rows, names.vectors - self._usual_name)


def _by_term(terms: Array, by_page: Array) -> Array:
    sums = np.zeros(BUCKETS, np.float32)
    np.add.at(sums, terms.ravel(), np.repeat(by_page.astype(np.float32), terms.shape[1]))
    sums[0] = 0
    return sums
