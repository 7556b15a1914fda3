"""A person's verdicts on pages, as a correction that reaches only the pages like them.

It is a kernel logistic regression on top of the classifier's log-odds. A verdict weighs as much as the classifier was
wrong about it. A yes can only raise other pages, and a no can only lower them.
"""

import zlib

import numpy as np

from focuscrawl.relevance.arrays import Array, sigmoid
from focuscrawl.relevance.signals.neighbours import Neighbours

_REACH = 0.3, 0.9  # of closeness: where a verdict's effect starts, and where it is whole
_STRENGTH = 4.0  # in log-odds, of one verdict on a page just like its own
_MARGIN = 1.25  # log-odds: how far on its side a verdict wants its page to be
_FAINT = 1.0  # log-odds. Smaller shifts are damped, so that it takes verdicts that agree to move a group of pages
_STEPS = 100


class Correction:
    def __init__(self, rows: Array, logits: Array) -> None:
        """`rows` have their labels, and `logits` are the classifier's verdicts on them."""
        self._neighbours = Neighbours(rows)
        self.keys = self._neighbours.keys
        self._says_nothing_of_name = (rows["label"] == 0) & (rows["named"] == 0)
        kernel = self._kernel(rows)
        self.checksum = zlib.crc32(b"".join(rows[name].tobytes() for name in ("key", "label", "base")))
        logits = logits - _MARGIN * (2 * rows["label"] - 1)
        step = 1 / (1 + kernel.sum(axis=1) / 4)
        self._errors = np.zeros(len(rows))
        for _ in range(_STEPS if len(rows) else 0):
            self._errors += step * (rows["label"] - sigmoid(logits + kernel @ self._errors) - self._errors)

    def effects(self, rows: Array) -> Array:
        """In log-odds, for each of these rows and each verdict."""
        return np.asarray(self._kernel(rows) * self._errors) if len(self.keys) else np.zeros((len(rows), 0))

    def shifts(self, rows: Array) -> Array:
        """Of all verdicts together. A page whose title names the topic is spared its strongest no."""
        if not len(self.keys):
            return np.zeros(len(rows))
        effects = self.effects(rows)
        shifts = effects.sum(axis=1) - rows["named"] * effects.min(axis=1, initial=0)
        return np.asarray((shifts * abs(shifts) / (abs(shifts) + _FAINT)).round(2))

    def _kernel(self, rows: Array) -> Array:
        """A no on a page that does not name the topic in its title cannot reach one that does."""
        kernel = np.interp(self._neighbours.closeness(rows), _REACH, (0, _STRENGTH))
        return np.asarray(kernel * (1 - np.outer(rows["named"], self._says_nothing_of_name)))
