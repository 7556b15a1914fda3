"""Requests that a visit makes on the side: logging in, and what a rendered page loads.

They have no lease of their own, so their politeness is kept here: one at a time on a site, each after the
host's delay, while the frontier is told to keep off that host.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

from cachetools import FIFOCache
from scrapy import Request, signals
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from focuscrawl.frontier.base import RestCause
from focuscrawl.middlewares.retry import SLOW_DOWN, retry_after
from focuscrawl.middlewares.robots import RobotsMiddleware
from focuscrawl.parsing.urls import absolute, host_of, origin_of, site_of
from focuscrawl.records import Outcome, Result
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.options import DOWNLOAD_SLOT
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Refused, Visit

MAX_REDIRECTS = 10
MAX_REMEMBERED = 10_000
POLL_SECONDS = 0.05
HOLD_SECONDS = 0.5
PAUSE_SECONDS = 10.0  # for a host that is too busy and does not say for how long
_META = {
    "dont_redirect": True,
    "dont_retry": True,
    "dont_cache": True,
    "allow_offsite": True,
    "verbatim_url": True,
    "download_slot": DOWNLOAD_SLOT,
}


class HostAway(Exception):
    """The host has asked for a pause, so the subrequest can be run only later."""


def redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location") if response.status in (301, 302, 303, 307, 308) else None
    return absolute(location.decode(errors="replace"), response.url) if location else None


def subrequest(url: str, meta: Mapping[str, Any] | None = None, **details: Any) -> Request:
    """A request for one hop: whoever sends it follows its redirects."""
    return Request(url, meta={**_META, **(meta or {})}, **details)


class Subrequests(Component):
    def _setup(self, services: Services) -> None:
        self._options, self._frontier, self._throttle = services.options, services.frontier, services.throttle
        self._filter = services.url_filter
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._answered: FIFOCache[str, float] = FIFOCache(MAX_REMEMBERED)  # by site
        self._away_until: FIFOCache[str, float] = FIFOCache(MAX_REMEMBERED)  # by host
        self._began = time.monotonic()
        self._crawler.signals.connect(self._note_answer, signals.request_left_downloader)

    async def run(self, visit: Visit, request: Request, waited: Callable[[float], None] | None = None) -> Response:
        """Raises `Refused`, `HostAway` or a download's error. `waited` is told of each delay before it is taken."""
        url = request.url
        if refusal := self._filter.address_refusal(url):
            raise Refused(refusal)
        robots = self._crawler.get_downloader_middleware(RobotsMiddleware)
        if robots and self._options.obey_robots:
            if self._filter.robots.get(origin_of(url)) is None:
                async with self._turn(visit, url, waited):
                    await robots.process_request(request)
            await robots.process_request(request)  # what is barred need not wait for a turn
        async with self._turn(visit, url, waited):
            response = await self._download(request)
        if response.status in SLOW_DOWN:
            self._pause(host_of(url), response)
        return response

    async def _download(self, request: Request) -> Response:
        # Not through the engine, which would log the URL with any token in it, and count it as a page.
        for _ in range(MAX_REDIRECTS):
            result = await maybe_deferred_to_future(self._crawler.engine.downloader.fetch(request))
            if isinstance(result, Response):
                return result
            request = result
        raise Refused(Result(Outcome.FAILED, "a middleware keeps sending it again"))

    @asynccontextmanager
    async def _turn(self, visit: Visit, url: str, waited: Callable[[float], None] | None) -> AsyncIterator[None]:
        host, site = host_of(url), site_of(url)
        leased = host == visit.host and visit.holds_host
        async with self._turns.setdefault(site, asyncio.Lock()):
            if self._is_away(host, leased=leased):
                raise HostAway(f"{host} has asked us to wait")
            delay = self._delay(url)
            holder = None if leased else asyncio.create_task(self._hold(host, delay))
            try:
                while not leased and self._is_being_visited(host, visit):
                    await asyncio.sleep(POLL_SECONDS)
                last = max(self._answered.get(site, self._began), visit.answered_at or 0 if leased else 0)
                if (left := last + delay - time.monotonic()) > 0:
                    if waited:
                        waited(left)
                    await asyncio.sleep(left)
                yield
            finally:
                if host == visit.host:
                    visit.answered_at = time.monotonic()
                if holder:
                    holder.cancel()
                    self._keep_off(host, self._delay(url))

    def _delay(self, url: str) -> float:
        return self._throttle.spacing(host_of(url), self._filter.robots.get(origin_of(url)))

    async def _hold(self, host: str, delay: float) -> None:
        while True:
            self._keep_off(host, delay + HOLD_SECONDS)
            await asyncio.sleep(HOLD_SECONDS / 2)

    def _keep_off(self, host: str, seconds: float) -> None:
        with self._state.guarded():
            self._frontier.rest_host(host, seconds, "it has just served a part of another page")

    def _is_being_visited(self, host: str, visit: Visit) -> bool:
        downloading = self._crawler.engine.downloader.active
        return any(
            other is not visit and other.host == host and other.answered_at is None and request in downloading
            for request, other in self._visits.items()
        )

    def _is_away(self, host: str, *, leased: bool) -> bool:
        if self._away_until.get(host, 0) > time.monotonic():
            return True
        resting = () if leased else self._frontier.resting_hosts(100)
        return any(away.host == host and away.cause is RestCause.ASKED for away in resting)

    def _pause(self, host: str, response: Response) -> None:
        seconds = retry_after(response)
        if seconds is None and response.status != 429:
            return
        seconds = PAUSE_SECONDS if seconds is None else seconds
        self._away_until[host] = time.monotonic() + seconds
        reason = f"HTTP {response.status}"
        with self._state.guarded():
            self._throttle.asked_to_wait(host, seconds, reason)
        raise HostAway(reason)

    def _note_answer(self, request: Request) -> None:
        if url := absolute(request.url):
            self._answered[site_of(url)] = time.monotonic()
