"""A bounded sample of pages to learn from."""

import numpy as np
from scipy.sparse import csr_array

from focuscrawl.relevance.arrays import Array, State, unit
from focuscrawl.relevance.lexicon import BUCKETS
from focuscrawl.relevance.reader import Digest
from focuscrawl.relevance.vectors import DIMENSIONS

TERMS = 160  # the weightiest of a page
UNLABELLED = -1

ROW = np.dtype(
    [
        ("key", "<i8"),
        ("label", "<i4"),  # 1, 0 or UNLABELLED
        ("relevance", "<f4"),  # as last judged
        ("match", "<f4"),  # how much of the topic's own words the page has
        ("terms", "<u4", TERMS),
        ("weights", "<f4", TERMS),
        ("vector", "<f4", DIMENSIONS),
        ("title_vector", "<f4", DIMENSIONS),
    ]
)


def row_of(digest: Digest, match: float) -> Array:
    """A table of one page."""
    row = np.zeros(1, ROW)
    best = np.argsort(-digest.weights)[:TERMS]
    row["terms"][0, : len(best)] = digest.terms[best]
    row["weights"][0, : len(best)] = unit(digest.weights[best])
    row["vector"], row["title_vector"] = digest.vector, digest.title_vector
    row["label"], row["match"] = UNLABELLED, match
    return row


def term_matrix(rows: Array) -> csr_array:
    starts = np.arange(len(rows) + 1, dtype=np.int32) * TERMS
    return csr_array((rows["weights"].ravel(), rows["terms"].astype(np.int32).ravel(), starts), (len(rows), BUCKETS))


def term_sum(rows: Array, shares: Array) -> Array:
    """The pages' term vectors, each times its share, added up."""
    weights = (rows["weights"] * shares[:, None]).ravel()
    return np.bincount(rows["terms"].ravel(), weights, BUCKETS).astype(np.float32)


def term_dot(rows: Array, by_term: Array) -> Array:
    products: Array = np.einsum("ij,ij->i", by_term.take(rows["terms"]), rows["weights"])
    return products


class Sample:
    """When it is full, the oldest page of the commoner kind, relevant or not, makes room."""

    def __init__(self, capacity: int) -> None:
        self._table = np.zeros(capacity, ROW)
        self._slots: dict[int, int] = {}  # by key, oldest first

    def __len__(self) -> int:
        return len(self._slots)

    def __contains__(self, key: int) -> bool:
        return key in self._slots

    @property
    def rows(self) -> Array:
        return self._table[: len(self)]

    def add(self, row: Array) -> None:
        key = int(row["key"][0])
        if key in self._slots:
            slot = self._slots.pop(key)
        elif len(self) < len(self._table):
            slot = len(self)
        else:
            relevant = self._table["relevance"] >= 0.5
            commoner = relevant.mean() > 0.5
            slot = self._slots.pop(next(old for old, slot in self._slots.items() if relevant[slot] == commoner))
        self._table[slot] = row[0]
        self._slots[key] = slot

    def remove(self, key: int) -> None:
        if key in self._slots:
            slot = self._slots.pop(key)
            if slot < len(self):
                self._table[slot] = self._table[len(self)]
                self._slots[int(self._table["key"][slot])] = slot

    def state(self) -> State:
        return {"rows": self._table[list(self._slots.values())]}

    def restore(self, state: State) -> None:
        for index in range(len(state["rows"])):
            self.add(state["rows"][index : index + 1])
