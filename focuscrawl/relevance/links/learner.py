"""What is peculiar to one crawl's links: a logistic regression on top of the fixed weights.

It is solved in its dual form, over the latest few hundred fetched links, because the features are far more.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from focuscrawl.relevance.arrays import Array, sigmoid
from focuscrawl.relevance.evidence import kinds_of
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.links.names import Encoded

# How far each kind of learnt weight is expected to stray from 0, as a variance in log-odds.
_VARIANCE = {
    "bias": 1.0,
    "signals": 0.03,  # a crawl fetches only links that score well, so one weak in one signal is strong in another
    "vector": 2.0,
    "encoding": 4.0,
    "name": 0.7,
    "context": 0.1,
    "url": 0.3,
    "parents": 0.7,
    "kind": 0.15,
}
_NEWTON_STEPS = 3


class Features(NamedTuple):
    """Each array has a row for each link."""

    evidence: Array
    signals: Array
    vector: Array  # of its name, by word vectors
    encoded: Encoded  # and by the encoder


class Learner:
    def __init__(self) -> None:
        self._bias = 0.0
        self._by_column: dict[str, Array] = {}
        self._by_trait = np.zeros(BUCKETS, np.float32)

    def predict(self, links: Features) -> Array:
        """Log-odds to add."""
        if not (weights := self._by_column):
            return np.zeros(len(links.evidence))
        traits, scales = _traits(links.evidence)
        logits = self._bias + self._by_trait.take(traits) @ scales
        logits += links.signals @ weights["signals"] + links.vector @ weights["vector"]
        logits[links.encoded.rows] += links.encoded.vectors @ weights["encoding"]
        return np.asarray(logits)

    def fit(self, links: Features, offsets: Array, targets: Array) -> None:
        """`offsets` are the log-odds by the fixed weights. A link whose signals are NaN is taken to have usual ones."""
        traits, scales = _traits(links.evidence)
        rows, columns = traits.nonzero()
        used, places = np.unique(traits[rows, columns], return_inverse=True)
        sparse = csr_array((scales[columns], (rows, places)), (len(traits), len(used)))
        usual = np.nansum(links.signals, axis=0) / max(np.isfinite(links.signals[:, 0]).sum(), 1)
        dense = {"signals": np.nan_to_num(links.signals - usual).astype(np.float32), "vector": links.vector}
        encoded, encodings = links.encoded
        kernel = (sparse @ sparse.T).toarray() + _VARIANCE["bias"]
        kernel += sum(_VARIANCE[name] * (values @ values.T) for name, values in dense.items())
        kernel[np.ix_(encoded, encoded)] += _VARIANCE["encoding"] * (encodings @ encodings.T)

        shares = _solve(kernel, offsets, targets)
        self._by_trait[:] = 0
        self._by_trait[used] = sparse.T @ shares
        self._by_column = {name: _VARIANCE[name] * (shares @ values) for name, values in dense.items()}
        self._by_column["encoding"] = _VARIANCE["encoding"] * (shares[encoded] @ encodings)
        self._bias = float(_VARIANCE["bias"] * shares.sum() - self._by_column["signals"] @ usual)


def _traits(evidence: Array) -> tuple[Array, Array]:
    """Each link's hashed features, and the value that a feature in each column has."""
    groups = {
        "name": evidence["name_terms"],
        "context": evidence["context_terms"] * 31 % BUCKETS,  # apart from the same word in a name
        "url": evidence["url_terms"],
        "parents": evidence["parents"],
        "kind": kinds_of(evidence)[:, None],
    }
    variances = np.repeat([_VARIANCE[name] for name in groups], [columns.shape[1] for columns in groups.values()])
    return np.hstack(list(groups.values())).astype(np.int32), np.sqrt(variances).astype(np.float32)


def _solve(kernel: Array, offsets: Array, targets: Array) -> Array:
    """Kernel logistic regression by Newton's method. Returns each example's share in the weights."""
    shares = np.zeros(len(targets), np.float32)
    for _ in range(_NEWTON_STEPS):
        learnt = kernel @ shares
        chances = sigmoid(offsets + learnt)
        curvature = np.maximum(chances * (1 - chances), 0.1)  # the floor keeps a step from overshooting
        system = kernel + np.diag(1 / curvature)
        shares = np.linalg.solve(system, learnt + (targets - chances) / curvature).astype(np.float32)
    return shares
