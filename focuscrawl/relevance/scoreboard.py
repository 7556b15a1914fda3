"""What is known now of the pages and directories that queued links came from.

Each table is indexed by a hash bucket, so it never grows, and a lookup for thousands of links is one array operation.
"""

import numpy as np

from focuscrawl.relevance.arrays import Array, State
from focuscrawl.relevance.evidence import page_bucket, page_buckets
from focuscrawl.relevance.lexicon import BUCKETS

_HARVEST_PAGES = 20  # about how far back `harvest` looks


class Scoreboard:
    def __init__(self) -> None:
        self._tables = np.zeros((6, BUCKETS), np.float32)
        self.relevance = self._tables[0]  # of a page
        self.meaning = self._tables[1]  # its cosine with the topic, which is high for a list of on-topic links too
        self.hub = self._tables[2]
        self.promise = self._tables[3]  # by how much the links first found on it beat the recent harvest
        self.tried = self._tables[4]  # links fetched from a page or in a directory
        self.won = self._tables[5]  # the sum of their relevance
        self.harvest = 0.2  # the mean relevance of the latest pages

    def add_page(self, key: int, relevance: float, meaning: float = 0.0) -> None:
        self._tables[:, page_bucket(key)] = relevance, meaning, 0, 0, 0, 0

    def add_outcome(self, evidence: Array, relevance: float) -> None:
        buckets = [bucket for bucket in (*evidence["parents"][0].tolist(), int(evidence["url_terms"][0, 0])) if bucket]
        self.tried[buckets] += 1
        self.won[buckets] += relevance
        self.harvest += (relevance - self.harvest) / _HARVEST_PAGES

    def add_discoveries(self, bucket: int, scores: list[float]) -> None:
        self.promise[bucket] += sum(score - self.harvest for score in scores if score > self.harvest)

    def set_hubs(self, keys: Array, hubs: Array) -> None:
        self.hub[:] = 0
        self.hub[page_buckets(keys)] = hubs

    def state(self) -> State:
        used = self._tables.any(axis=0).nonzero()[0]
        return {"buckets": used, "tables": self._tables[:, used], "harvest": np.array(self.harvest)}

    def restore(self, state: State) -> None:
        self._tables[:, state["buckets"]] = state["tables"]
        self.harvest = float(state["harvest"])
