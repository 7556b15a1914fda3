"""Replies that a refresh holds back, and plays again at their pages' second turn, so that no host is asked twice."""

from dataclasses import dataclass

from cachetools import LRUCache
from scrapy import Request

from focuscrawl.records import RawResponse
from focuscrawl.refresh.frontier import RefreshFrontier
from focuscrawl.runtime.run import Run
from focuscrawl.runtime.visit import Visit, header_text

MAX_BYTES = 64 * 2**20  # a reply that has no room is fetched again
REPLAY = "focuscrawl_replay"


@dataclass(eq=False)
class HeldReplies:
    _frontier: RefreshFrontier
    _run: Run
    _max_pages: int

    def __post_init__(self) -> None:
        self._keys: set[int] = set()
        self._replies: LRUCache[int, RawResponse] = LRUCache(MAX_BYTES, lambda reply: len(reply.body) + 1000)

    def hold(self, visit: Visit) -> bool:
        """False if the run is to end before a second turn."""
        key = visit.entry.key
        if key in self._keys or not self._has_time():
            return False
        self._keys.add(key)
        self._frontier.put_last(key)
        location = header_text(visit.headers, "Location")
        reply = visit.raw or RawResponse(visit.status, [("Location", location)] if location else [], b"")
        if len(reply.body) < MAX_BYTES / 2:
            self._replies[key] = reply
        return True

    def attach(self, key: int, request: Request) -> None:
        if reply := self._replies.pop(key, None):
            request.meta[REPLAY] = reply

    def forget(self, key: int) -> None:
        self._keys.discard(key)

    def hurry_if_late(self) -> None:
        """Once `max_pages` has room only for the held pages, they go first."""
        if not self._has_time():
            self._frontier.put_first(self._keys)

    def _has_time(self) -> bool:
        under_way = self._frontier.order.under_way.keys()
        return not self._max_pages or self._run.pages + len(self._keys | under_way) < self._max_pages
