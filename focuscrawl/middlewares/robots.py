"""robots.txt as RFC 9309 has it, with Crawl-delay and sitemap autodiscovery."""

import time
from collections import deque
from contextlib import suppress

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.asyncio import sleep

from focuscrawl.middlewares.retry import GATEWAY_ERRORS, SLOW_DOWN, retry_after
from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.parsing.urls import absolute, host_of, origin_of
from focuscrawl.records import Outcome, Result
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.failures import describe
from focuscrawl.runtime.options import DOWNLOAD_SLOT
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Refused, Visit
from focuscrawl.scheduler.url_filter import BARRED, allowed_spelling

MAX_REDIRECTS = 10  # the RFC asks for five at least
TIMEOUT_SECONDS = 20.0
_META = {
    "dont_obey_robotstxt": True,
    "dont_redirect": True,
    "dont_retry": True,
    "allow_offsite": True,
    "download_maxsize": 32 * 2**20,
    "download_slot": DOWNLOAD_SLOT,
}


class _Unreachable(Exception):
    """The rules cannot be known, so nothing may be fetched for now."""

    def __init__(self, cause: str, response: Response | None = None) -> None:
        super().__init__(f"robots.txt cannot be read: {cause}")
        self.response = response


class RobotsMiddleware(Component):
    """Reads a host's robots.txt under the lease of its first URL, which then goes back to the frontier.

    So robots.txt is spaced like any other request, also across workers. With ROBOTSTXT_OBEY off it is
    still asked after a failure, to learn whether the host is there.
    """

    def _setup(self, services: Services) -> None:
        self._options, self._frontier, self._throttle = services.options, services.frontier, services.throttle
        self._rules, self._sitemaps = services.url_filter.robots, services.sitemaps
        self._readmission = services.readmission
        self._reading: set[str] = set()
        self._probe_origins: deque[str] = deque(maxlen=8)  # origins that may be asked whether the network is up
        self._timeout = min(TIMEOUT_SECONDS, self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))

    async def process_request(self, request: Request) -> Request | None:
        visit = self._visits.of(request)
        url = visit.entry.url if visit else absolute(request.url)
        if url is None or request.meta.get("dont_obey_robotstxt"):
            return None
        origin, obey = origin_of(url), self._options.obey_robots
        waited = origin in self._reading
        while origin in self._reading:
            await sleep(0.05)
        if visit and waited:
            return visit.postpone("waited for robots.txt")
        rules = self._rules.get(origin)
        if (obey and rules is None) or (visit and self._throttle.in_doubt(visit.host)):
            try:
                rules = await self._learn(origin, visit)
            except _Unreachable as unreachable:
                return await self._postpone(visit, unreachable)
            if visit and await self._throttle.must_requeue(visit.host, rules.crawl_delay if obey else 0):
                return visit.postpone("robots.txt was read first")
        if obey and rules and not rules.allows(url):
            return self._respell(visit, rules)
        if visit and not obey:
            with self._state.guarded():
                self._sitemaps.discover(visit.entry, declared=[])
                if self._throttle.is_narrowed(visit.host):
                    self._throttle.pace(visit.host, 0)
        return None

    def _respell(self, visit: Visit | None, rules: RobotsRules) -> Request:
        if visit and not visit.entry.request and (url := allowed_spelling(rules, visit.entry.url)):
            visit.entry.url = url
            return visit.postpone("robots.txt allows only its plain URL")
        self._crawler.stats.inc_value("robotstxt/forbidden")
        raise Refused(BARRED)

    async def _learn(self, origin: str, visit: Visit | None) -> RobotsRules:
        self._reading.add(origin)
        try:
            url, body = await self._download(f"{origin}/robots.txt")
        finally:
            self._reading.discard(origin)
            if visit:
                visit.answered_at = time.monotonic()
        rules = RobotsRules(body, url, self._options.robots_token)
        with self._state.guarded():
            self._throttle.answered(host_of(url))
            self._throttle.answered(host_of(origin))
            if self._options.obey_robots:
                self._rules[origin] = rules
                self._readmission.robots_read(origin, rules)
                host = host_of(origin)
                both = filter(None, (self._rules.get(f"{scheme}://{host}") for scheme in ("http", "https")))
                self._throttle.pace(host, max(known.crawl_delay for known in both))
                if not rules.crawl_delay and origin not in self._probe_origins:
                    self._probe_origins.appendleft(origin)
                if visit:
                    self._sitemaps.discover(visit.entry, declared=rules.sitemaps)
        return rules

    async def _download(self, url: str) -> tuple[str, bytes]:
        """The final URL and the rules there; no rules when the file is unavailable, in the RFC's word."""
        for hop in range(MAX_REDIRECTS + 1):
            try:
                response = await self._crawler.engine.download_async(
                    Request(url, meta=_META | {"download_timeout": self._timeout})
                )
            except Refused:
                if hop == 0:
                    raise
                break
            except Exception as error:
                raise _Unreachable(describe(error)) from error
            troubled = response.status >= 500 or response.status == 429
            if troubled and (self._options.obey_robots or response.status in GATEWAY_ERRORS):
                raise _Unreachable(f"HTTP {response.status}", response)
            if response.status < 300:
                return url, response.body
            location = response.headers.get("Location") if response.status < 400 else None
            target = absolute(location.decode(errors="replace"), url) if location else None
            if target is None:
                break
            url = target
            await sleep(self._options.delay)
        return url, b""

    async def _postpone(self, visit: Visit | None, unreachable: _Unreachable) -> Request:
        reason, response = str(unreachable), unreachable.response
        if visit is None:
            raise Refused(Result(Outcome.ROBOTS, reason))
        wait = retry_after(response) if response and response.status in SLOW_DOWN else None
        with self._state.guarded():
            self._throttle.silent(visit.host, reason, connected=response is not None)
            if wait is not None:
                self._throttle.asked_to_wait(visit.host, wait, reason)
        visit.postpone(reason)
        if self._throttle.outage:
            await self._probe_connectivity()
        return visit.request

    async def _probe_connectivity(self) -> None:
        """The last host with work may be down alone. One that answered earlier can tell."""
        origin = next((origin for origin in self._probe_origins if self._throttle.is_healthy(host_of(origin))), None)
        if origin is None:
            return
        self._probe_origins.remove(origin)  # so that no other request picks it meanwhile
        with self._state.guarded(), suppress(_Unreachable, Refused):
            self._frontier.rest_host(host_of(origin), 2 * self._options.delay + 1, "asked if the network is up")
            await sleep(self._options.delay)
            await self._download(f"{origin}/robots.txt")
            self._throttle.answered(host_of(origin))
        self._probe_origins.append(origin)
