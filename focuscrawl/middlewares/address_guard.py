"""Keeps every download, robots.txt and its redirects too, out of private networks."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from scrapy import Request
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from focuscrawl.parsing.urls import absolute, hostname_of
from focuscrawl.records import Result
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Refused

_USER_INFO = re.compile(rb"^((?:https?:)?//)[^/\\?#]*@", re.IGNORECASE)
AddressCheck = Callable[[str, Iterable[str]], Result | None]
Resolver = Callable[[str], Awaitable[list[str]]]


class _Answers:
    """Collects what Twisted's resolver finds."""

    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.complete: Deferred[list[str]] = Deferred()

    def resolutionBegan(self, resolution: Any) -> None:
        """Part of the interface; there is nothing to prepare."""

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.complete.callback(self.addresses)


async def resolve_as_scrapy_will(hostname: str) -> list[str]:
    """Scrapy caches this answer and connects by it, so a name cannot change its address in between."""
    from twisted.internet import reactor  # importing it earlier would install the wrong one

    answers = _Answers()
    reactor.nameResolver.resolveHostName(answers, hostname)
    return await maybe_deferred_to_future(answers.complete)


async def download_refusal(url: str, check: AddressCheck, *, proxied: bool, resolve: Resolver) -> Result | None:
    """Behind a proxy, names are the proxy's to resolve."""
    refusal = check(url, ())
    if refusal or proxied:
        return refusal
    addresses = await resolve(hostname_of(url))
    if not addresses:
        raise CannotResolveHostError(hostname_of(url))
    return check(url, addresses)


class AddressGuardMiddleware(Component):
    def _setup(self, services: Services) -> None:
        self._check = services.url_filter.address_refusal

    async def process_request(self, request: Request) -> None:
        url = absolute(request.url)
        if url is None:  # not http or https: the scheduler sends none, and a project's own downloads are its affair
            return
        proxied = bool(request.meta.get("proxy"))
        if refusal := await download_refusal(url, self._check, proxied=proxied, resolve=resolve_as_scrapy_will):
            raise Refused(refusal)

    def process_response(self, request: Request, response: Response) -> Response:
        """A password in a redirect's target is never sent, and Scrapy would log it."""
        location = response.headers.get("Location")
        if location and b"@" in location:
            response.headers["Location"] = _USER_INFO.sub(rb"\1", location)
        return response
