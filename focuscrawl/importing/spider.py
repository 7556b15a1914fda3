"""The `topic` spider with WARC files in the place of the web."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.settings import BaseSettings, Settings

from focuscrawl.importing.mode import CAPTURE, Importing
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.internals import is_closing
from focuscrawl.runtime.run_modes import RunMode
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.spider_modes import SpiderMode
from focuscrawl.scheduler.finisher import Finisher
from focuscrawl.spiders.topic import TopicSpider

_ABOVE_ALL = 100  # a setting's priority
# Those that work on a response. All others are about asking for one.
_READING = (
    "focuscrawl.middlewares.encode.EncodeMiddleware",
    "focuscrawl.middlewares.soft_404.Soft404Middleware",
    "focuscrawl.middlewares.parse.ParseMiddleware",
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware",
)


class ImportSpider(TopicSpider):
    name = "import"

    def __init__(self, _files: Sequence[Path], **arguments: Any) -> None:
        super().__init__(**{"max_pages": "0", **arguments})
        self.files = _files

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.set("ADDONS", settings.getdict("ADDONS") | {Offline: 1000}, _ABOVE_ALL)


class Offline:
    """The last add-on. It leaves the run no way to send a request."""

    def update_settings(self, settings: Settings) -> None:
        orders = settings.getwithbase("DOWNLOADER_MIDDLEWARES")
        extensions = {"focuscrawl.runtime.services.Services": None, f"{__name__}.ImportServices": -100}
        changes = {
            "DOWNLOADER_MIDDLEWARES": {path: orders[path] for path in _READING} | {CaptureMiddleware: 0},
            "DOWNLOADER_MIDDLEWARES_BASE": {},
            "DOWNLOAD_HANDLERS": {},
            "DOWNLOAD_HANDLERS_BASE": {},
            "EXTENSIONS": settings.getdict("EXTENSIONS") | extensions,
            "CONCURRENT_REQUESTS": 8,  # enough to keep the parsers busy
            # So that such links stay queued. The crawl that would fetch them has its own guard.
            "FOCUS_ALLOW_PRIVATE_ADDRESSES": True,
        }
        settings.setdict(changes, _ABOVE_ALL)


class ImportServices(Services):
    def _run_mode(self, spider_mode: SpiderMode, finisher: Finisher, crawler: Crawler) -> RunMode:
        assert isinstance(crawler.spider, ImportSpider)
        return Importing(self, crawler.spider.files, crawler.settings.getint("DOWNLOAD_MAXSIZE"))


class CaptureMiddleware(Component):
    """Answers each request with its record. As the outermost, it is also the last to see the response."""

    def _setup(self, services: Services) -> None:
        assert isinstance(services.mode, Importing)
        self._mode, self._is_closing = services.mode, partial(is_closing, self._crawler)

    def process_request(self, request: Request) -> Response:
        if (visit := self._visits.of(request)) is None:
            raise IgnoreRequest("An import sends no request.")
        capture = request.meta.pop(CAPTURE)
        return Response(request.url, capture.status, visit.headers, capture.body)

    async def process_response(self, request: Request, response: Response) -> Response:
        await self._mode.wait_for_turn(self._visits[request], self._is_closing)
        return response
