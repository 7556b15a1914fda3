"""Connects somebody's own spider to the crawl: its pages to the store, and its requests to their parent page."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from focuscrawl.pipelines import ClassifyPipeline, StorePipeline
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services


class AddonMiddleware(Component):
    """That spider's items are its own, so its pages are taken through our pipelines here."""

    def _setup(self, services: Services) -> None:
        self._intake, self._frontier, self._throttle = services.intake, services.frontier, services.throttle
        self._classify, self._store = ClassifyPipeline(self._crawler), StorePipeline(self._crawler)

    def process_spider_input(self, response: Response) -> None:
        visit = self._visits.of(response.request)
        if visit is None:
            return
        with self._state.guarded():
            # The callback may take long, and the host need not wait for it.
            self._frontier.release(visit.lease, self._throttle.delay_left(visit))
            visit.holds_host = False
            self._state.wake()
            if visit.document:
                self._classify.classify(visit, visit.document)
                self._store.store(visit, visit.document)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        visit = self._visits.of(response.request)
        async for output in result:
            if visit and isinstance(output, Request):
                self._intake.credit(output, visit)
            yield output
