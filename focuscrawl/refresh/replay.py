"""Answers a request with the reply that a refresh has held back."""

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from focuscrawl.records import RawResponse
from focuscrawl.refresh.held import REPLAY
from focuscrawl.runtime.component import Component


class ReplayMiddleware(Component):
    def process_request(self, request: Request) -> Response | None:
        reply: RawResponse | None = request.meta.pop(REPLAY, None)
        visit = self._visits.of(request)
        if reply is None or visit is None:
            return None
        headers = Headers(encoding="latin-1")
        for name, value in reply.headers:
            headers.appendlist(name, value)
        visit.status, visit.headers = reply.status, headers
        kind = responsetypes.from_args(headers=headers, url=request.url, body=reply.body)
        return kind(request.url, status=reply.status, headers=headers, body=reply.body)
