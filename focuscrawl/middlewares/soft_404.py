"""A short page that speaks of something missing is a real one, if its site answers a made-up URL with a true 404."""

import secrets
from contextlib import suppress

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response

from focuscrawl.middlewares.probes import Prober
from focuscrawl.parsing.html.not_found import is_bare_error
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit

MAX_FOLDERS = 10_000


class Soft404Middleware(Component):
    """Stands just outside the rendering, so it sees each page as it will be judged."""

    def _setup(self, services: Services) -> None:
        self._prober = Prober(self._crawler)
        self._hides_404s: LRUCache[str, bool] = LRUCache(MAX_FOLDERS)

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self._visits.of(request)
        if visit and (page := visit.page) and page.says_not_found and not is_bare_error(page):
            page.says_not_found = await self._answers_any_url(visit)
        return response

    async def _answers_any_url(self, visit: Visit) -> bool:
        """Asked once for each top folder, since one host may run several programs. False if it cannot be known."""
        folder = "/".join(visit.entry.url.partition("?")[0].rstrip("/").split("/")[:-1][:4])
        folder = folder if folder.count("/") > 1 else "/".join(visit.entry.url.split("/")[:3])
        if folder not in self._hides_404s:
            with suppress(Exception):  # any error of a download
                response = await self._prober.ask(visit, f"{folder}/no-such-page-{secrets.token_hex(6)}")
                self._hides_404s[folder] = response is not None and response.status < 400
        return self._hides_404s.get(folder, False)
