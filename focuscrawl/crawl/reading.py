"""Parses each response once, in another process, before any spider sees it."""

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from focuscrawl.crawl.component import Component
from focuscrawl.crawl.visit import Visit
from focuscrawl.parsing.document import Unreadable
from focuscrawl.records import Ending, Outcome, RawResponse, Role


def _header_values(response: Response, name: str) -> list[str]:
    return [value.decode("latin-1") for value in response.headers.getlist(name)]


class ReadingMiddleware(Component):
    async def process_response(self, request: Request, response: Response) -> Response:
        crawl, visit = self.crawl, self.crawl.visit_of(request)
        if visit is None or visit.ending or not 200 <= response.status < 300:
            return response
        with crawl.guarded():
            if not crawl.guided:  # another spider's callback may take long, and the host need not wait for it
                crawl.frontier.release(visit.lease, crawl.rest_left(visit))
            try:
                await self._read(visit, response)
            except Unreadable as unreadable:
                visit.ending = self._ending(visit, unreadable.ending)
        return response

    async def _read(self, visit: Visit, response: Response) -> None:
        crawl, entry = self.crawl, visit.entry
        if entry.role is Role.SITEMAP:
            sitemap = await run_in_thread(crawl.parsers.read_sitemap, entry.url, response.body)
            made_due = crawl.schedule.note_lastmods(sitemap.lastmod)
            if crawl.refresh:
                crawl.refresh.make_due(made_due)
            visit.ending = await crawl.sitemaps.follow(entry, sitemap)
            return
        content_type = next(reversed(_header_values(response, "Content-Type")), "")
        robots = _header_values(response, "X-Robots-Tag")
        visit.page = await run_in_thread(crawl.parsers.parse, entry.url, response.body, content_type, robots)
        headers = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
        ]
        visit.raw = RawResponse(response.status, headers, response.body)

    def _ending(self, visit: Visit, ending: Ending) -> Ending:
        if visit.entry.role is Role.SITEMAP and ending.outcome is not Outcome.OVER_LIMIT:
            return Ending(Outcome.SITEMAP, f"not readable: {ending.reason}")
        if not self.crawl.guided and ending.outcome is Outcome.UNSUPPORTED:
            return Ending(Outcome.EMPTY, "no text to judge")  # such as JSON, which the spider did want
        return ending
