"""Keeps a crawl from staying on one site."""

from collections import defaultdict, deque
from collections.abc import Mapping

from focuscrawl.parsing.urls import site_of

_RECENT_FETCHES = 40
_CROWDING = 0.6  # the priority that a site loses if it had all recent fetches, and none was relevant
_RELEVANT_SHARE = 0.5  # a relevant page counts as this much of a fetch that gave nothing


class SiteShares:
    def __init__(self) -> None:
        self._recent: deque[tuple[str, float]] = deque(maxlen=_RECENT_FETCHES)
        self._weights: dict[str, float] | None = None  # they are asked for several times between two fetches

    def count(self, url: str, relevance: float) -> None:
        self._recent.append((site_of(url), 1 - (1 - _RELEVANT_SHARE) * relevance))
        self._weights = None

    def weights(self) -> Mapping[str, float]:
        """A site loses priority as its share of the recent fetches grows."""
        if self._weights is None:
            fetches: dict[str, float] = defaultdict(float)
            for site, fetch in self._recent:
                fetches[site] += fetch
            total = max(len(self._recent), 8)
            self._weights = {site: 1 - _CROWDING * (own / total) ** 2 for site, own in fetches.items()}
        return self._weights
