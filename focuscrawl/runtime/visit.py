"""One leased URL on its way through Scrapy."""

import time
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers

from focuscrawl.frontier.base import Lease
from focuscrawl.parsing.urls import host_of
from focuscrawl.parsing.user_agent import AGENT
from focuscrawl.records import Document, Entry, Link, Page, RawResponse, Result


class Refused(IgnoreRequest):
    """A request that we will not send."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.reason)
        self.result = result


def header_pairs(headers: Headers) -> list[tuple[str, str]]:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, values in headers.items() for value in values]


def header_text(headers: Headers | None, name: str) -> str:
    """The last value, or an empty string."""
    return ((headers.get(name) if headers else None) or b"").decode("latin-1")


@dataclass(eq=False)
class Visit:
    """Components write here what they found. `results.py` decides from that how the URL ends."""

    lease: Lease
    request: Request
    began_at: float = field(default_factory=time.monotonic)
    holds_host: bool = True  # until its lease is released, so that the host may be asked for another URL
    answered_at: float | None = None  # when the host's part ended, on the monotonic clock
    postponed: str = ""  # why it is to be fetched later

    # Publishers' wishes
    agent: str = AGENT  # the name by which they address this crawler
    purpose: str = ""
    site_directives: list[tuple[str, str]] = field(default_factory=list)  # what the site's files say, as headers would

    # The download
    captured_at: float | None = None  # of an imported response, in Unix time
    status: int = 0
    headers: Headers | None = None
    error: BaseException | None = None
    failure: str = ""  # why it failed, if in a way that is worth a retry
    challenge: str = ""  # whose bot protection answered in the site's place
    successor: Request | None = None  # a redirect, or another middleware's retry

    # Parsing and rendering
    raw: RawResponse | None = None
    page: Page | None = None
    sitemap_summary: str = ""  # set if the response was a sitemap or a feed
    unreadable: Result | None = None  # why the response gives no page
    remark: str = ""  # what rendering has to say about the page
    unauthorized: bool = False  # its own site answered one of its scripts' requests with 401

    # Scoring
    moved_to: str = ""  # the page is only a redirect
    original: Document | None = None  # the page that this one copies
    relevance: float | None = None
    requested: dict[int, Link] = field(default_factory=dict)  # by another spider's callback, not yet queued

    # The pipelines
    document: Document | None = None
    objection: str = ""  # why the document is not kept
    stored: bool = False

    @property
    def entry(self) -> Entry:
        return self.lease.entry

    @property
    def host(self) -> str:
        return host_of(self.entry.url)

    def directives(self, headers: Headers | None) -> list[tuple[str, str]]:
        """All that is said about the page outside its body."""
        return [*self.site_directives, *header_pairs(headers or Headers())]

    def postpone(self, reason: str) -> Request:
        """Have the URL queued again. A downloader middleware returns the request that this gives."""
        self.postponed = reason
        return self.request


class Visits(dict[Request, Visit]):
    """The visits under way. Other requests, such as those for robots.txt, have none."""

    def of(self, request: Request | None) -> Visit | None:
        return self.get(request) if request else None
