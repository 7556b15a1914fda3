"""What is known now of the pages and directories that queued links came from.

Each table is indexed by a hash bucket, so it never grows, and a lookup for thousands of links is one array operation.
"""

import numpy as np

from focuscrawl.relevance.arrays import Array, State
from focuscrawl.relevance.evidence import page_bucket
from focuscrawl.relevance.lexicon import BUCKETS


class Scoreboard:
    def __init__(self) -> None:
        self.relevance = np.zeros(BUCKETS, np.float32)  # of a page
        self.hub = np.zeros(BUCKETS, np.float32)
        self.tried = np.zeros(BUCKETS, np.float32)  # links fetched from a page or a directory
        self.won = np.zeros(BUCKETS, np.float32)  # the sum of their relevance
        self.notable = np.zeros(0, np.int64)  # keys of the best hubs and authorities

    def add_page(self, key: int, relevance: float) -> None:
        bucket = page_bucket(key)
        self.relevance[bucket] = relevance
        self.hub[bucket] = self.tried[bucket] = self.won[bucket] = 0  # an older page may have had the bucket

    def add_outcome(self, evidence: Array, relevance: float) -> None:
        buckets = np.append(evidence["parents"], evidence["url_terms"][:, 0])
        buckets = buckets[buckets > 0]
        self.tried[buckets] += 1
        self.won[buckets] += relevance

    def set_ranks(self, keys: Array, hubs: Array, authorities: Array, notable: int) -> None:
        self.hub[:] = 0
        self.hub[keys % (BUCKETS - 1) + 1] = hubs
        self.notable = keys[np.argsort(-np.maximum(hubs, authorities))[:notable]]

    def state(self) -> State:
        return dict(vars(self))

    def restore(self, state: State) -> None:
        vars(self).update({name: state[name] for name in vars(self)})
