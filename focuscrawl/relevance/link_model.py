"""The learned strategy: a link's chance of being worth a fetch.

Fixed weights on general signals give a score from the first page on. On top of them, a logistic regression learns
what is peculiar to this crawl from the latest fetched links. It is solved in its dual form, over a few hundred
examples, because the features are far more.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from focuscrawl.records import Entry
from focuscrawl.relevance import weights
from focuscrawl.relevance.arrays import Array, State, sigmoid
from focuscrawl.relevance.classifier import PageClassifier
from focuscrawl.relevance.evidence import EVIDENCE, Candidates, page_buckets, unpack
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.link_signals import link_signals
from focuscrawl.relevance.profile import Profile
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.strategies import Scorer, scatter
from focuscrawl.relevance.vectors import DIMENSIONS, word_vectors

PARTS = ("anchor", "context", "parents", "siblings", "hubs", "learnt", "exploration")

_EXAMPLES = 320
# How far each kind of learnt weight is expected to stray from 0, as a variance in log-odds.
_VARIANCE = {"bias": 1.0, "signals": 0.3, "vector": 2.0, "name": 0.7, "context": 0.1, "url": 0.3, "parents": 0.2}
_MISS_WEIGHT = 0.3  # a dead link says little about links like it
_HUB_WORTH = 0.7  # the most that an off-topic page earns by its links
_HUB_SCALE = 1.0
_CURIOSITY = 0.3  # log-odds for a directory that was never tried
_JITTER = 0.05
_NEWTON_STEPS = 3

_SIGNALS = [name for name in weights.LINKS if name != "bias"]
_EXAMPLE = np.dtype([("key", "<i8"), ("weight", "<f4"), ("evidence", EVIDENCE), ("signals", "<f4", len(_SIGNALS))])


class LinkModel(Scorer):
    adaptive = True

    def __init__(
        self, classifier: PageClassifier, board: Scoreboard, part_weights: Mapping[str, float], *, learns: bool = True
    ) -> None:
        self._classifier = classifier
        self._board = board
        self._part_weights = part_weights
        self._learns = learns
        self._profile = Profile(classifier)
        self._examples = np.zeros(0, _EXAMPLE)
        self._fetched: list[Array] = []  # examples since the last refit
        self._prior = np.array([weights.LINKS[name] for name in _SIGNALS], np.float32)
        self._prior_by_part = np.array([[name.startswith(part) for name in _SIGNALS] for part in PARTS]) * self._prior
        self._bias = 0.0
        self._by_signal = np.zeros(len(_SIGNALS), np.float32)
        self._by_dimension = np.zeros(DIMENSIONS, np.float32)
        self._by_trait = np.zeros(BUCKETS, np.float32)

    def score(self, links: Candidates) -> Array:
        return sigmoid(weights.LINKS["bias"] + self._parts(links).sum(axis=0))

    def explain(self, entry: Entry) -> dict[str, float]:
        """In log-odds: the score is the logistic function of their sum."""
        parts = self._parts(Candidates.of([entry]))[:, 0].tolist()
        return {"base": weights.LINKS["bias"], **dict(zip(PARTS, parts, strict=True))}

    def _parts(self, links: Candidates) -> Array:
        evidence = links.evidence
        signals, names = self.signals(evidence)
        parts: Array = self._prior_by_part @ signals
        traits, scales = _traits(evidence)
        learnt = self._by_signal @ signals + names @ self._by_dimension + self._by_trait.take(traits) @ scales
        parts[PARTS.index("learnt")] = self._bias + learnt
        tried = self._board.tried.take(evidence["url_terms"][:, 0])
        parts[PARTS.index("exploration")] = _CURIOSITY / np.sqrt(1 + tried) + _JITTER * scatter(links)
        parts *= np.array([self._part_weights[part] for part in PARTS])[:, None]
        return parts

    def signals(self, evidence: Array) -> tuple[Array, Array]:
        """A row for each signal, in the order of their weights; and the vector of each link's name."""
        names = word_vectors().embed(evidence["name_tokens"])
        signals = link_signals(evidence, names, self._profile, self._board)
        return np.array([signals[name] for name in _SIGNALS], np.float32), names

    def learn(self, entry: Entry, relevance: float) -> None:
        self._note(entry, relevance, 1.0)

    def missed(self, entry: Entry) -> None:
        self._note(entry, 0.0, _MISS_WEIGHT)

    def _note(self, entry: Entry, relevance: float, weight: float) -> None:
        if entry.evidence:
            # The signals are taken before the page counts in them, as they are for the links still to be scored.
            evidence = unpack([entry.evidence])
            example = np.zeros(1, _EXAMPLE)
            example["key"], example["weight"], example["evidence"] = entry.key, weight, evidence
            example["signals"] = self.signals(evidence)[0].T
            self._fetched.append(example)
            if weight == 1:
                self._board.add_outcome(evidence, relevance)

    def refit(self) -> None:
        self._profile = Profile(self._classifier)
        self._examples = examples = self._latest_examples()
        self._fetched.clear()
        if not self._learns or not len(examples):
            return
        pages = page_buckets(examples["key"])
        worth = self._board.relevance.take(pages)
        worth = worth + (1 - worth) * _HUB_WORTH * -np.expm1(-self._board.promise.take(pages) / _HUB_SCALE)

        signals, names = examples["signals"], word_vectors().embed(examples["evidence"]["name_tokens"])
        usual = signals.mean(axis=0)
        traits, scales = _traits(examples["evidence"])
        rows, columns = traits.nonzero()
        used, places = np.unique(traits[rows, columns], return_inverse=True)
        sparse = csr_array((scales[columns], (rows, places)), (len(traits), len(used)))
        kernel = (sparse @ sparse.T).toarray() + _VARIANCE["vector"] * (names @ names.T) + _VARIANCE["bias"]
        kernel += _VARIANCE["signals"] * ((signals - usual) @ (signals - usual).T)

        shares = _solve(kernel, signals @ self._prior + weights.LINKS["bias"], worth, examples["weight"])
        self._by_trait[:] = 0
        self._by_trait[used] = sparse.T @ shares
        self._by_dimension = _VARIANCE["vector"] * (shares @ names)
        self._by_signal = _VARIANCE["signals"] * (shares @ (signals - usual))
        self._bias = float(_VARIANCE["bias"] * shares.sum() - self._by_signal @ usual)

    def _latest_examples(self) -> Array:
        packed = b"".join(examples.tobytes() for examples in (self._examples, *self._fetched))
        return np.frombuffer(packed, _EXAMPLE)[-_EXAMPLES:]

    def state(self) -> State:
        return {"examples": self._latest_examples()}

    def restore(self, state: State) -> None:
        self._examples = state["examples"]
        self.refit()


def _traits(evidence: Array) -> tuple[Array, Array]:
    """Each link's hashed features, and the value that a feature in each column has."""
    kinds = {
        "name": evidence["name_terms"],
        "context": evidence["context_terms"] * 31 % BUCKETS,  # apart from the same word in a name
        "url": evidence["url_terms"],
        "parents": evidence["parents"],
    }
    variances = np.repeat([_VARIANCE[kind] for kind in kinds], [columns.shape[1] for columns in kinds.values()])
    return np.hstack(list(kinds.values())).astype(np.int32), np.sqrt(variances).astype(np.float32)


def _solve(kernel: Array, offsets: Array, targets: Array, example_weights: Array) -> Array:
    """Kernel logistic regression by Newton's method. Returns each example's share in the weights."""
    shares = np.zeros(len(targets), np.float32)
    for _ in range(_NEWTON_STEPS):
        learnt = kernel @ shares
        chances = sigmoid(offsets + learnt)
        curvature = np.maximum(chances * (1 - chances), 0.1)  # the floor keeps a step from overshooting
        system = kernel + np.diag(1 / (curvature * example_weights))
        shares = np.linalg.solve(system, learnt + (targets - chances) / curvature).astype(np.float32)
    return shares
