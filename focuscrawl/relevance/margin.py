"""A linear SVM between the pages that a person called relevant and those called not."""

import threading
import warnings
from importlib import import_module
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.sample import term_dot, term_matrix

_LOGITS_PER_MARGIN = 4.5
# Pages of the rarer kind at which the margin is half trusted to speak for a page, and at which it takes half the say.
_HALF_TRUST = 8
_HALF_SAY = 40
_SLACK = 0.35
_WAIT_SECONDS = 0.02


class Margin(NamedTuple):
    terms: Array
    vector: Array
    intercept: float
    rarer: int  # pages of the rarer kind
    slack: float  # a margin this little below 0 is not held against a page

    def of(self, rows: Array) -> Array:
        margins: Array = term_dot(rows, self.terms) + rows["vector"] @ self.vector + self.intercept
        return margins

    def correct(self, logits: Array, rows: Array) -> Array:
        """To be unlike a few counterexamples is little in a page's favour; to be like them is much against it."""
        margins = self.of(rows)
        trust = self.rarer / (self.rarer + _HALF_TRUST)
        margins = np.where(margins > 0, trust * margins, np.minimum(margins + self.slack, 0))
        corrected: Array = _HALF_SAY / (self.rarer + _HALF_SAY) * logits + _LOGITS_PER_MARGIN * margins
        return corrected


class SvmLibrary:
    """Importing what `fit_margin` needs takes a second, for which a running crawl must not stand still."""

    def __init__(self) -> None:
        self._importer = threading.Thread(target=self.load)

    @staticmethod
    def load() -> None:
        import_module("sklearn.svm")

    def is_loading(self) -> bool:
        """The first call starts the import, and each waits a moment for it."""
        if self._importer.ident is None:
            self._importer.start()
        self._importer.join(_WAIT_SECONDS)
        return self._importer.is_alive()


def fit_margin(taught: Array, stand_ins: Array, lack: float) -> Margin | None:
    """None unless there are pages of both kinds.

    Any real page is more like a counterexample than like the topic's bare words. So as far as relevant examples
    `lack`, from 0 to 1, a faint likeness is forgiven, and some accepted pages stand in for them.
    """
    rarer = int(np.bincount(taught["label"], minlength=2).min())
    if not rarer:
        return None
    rows = np.concatenate([taught, stand_ins])
    rows["label"][len(taught) :] = 1
    # Imported only here: it takes a second, and a crawl without counterexamples or labels does not need it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    svm = LinearSVC(class_weight="balanced", dual=True, tol=0.01, max_iter=100, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(hstack([term_matrix(rows), csr_array(rows["vector"])], format="csr"), rows["label"])
    coefficients = svm.coef_[0].astype(np.float32)
    return Margin(coefficients[:BUCKETS], coefficients[BUCKETS:], float(svm.intercept_[0]), rarer, lack * _SLACK)
