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
        self._weights: Mapping[str, float] | None = None

    def count(self, url: str, relevance: float) -> None:
        self._recent.append((site_of(url), 1 - (1 - _RELEVANT_SHARE) * relevance))
        self._weights = None

    def weights(self) -> Mapping[str, float]:
        if self._weights is None:
            self._weights = self._weigh()
        return self._weights

    def _weigh(self) -> dict[str, float]:
        """A site loses priority as its share of the recent fetches grows."""
        shares: dict[str, float] = defaultdict(float)
        for site, fetch in self._recent:
            shares[site] += fetch / max(len(self._recent), 8)
        return {site: 1 - _CROWDING * share**2 for site, share in shares.items()}
