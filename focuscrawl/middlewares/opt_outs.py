"""What a whole site says about the use of its pages, in robots.txt and in TDMRep's file."""

import time

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response
from scrapy.utils.asyncio import sleep

from focuscrawl.middlewares.retry import SLOW_DOWN, retry_after
from focuscrawl.middlewares.subrequests import redirect_target, subrequest
from focuscrawl.parsing.opt_outs import TDM_PATH, TdmRules, site_directives
from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.parsing.urls import origin_of, site_of
from focuscrawl.records import Role
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Refused, Visit
from focuscrawl.scheduler.url_filter import MAX_ORIGINS

MAX_REDIRECTS = 3
MAX_POSTPONEMENTS = 2
RETRY_SECONDS = 60.0  # doubled after each failure
TIMEOUT_SECONDS = 20.0
MAX_BYTES = 2**20


class OptOutMiddleware(Component):
    """Stands after `RobotsMiddleware`, and like it reads its file under the lease of a host's first URL."""

    def _setup(self, services: Services) -> None:
        self._options, self._throttle, self._filter = services.options, services.throttle, services.url_filter
        self._purpose = services.navigator.plan.purpose
        self._reading: set[str] = set()
        self._failures: LRUCache[str, tuple[int, float]] = LRUCache(MAX_ORIGINS)  # how many, and when to try again
        timeout = min(TIMEOUT_SECONDS, self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        self._meta = {"download_timeout": timeout, "download_maxsize": MAX_BYTES, "dont_obey_robotstxt": True}

    async def process_request(self, request: Request) -> Request | None:
        if (visit := self._visits.of(request)) is None:
            return None
        visit.agent, visit.purpose = self._options.robots_token, self._purpose
        url, origin = visit.entry.url, origin_of(visit.entry.url)
        robots = self._filter.robots.get(origin)
        if robots is None or visit.entry.role is Role.SITEMAP:  # none is read when ROBOTSTXT_OBEY is off
            return None
        if refusal := self._filter.purpose_refusal(url):
            raise Refused(refusal)
        while origin in self._reading:
            await sleep(0.05)
        if self._is_due(origin) and await self._learn(origin, visit, robots):
            return visit.postpone("tdmrep.json was read first")
        visit.site_directives = site_directives(url, robots.opt_outs(url), self._filter.tdm.get(origin))
        return None

    def _is_due(self, origin: str) -> bool:
        failed = self._failures.get(origin)
        return failed[1] <= time.monotonic() if failed else origin not in self._filter.tdm

    async def _learn(self, origin: str, visit: Visit, robots: RobotsRules) -> bool:
        """Returns whether the visit must give its host a rest first."""
        failures = self._failures.pop(origin, (0, 0.0))[0]
        if not robots.allows(origin + TDM_PATH):
            self._filter.tdm[origin] = TdmRules()
            return False
        self._reading.add(origin)
        try:
            response = await self._download(origin + TDM_PATH, max(self._options.delay, robots.crawl_delay))
        finally:
            self._reading.discard(origin)
            visit.answered_at = time.monotonic()
        wait = retry_after(response) if response and response.status in SLOW_DOWN else None
        if response and wait is not None:
            with self._state.guarded():
                self._throttle.asked_to_wait(visit.host, wait, f"HTTP {response.status}")
        if response is None or response.status >= 500 or response.status == 429:
            at_once = wait is not None and failures < MAX_POSTPONEMENTS
            self._failures[origin] = failures + 1, 0.0 if at_once else time.monotonic() + RETRY_SECONDS * 2**failures
        else:  # by the protocol, a site that does not serve the file reserves nothing in it
            rules = self._filter.tdm[origin] = TdmRules(response.body if response.status == 200 else b"")
            if response.url.endswith(TDM_PATH):  # so that a site that redirects to https is asked once
                self._filter.tdm[origin_of(response.url)] = rules
        return wait is not None or await self._throttle.must_requeue(visit.host, robots.crawl_delay)

    async def _download(self, url: str, delay: float) -> Response | None:
        """Only a redirect to the same file elsewhere on the site is followed: others lead to home and login pages."""
        for _ in range(MAX_REDIRECTS + 1):
            try:
                response = await self._crawler.engine.download_async(subrequest(url, self._meta))
            except Exception:  # any error of a download; the page's own request will meet it too
                return None
            target = redirect_target(response)
            if not target or not target.endswith("tdmrep.json") or site_of(target) != site_of(url):
                return response
            await sleep(min(delay, self._options.max_host_wait))
            url = target
        return None
