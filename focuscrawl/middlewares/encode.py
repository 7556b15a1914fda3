"""Gives each page its vector from the sentence encoder, in a thread: a new one before it is judged."""

from scrapy import Request, signals
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import deferred_from_coro

from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.store.missing_vectors import pages_to_encode


class EncodeMiddleware(Component):
    def _setup(self, services: Services) -> None:
        if services.encoder is None:
            raise NotConfigured
        self._encoder = services.encoder
        self._missing = pages_to_encode(services.folder.db, services.store, services.encoder.reads)
        self._crawler.signals.connect(self.spider_opened, signals.spider_opened)

    def spider_opened(self) -> None:
        self._catching_up = deferred_from_coro(self._encode_stored_pages())

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self._visits.of(request)
        if visit and visit.page and self._encoder.reads(visit.page.language):
            await run_in_thread(self._encoder.page_vector, visit.page)
        return response

    async def _encode_stored_pages(self) -> None:
        """Beside the crawl, and only while it lasts. The next run goes on with the rest."""
        with self._state.guarded():
            for page in self._missing:
                await run_in_thread(self._encoder.page_vector, page)
                if self._state.stopping:
                    return
