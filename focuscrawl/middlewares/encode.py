"""Gives each page its vector from the sentence encoder, in a thread: a new one before it is judged."""

from contextlib import suppress

from scrapy import Request, signals
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred

from focuscrawl.records import Page
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.store.missing_vectors import pages_to_encode


class EncodeMiddleware(Component):
    def _setup(self, services: Services) -> None:
        if services.encoder is None:
            raise NotConfigured
        self._encoder = services.encoder
        self._missing = pages_to_encode(services.folder.db, services.store, services.encoder.reads)
        self._waiting: list[tuple[Page, Deferred[None]]] = []
        self._is_encoding = False
        self._crawler.signals.connect(self.spider_opened, signals.spider_opened)

    def spider_opened(self) -> None:
        self._catching_up = deferred_from_coro(self._encode_stored_pages())

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self._visits.of(request)
        if visit and visit.page and self._encoder.reads(visit.page.language):
            encoded: Deferred[None] = Deferred()
            self._waiting.append((visit.page, encoded))
            if not self._is_encoding:
                self._is_encoding = True
                self._encoding = deferred_from_coro(self._encode_waiting_pages())
            await maybe_deferred_to_future(encoded)
        return response

    async def _encode_waiting_pages(self) -> None:
        """Pages that come meanwhile go on together. Each later step then finds its code in the processor's cache."""
        while batch := self._waiting:
            self._waiting = []
            with suppress(Exception):  # with no thread to be had, judging encodes them
                await run_in_thread(self._encode, [page for page, _ in batch])
            for _, encoded in batch:
                if not encoded.called:  # or its download was given up
                    encoded.callback(None)
        self._is_encoding = False

    def _encode(self, pages: list[Page]) -> None:
        # A Rust library's panic is no `Exception`. Judging then encodes each, and only the page at fault fails.
        with suppress(BaseException):
            self._encoder.encode_pages(pages)

    async def _encode_stored_pages(self) -> None:
        """Beside the crawl, and only while it lasts. The next run goes on with the rest."""
        with self._state.guarded():
            for page in self._missing:
                await run_in_thread(self._encoder.page_vector, page)
                if self._state.stopping:
                    return
