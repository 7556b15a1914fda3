"""Parses each response once, in another process, before any spider sees it."""

import re

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from focuscrawl.parsing.pool import ParserPool
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.parsing.urls import absolute
from focuscrawl.records import RawResponse, Role
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit, header_pairs, header_text

LITTLE_TEXT = 200  # characters; on a page with more, a `Refresh` header is no redirect
_REFRESH = re.compile(r"[\d.\s]*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


class ParseMiddleware(Component):
    def _setup(self, services: Services) -> None:
        self._parsers = services.parsers

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self._visits.of(request)
        if visit and not visit.unreadable and visit.entry.role is not Role.SITEMAP and 200 <= response.status < 300:
            with self._state.guarded():
                try:
                    await read_page(self._parsers, visit, response)
                except Unreadable as unreadable:
                    visit.unreadable = unreadable.result
        return response


async def read_page(parsers: ParserPool, visit: Visit, response: Response) -> None:
    """Raises `Unreadable`."""
    url = visit.entry.url
    content_type = header_text(response.headers, "Content-Type")
    directives = visit.directives(response.headers)
    page = visit.page = await run_in_thread(parsers.parse, url, response.body, content_type, directives, visit.agent)
    refresh = _REFRESH.match(b"".join(response.headers.getlist("Refresh")).decode("latin-1"))
    if refresh and len(page.text) < LITTLE_TEXT:
        page.refresh_url = absolute(refresh[1], url) or page.refresh_url
    visit.raw = RawResponse(response.status, header_pairs(response.headers), response.body)
