"""Requests that ask how a host is doing. They run under a visit's lease, so they are spaced like its pages."""

import time

from scrapy.http import Response
from scrapy.utils.asyncio import sleep

from focuscrawl.middlewares.subrequests import subrequest
from focuscrawl.parsing.urls import origin_of
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit


class Prober(Component):
    def _setup(self, services: Services) -> None:
        self._options, self._throttle, self._filter = services.options, services.throttle, services.url_filter

    async def ask(self, visit: Visit, url: str) -> Response | None:
        """None if it is barred or out of scope, or the host wants too long a delay. Raises a download's error."""
        rules = self._filter.robots.get(origin_of(url))
        if self._filter.scope_refusal(url) or (rules and not rules.allows(url)):
            return None
        if visit.answered_at is not None:
            delay = self._throttle.spacing(visit.host, rules)
            if delay > max(self._options.max_host_wait, self._options.delay):
                return None
            await sleep(max(visit.answered_at + delay - time.monotonic(), 0))
        try:
            return await self._crawler.engine.download_async(subrequest(url))
        finally:
            visit.answered_at = time.monotonic()
