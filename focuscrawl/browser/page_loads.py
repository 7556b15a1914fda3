"""Answers all that a page in the browser asks for, through Scrapy's downloader and by the crawl's rules."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache
from playwright.async_api import Error, Frame, Route
from playwright.async_api import Request as Asked
from scrapy.http import Response

from focuscrawl.login.accounts import Accounts
from focuscrawl.login.session import ANONYMOUS
from focuscrawl.middlewares.subrequests import MAX_REDIRECTS, HostAway, Subrequests, redirect_target, subrequest
from focuscrawl.parsing.urls import absolute, host_of, key_of, origin_of, site_of
from focuscrawl.records import Outcome, Result
from focuscrawl.runtime.failures import TOO_LARGE, result_for
from focuscrawl.runtime.options import Options
from focuscrawl.runtime.visit import Refused, Visit
from focuscrawl.scheduler.addresses import address_refusal
from focuscrawl.scheduler.url_filter import UrlFilter
from focuscrawl.terminal import printable

MAX_CACHED_BYTES = 64 * 2**20
PATIENCE = 4  # times the page's own seconds that may go to waiting for hosts' turns
_DATA = ("xhr", "fetch")
_LOADED = ("script", "other", *_DATA)  # a worker's script may count as "other"
# Scrapy sets these for itself.
_NOT_SENT = ("user-agent", "accept-encoding", "cookie", "host", "connection", "content-length", "proxy-", "sec-")
_NOT_RETURNED = frozenset({"content-length", "content-encoding", "transfer-encoding", "link", "refresh", "alt-svc"})
_CORS = "access-control-allow-origin"


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> "Answer":
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        headers = {name: value for name, value in headers.items() if name not in _NOT_RETURNED}
        if cookies := response.headers.getlist("Set-Cookie"):
            headers["set-cookie"] = b"\n".join(cookies).decode("latin-1")
        # Where the site says nothing, Playwright would let every origin read the answer.
        headers.setdefault(_CORS, "https://nobody.invalid")
        return cls(response.status, headers, response.body)


ScriptCache = LRUCache[tuple[str, str], Answer]  # by the page's origin and the script's URL


def script_cache() -> ScriptCache:
    """A site's pages share their scripts, and each download would cost a turn."""
    return LRUCache(MAX_CACHED_BYTES, getsizeof=lambda answer: len(answer.body) + 2_000)


