"""Reads sitemaps and feeds for the `topic` spider, and queues what they list."""

from contextlib import suppress

from scrapy import Request, signals
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from focuscrawl.middlewares.parse import read_page
from focuscrawl.parsing.sitemaps import is_feed
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.records import Outcome, Role
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit
from focuscrawl.scheduler.sitemaps import PUT_OFF

_RECEIVED = "sitemap_bytes_received"


class SitemapMiddleware(Component):
    """Runs after `ParseMiddleware`: a URL that was taken for a page may be a sitemap, and the other way round."""

    def _setup(self, services: Services) -> None:
        self._parsers, self._queue = services.parsers, services.sitemaps
        self._schedule, self._mode = services.schedule, services.mode
        self._crawler.signals.connect(self.headers_received, signals.headers_received)
        self._crawler.signals.connect(self.bytes_received, signals.bytes_received)

    def headers_received(self, body_length: object, request: Request) -> None:
        visit = self._visits.of(request)
        if visit and visit.entry.role is Role.SITEMAP and isinstance(body_length, int):
            self._check(visit, body_length, body_length)

    def bytes_received(self, data: bytes, request: Request) -> None:
        if (visit := self._visits.of(request)) is None:
            return
        if visit.entry.role is not Role.SITEMAP:
            self._queue.budget.page_bytes += len(data)
            return
        received = request.meta[_RECEIVED] = request.meta.get(_RECEIVED, 0) + len(data)
        self._check(visit, len(data), 2 * received)  # so that each further try gets twice as far
        self._queue.count_bytes(len(data))

    def _check(self, visit: Visit, coming: int, size: int) -> None:
        with self._state.guarded():
            if not self._queue.may_download(visit.entry, coming, size):
                visit.postpone(PUT_OFF)
        if visit.postponed:
            raise StopDownload

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self._visits.of(request)
        if visit is None or not 200 <= response.status < 300:
            return response
        entry = visit.entry
        with self._state.guarded():
            if entry.role is Role.SITEMAP:
                await self._read_either(visit, response)
            elif _is_of_another_kind(visit) and (
                entry.role is Role.SEED
                or (entry.role is Role.LINK and ("sitemap" in entry.url or is_feed(response.body)))
            ):
                with suppress(Unreadable):
                    await self._read_sitemap(visit, response)
        return response

    async def _read_either(self, visit: Visit, response: Response) -> None:
        try:
            await self._read_sitemap(visit, response)
        except Unreadable as unreadable:
            visit.unreadable = unreadable.result
        # Not under a sitemap's name, where some sites serve their home page.
        if _is_of_another_kind(visit) and not visit.entry.url.partition("?")[0].endswith((".xml", ".gz", ".txt")):
            with suppress(Unreadable):
                await read_page(self._parsers, visit, response)
                visit.entry.role, visit.unreadable = Role.LINK, None

    async def _read_sitemap(self, visit: Visit, response: Response) -> None:
        entry = visit.entry
        sitemap = await run_in_thread(self._parsers.read_sitemap, entry.url, response.body)
        entry.role, visit.unreadable = Role.SITEMAP, None
        self._mode.pages_changed(self._schedule.note_lastmods(sitemap.lastmod))
        visit.sitemap_summary = await self._queue.follow(entry, sitemap)


def _is_of_another_kind(visit: Visit) -> bool:
    return visit.unreadable is not None and visit.unreadable.outcome is Outcome.UNSUPPORTED
