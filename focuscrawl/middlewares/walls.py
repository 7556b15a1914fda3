"""Stops challenges before anything could read or render them, and probes a host that may be refusing everything."""

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from focuscrawl.middlewares.probes import Prober
from focuscrawl.parsing.challenges import challenger
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.parsing.urls import origin_of
from focuscrawl.records import Outcome, Result
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Refused, Visit, header_pairs, header_text
from focuscrawl.scheduler.signs import Kind, Sign, challenge_sign, data_sign, page_sign, redirect_sign, status_sign
from focuscrawl.scheduler.walls import Finding, finding_of


class WallMiddleware(Component):
    """Stands between unpacking and retrying."""

    def _setup(self, services: Services) -> None:
        self._walls, self._parsers, self._prober = services.walls, services.parsers, Prober(self._crawler)

    async def process_request(self, request: Request) -> Request | None:
        visit = self._visits.of(request)
        if visit is None:
            return None
        if vendor := self._walls.challenger_of(visit):
            raise _challenged(visit, vendor)
        if (probes := self._walls.take_probes(visit)) is None:
            return None
        suspicion, urls = probes
        finding = await self._probe(visit, suspicion, urls)
        with self._state.guarded():
            self._walls.conclude(visit.host, suspicion, finding)
        return visit.postpone("its host was probed first")

    def process_response(self, request: Request, response: Response) -> Response:
        if (visit := self._visits.of(request)) and (vendor := _challenger(response)):
            raise _challenged(visit, vendor)
        return response

    async def _probe(self, visit: Visit, suspicion: Sign, urls: list[str]) -> Finding:
        """A good page may have been deleted, and some hosts never serve a home page: then the next URL is asked."""
        findings = set()
        for url in urls:
            try:
                response = await self._prober.ask(visit, url)
            except Exception:  # any error of a download
                finding = Finding.WALLED
            else:
                finding = finding_of(suspicion, await self._sign_of(url, response)) if response else Finding.UNCLEAR
            is_telling = suspicion.kind is not Kind.MISSING and url != f"{origin_of(url)}/"
            if finding is Finding.SOUND or (finding is Finding.WALLED and is_telling):
                return finding
            findings.add(finding)
        return Finding.WALLED if Finding.WALLED in findings else Finding.UNCLEAR

    async def _sign_of(self, url: str, response: Response) -> Sign | None:
        if vendor := _challenger(response):
            return challenge_sign(vendor)
        if not 200 <= response.status < 300:
            return status_sign(url, response.status, response.headers.get("Location"))
        content_type = header_text(response.headers, "Content-Type")
        try:
            page = await run_in_thread(self._parsers.parse, url, response.body, content_type)
        except Unreadable as unreadable:
            return data_sign(unreadable.result)
        return redirect_sign(url, page.refresh_url) if page.refresh_url else page_sign(page)


def _challenger(response: Response) -> str:
    headers = {name.lower(): value for name, value in header_pairs(response.headers)}
    return challenger(response.status, headers, response.body)


def _challenged(visit: Visit, vendor: str) -> Refused:
    visit.challenge = vendor
    return Refused(Result(Outcome.BOT_CHECK, challenge_sign(vendor).what))
