"""What is known now of the pages and directories that queued links came from.

Each table is indexed by a hash bucket, so it never grows, and a lookup for thousands of links is one array operation.
"""

from collections.abc import Sequence

import numpy as np

from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Place
from focuscrawl.relevance.arrays import Array, State
from focuscrawl.relevance.evidence import (
    directories_of,
    folders_of,
    hosts_of,
    kinds_of,
    page_bucket,
    page_buckets,
    sections_of,
)
from focuscrawl.relevance.lexicon import BUCKETS

_CREDIT = 0.25  # that a page earns when a link first found on it turns out relevant
_FOLLOWED = 10
_SURE = 0.85
_HARVEST_PAGES = 20  # about how far back `harvest` looks


class Scoreboard:
    def __init__(self, example_urls: Sequence[str] = ()) -> None:
        self._tables = np.zeros((14, BUCKETS), np.float32)
        self.relevance = self._tables[0]  # of a page
        self.meaning = self._tables[1]  # its cosine with the topic, which is high for a list of on-topic links too
        self.hub = self._tables[2]
        self.promise = self._tables[3]  # the best harvest to be had from it and the links first found on it
        self.tried = self._tables[4]  # links fetched from a page, in a directory or of a kind
        self.won = self._tables[5]  # the sum of their relevance
        self.offered = self._tables[6]  # pages that had a new link into a section
        self.fit = self._tables[7]  # of a page: how near its title and opening words are to the topic
        self.named = self._tables[8]  # 1 if its title has the topic's words
        self.wasted = self._tables[9]  # links of a form that gave a twin or no page
        self.new_links = self._tables[10]  # for each fetched page, the logarithm of how many it had; summed
        self.size = self._tables[11]  # links found in a directory or a section
        self.title = self._tables[12]  # of a page: its title's cosine with the topic
        self.appeal = self._tables[13]  # the chance that it is on the topic, if it is a list
        self.examples = np.zeros(BUCKETS, np.float32)  # 1 for such a page, and how many a directory or a section has
        for url in example_urls:
            self.examples[[page_bucket(key_of(url)), *folders_of(url)]] += 1
        self.found = 0.0  # pages that are surely relevant
        self.harvest = 0.2  # the mean relevance of the latest pages

    def add_page(
        self, key: int, relevance: float, meaning: float, fit: float, named: float, title: float, appeal: float
    ) -> None:
        self._tables[:9, page_bucket(key)] = relevance, meaning, 0, 0, 0, 0, 0, fit, named
        self._tables[12:, page_bucket(key)] = title, appeal
        self.found += relevance > _SURE

    @property
    def lost(self) -> float:
        """1 while no page is surely relevant, and then falling."""
        return 1 / (1 + self.found / 2)

    def closeness(self, key: int) -> float:
        """How well a page would do as the heading over a link to the topic."""
        return float(self.fit[page_bucket(key)] + self.meaning[page_bucket(key)] + 0.3 * self.named[page_bucket(key)])

    def usable(self, evidence: Array) -> Array:
        """The chance that each link gives a page of its own, by how the links of its form have done."""
        tried = self.tried.take(evidence["form"]) + 2
        return np.asarray(tried / (tried + self.wasted.take(evidence["form"])))

    def usual_new_links(self, buckets: Array) -> Array:
        """As a logarithm: how many a page of each group has had."""
        return np.asarray((self.new_links.take(buckets) + 2) / (self.tried.take(buckets) + 1))

    def add_outcome(self, evidence: Array, relevance: float) -> None:
        """The one record of a fetched link, and how relevant its page was."""
        buckets = np.concatenate([evidence["parents"][0], *_groups(evidence)])
        self.tried[buckets] += 1
        self.won[buckets] += relevance
        if not evidence["places"][0] & 1 << Place.SITEMAP:
            self.promise[buckets[0]] += (1 - self.promise[buckets[0]]) * relevance * _CREDIT
        self.harvest += (relevance - self.harvest) / _HARVEST_PAGES
        self._tables[:, 0] = 0  # bucket 0 pads

    def add_links(self, evidence: Array) -> None:
        """Those that are new to the crawl."""
        np.add.at(self.size, np.concatenate([directories_of(evidence), sections_of(evidence)]), np.float32(1))

    def add_discoveries(self, bucket: int, evidence: Array, scores: list[float]) -> None:
        self.offered[sections_of(evidence)] += 1
        # Fetching the page and then its best k new links takes k + 1 fetches.
        gains = np.cumsum(sorted(scores, reverse=True)[:_FOLLOWED])
        self.promise[bucket] = max(self.promise[bucket], (gains / np.arange(2, len(gains) + 2)).max())

    def add_new_links(self, parent: Array, count: int) -> None:
        self.new_links[np.concatenate(_groups(parent))] += np.log1p(count)

    def set_hubs(self, keys: Array, hubs: Array) -> None:
        self.hub[:] = 0
        self.hub[page_buckets(keys)] = hubs

    def state(self) -> State:
        used = np.flatnonzero(self._tables.any(axis=0))
        totals = {"harvest": np.array(self.harvest), "found": np.array(self.found)}
        return {"buckets": used, "tables": self._tables[:, used], **totals}

    def restore(self, state: State) -> None:
        """A state of format 1 has fewer tables."""
        self._tables[: len(state["tables"]), state["buckets"]] = state["tables"]
        self.harvest, self.found = float(state["harvest"]), float(state.get("found", 0))


def _groups(evidence: Array) -> list[Array]:
    return [directories_of(evidence), kinds_of(evidence), hosts_of(evidence), sections_of(evidence), evidence["form"]]
