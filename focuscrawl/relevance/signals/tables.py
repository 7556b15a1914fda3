"""Weighing signals. A page is compared with a topic by its terms, and by whichever vectors both of them have."""

from collections.abc import Mapping

import numpy as np

from focuscrawl.relevance.arrays import Array, Signals

# A signal's weight for each kind of comparison: terms alone; with word vectors; with the encoder; with both.
Table = Mapping[str, tuple[float, float, float, float]]
WORD_VECTORS, ENCODER = 1, 2


def kinds_of(vectors: Array, encodings: Array) -> Array:
    """For each row, or for a single one. Two of them are compared by the kind `a & b`."""
    return np.asarray(WORD_VECTORS * vectors.any(axis=-1) + ENCODER * encodings.any(axis=-1))


def weighed(signals: Signals, table: Table, kinds: Array) -> Array:
    """A row of log-odds for each signal."""
    return np.asarray(np.array([*signals.values()]) * np.array([table[name] for name in signals])[:, np.ravel(kinds)])


def total(signals: Signals, table: Table, kinds: Array) -> Array:
    return np.asarray(weighed(signals, table, kinds).sum(axis=0))
