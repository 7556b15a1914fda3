"""What the crawl's middlewares, pipelines, scheduler and their helpers have in common."""

from typing import Self

from scrapy.crawler import Crawler

from focuscrawl.runtime.services import Services


class Component:
    def __init__(self, crawler: Crawler) -> None:
        services = Services.of(crawler)
        self._crawler, self._visits, self._state = crawler, services.visits, services.state
        self._setup(services)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _setup(self, services: Services) -> None:
        """Take the further parts that this component uses. Raises `NotConfigured` if the run has no use for it."""
