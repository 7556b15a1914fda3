"""Tells each visit how its download ended. No middleware sees every ending; the downloader does."""

import time
from functools import partial
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.exceptions import ResponseDataLossError, StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from focuscrawl.parsing.kinds import unwanted_type
from focuscrawl.records import Outcome, Result, Role
from focuscrawl.runtime.cut_replies import is_cut_short
from focuscrawl.runtime.internals import is_closing
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit, header_text

GRACE_SECONDS = 3


class ReportingDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._visits = Services.of(crawler).visits
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._downloads: dict[Visit, Deferred[Any]] = {}

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        visit = self._visits.of(request)
        if visit is None:
            return super().fetch(request)
        self.active.add(request)
        download = deferred_from_coro(self.middleware.download_async(partial(self._send, visit), request))
        self._downloads[visit] = download
        return download.addBoth(self._ended, visit)

    async def _send(self, visit: Visit, request: Request) -> Response:
        """The scheduler has spaced it, so it needs no slot to wait in."""
        notify = partial(self.signals.send_catch_log, request=request, spider=self.crawler.spider)
        notify(signals.request_reached_downloader)
        try:
            response = await self.handlers.download_request_async(request)
            visit.status, visit.headers = response.status, response.headers
            notify(signals.response_downloaded, response=response)
            if is_cut_short(response, request.meta.get("download_maxsize", self._max_size)):
                raise ResponseDataLossError
            return response
        finally:
            visit.answered_at = time.monotonic()
            notify(signals.request_left_downloader)

    def _ended(self, reply: Any, visit: Visit) -> Any:
        del self._downloads[visit]
        self.active.remove(visit.request)
        if isinstance(reply, Request):
            visit.successor = reply
        elif isinstance(reply, Failure):
            visit.error = reply.value
        else:
            visit.status = reply.status  # a middleware may have answered in the site's place
        return reply


class TopicDownloader(ReportingDownloader):
    """Also gives up downloads. Another spider may want any response, and would take a cancelled one for a failure."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._was_closing = False
        self._watch = create_looping_call(self._abandon_if_closing)
        self._watch.start(GRACE_SECONDS, now=False)
        crawler.signals.connect(self._headers_received, signals.headers_received)

    def close(self) -> None:
        if self._watch.running:
            self._watch.stop()
        super().close()

    def _abandon_if_closing(self) -> None:
        """So that one hanging host does not hold up Ctrl-C for the whole of DOWNLOAD_TIMEOUT."""
        if self._was_closing:
            for visit, download in list(self._downloads.items()):
                visit.postpone("the run ended before it answered")
                download.cancel()
        self._was_closing = is_closing(self.crawler)

    def _headers_received(self, headers: Headers, request: Request) -> None:
        visit = self._visits.of(request)
        if visit is None or visit.entry.role is Role.SITEMAP:
            return
        content_type = header_text(headers, "Content-Type")
        if unwanted_type(content_type) and "Location" not in headers:
            visit.unreadable = Result(Outcome.UNSUPPORTED, f"not a page: {content_type[:100]}")
            raise StopDownload(fail=False)