class PageLoads:
    """The requests of one page."""

    def __init__(
        self,
        options: Options,
        url_filter: UrlFilter,
        accounts: Accounts,
        subrequests: Subrequests,
        cache: ScriptCache,
        visit: Visit,
        response: Response,
    ) -> None:
        self.main_frame: Frame | None = None
        self.moved_to = ""  # where a script sent the page
        self.shortfall = ""  # the first thing that the page asked for in vain
        self.postponed = ""  # why a later try would get more
        self.active_at = time.monotonic()
        self.deadline = self.active_at + options.max_render_seconds
        self._latest = self.deadline + PATIENCE * options.max_render_seconds
        self._options, self._filter, self._accounts = options, url_filter, accounts
        self._subrequests, self._cache, self._visit = subrequests, cache, visit
        self._document: Answer | None = Answer.of(response)
        self._origin = origin_of(visit.entry.url)
        self._requests_left = options.max_render_requests
        self._bytes_left = options.max_render_bytes
        self._under_way: set[asyncio.Task[Answer | None]] = set()
        self._open = True
        self._paths: set[str] = set()
        self._novel: set[asyncio.Task[Answer | None]] = set()
        self._news_at = self.active_at

    @property
    def busy(self) -> bool:
        return bool(self._under_way)

    @property
    def awaits_news(self) -> bool:
        """Whether the page waits for a path that it had not asked for before, unlike one that polls."""
        return bool(self._novel & self._under_way)

    @property
    def news_at(self) -> float:
        """When it last did."""
        return time.monotonic() if self.awaits_news else self._news_at

    def stop(self) -> None:
        self._open = False
        for task in self._under_way:
            task.cancel()

    async def serve(self, route: Route) -> None:
        with suppress(Error):  # the page is gone
            answer = await self._answer(route.request)
            if answer is None:
                await route.abort("blockedbyclient")
            else:
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)

    async def _answer(self, asked: Asked) -> Answer | None:
        if asked.is_navigation_request():
            return self._navigate(asked)
        if asked.resource_type == "stylesheet":  # text needs no styles, but a loader may wait for them
            return Answer(200, {"content-type": "text/css"}, b"")
        url = absolute(asked.url)
        if url is None or asked.resource_type not in _LOADED or not self._open:
            return None
        task = asyncio.create_task(self._load(asked, url))
        self._under_way.add(task)
        if (path := url.partition("?")[0]) not in self._paths and self._requests_left > 0:
            self._paths.add(path)
            self._novel.add(task)
        await asyncio.wait([task])
        self._news_at = self.news_at
        self._novel.discard(task)
        self._under_way.discard(task)
        answer = None if task.cancelled() else task.result()
        if answer:
            self.active_at = time.monotonic()
        return answer

    def _navigate(self, asked: Asked) -> Answer | None:
        """Only the page itself is shown. Its frames, and where it moves to, are queued like any link."""
        if asked.frame is not self.main_frame:
            return None
        document, self._document = self._document, None
        url = absolute(asked.url)
        if not document and url and asked.method == "GET" and key_of(url) != self._visit.entry.key:
            self.moved_to = self.moved_to or url
        return document or Answer(204, {}, b"")  # which leaves the page as it is

    async def _load(self, asked: Asked, url: str) -> Answer | None:
        is_script = asked.resource_type == "script"
        if is_script and (cached := self._cache.get((self._origin, url))):
            return cached
        try:
            answer = await self._follow(asked, url)
        except HostAway as away:
            self._fall_short(url, str(away))
            if site_of(url) == site_of(self._origin):
                self.postponed = str(away)
            return None
        except Exception as error:
            result = result_for(error, 0)
            self._fall_short(url, "larger than FOCUS_MAX_RENDER_BYTES" if result is TOO_LARGE else result.reason)
            return None
        if answer.status >= 400:
            self._fall_short(url, f"HTTP {answer.status}")
        elif is_script and "no-store" not in answer.headers.get("cache-control", ""):
            with suppress(ValueError):  # larger than the whole cache
                self._cache[self._origin, url] = answer
        return answer

    async def _follow(self, asked: Asked, url: str) -> Answer:
        """The browser would follow a redirect without asking us, and get nowhere."""
        first, method, body = origin_of(url), asked.method, asked.post_data_buffer
        headers = {name: value for name, value in asked.headers.items() if not name.startswith(_NOT_SENT)}
        for _ in range(MAX_REDIRECTS):
            response = await self._download(url, method, headers, body)
            target = redirect_target(response)
            if target is None:
                answer = Answer.of(response)
                # The browser takes the answer for the first origin's, so its own check would let this through.
                foreign = asked.resource_type in _DATA and origin_of(url) not in (first, self._origin)
                if foreign and answer.headers[_CORS] not in ("*", self._origin):
                    raise _refused(f"it redirects to {origin_of(url)}, which does not let the page read it")
                return answer
            if origin_of(target) != origin_of(url):
                headers = {name: value for name, value in headers.items() if name in ("accept", "origin")}
            if response.status not in (307, 308):
                method, body = "GET", None
            url = target
        raise _refused("too many redirects")

    async def _download(self, url: str, method: str, headers: dict[str, str], body: bytes | None) -> Response:
        self._check(url, method)
        self._requests_left -= 1
        accounts = self._accounts
        account = accounts.of(url)
        # Another site's page must not act in the user's name.
        anonymous = account is not None and account is not accounts.of(self._origin)
        meta = {
            ANONYMOUS: anonymous,
            "dont_merge_cookies": anonymous,
            "download_maxsize": self._bytes_left,
            "download_timeout": self._options.max_render_seconds,
        }
        request = subrequest(url, meta, method=method, headers=headers, body=body)
        response = await self._subrequests.run(self._visit, request, self._give_time)
        self._bytes_left -= len(response.body)
        if self._bytes_left < 0:
            self.stop()  # those still waiting for their turn were allowed more
            self.shortfall = self.shortfall or "it loads more than FOCUS_MAX_RENDER_BYTES"
        self._visit.unauthorized |= response.status == 401 and account is not None and not anonymous
        return response

    def _check(self, url: str, method: str) -> None:
        if self._requests_left <= 0:
            raise _refused("the page makes more requests than FOCUS_MAX_RENDER_REQUESTS")
        if self._bytes_left <= 0:
            raise _refused("the page loads more than FOCUS_MAX_RENDER_BYTES")
        if method not in ("GET", "HEAD") and (method != "POST" or site_of(url) != site_of(self._origin)):
            raise _refused(f"a crawler sends no {method} there")
        if refusal := self._filter.resource_refusal(url):
            raise Refused(refusal)
        # A seed opens a private host to the crawl, not to every page on the web.
        if host_of(url) != self._visit.host and address_refusal(url, ()) and not address_refusal(self._origin, ()):
            raise _refused("a public page may load nothing from a private address")

    def _give_time(self, seconds: float) -> None:
        self.deadline = min(self.deadline + seconds, self._latest)

    def _fall_short(self, url: str, why: str) -> None:
        self.shortfall = self.shortfall or printable(f"{url.partition('?')[0][:200]} was not loaded: {why}")


def _refused(reason: str) -> Refused:
    return Refused(Result(Outcome.OVER_LIMIT, reason))
