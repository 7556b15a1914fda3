"""Everything private to Scrapy and Twisted that we touch. The crawl tests fail if one of these names changes."""

import signal
from functools import lru_cache
from typing import Any
from urllib.request import proxy_bypass

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies, httpproxy
from scrapy.utils import _compression
from scrapy.utils._compression import _DecompressionMaxSizeExceeded
from twisted.internet._sslverify import ClientTLSOptions
from twisted.internet.ssl import CertificateOptions

from focuscrawl.parsing.urls import suffix_list

# The libraries that Scrapy has chosen for this Python.
brotli: Any = vars(_compression)["brotli"]
zstd: Any = vars(_compression)["zstd"]
# In a request's meta: that its proxy came from the environment, and which proxy its credentials are for.
SCHEME_PROXY, AUTH_PROXY = "_scheme_proxy", "_auth_proxy"


def wake_engine(crawler: Crawler) -> None:
    """Have the engine ask the scheduler now; left alone it would sleep up to five seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def in_progress(crawler: Crawler) -> set[Request]:
    """A request is here until its callback, and every pipeline of its items, has run. No signal says this."""
    slot = crawler.engine._slot
    return slot.inprogress if slot else set()


def is_closing(crawler: Crawler) -> bool:
    """Whether the engine only waits for the requests under way."""
    slot = crawler.engine._slot
    return slot is not None and slot.closing is not None


def was_interrupted() -> bool:
    """Scrapy swaps its handler at the first Ctrl-C: the only sign of it that shows while the reactor is blocked."""
    return getattr(signal.getsignal(signal.SIGINT), "__name__", "").startswith("_signal_kill")


def keep_cookies_offline() -> None:
    """Scrapy would download the public suffix list, blocking, when it sees the first cookie."""
    cookies._split_domain = suffix_list()


def remember_proxy_bypass() -> None:
    """Behind a proxy, Scrapy would read the whole environment for `no_proxy` again with every request."""
    vars(httpproxy)["proxy_bypass"] = lru_cache(10_000)(proxy_bypass)


def unpacked_too_large(error: BaseException) -> bool:
    return isinstance(error.__cause__, _DecompressionMaxSizeExceeded)


def keep_connections(handler: HTTP11DownloadHandler, count: int) -> None:
    """At least so many idle ones to each server, if they were ever in use at once."""
    handler._pool.maxPersistentPerHost = max(handler._pool.maxPersistentPerHost, count)


def use_tls_policy(handler: HTTP11DownloadHandler, policy: Any) -> None:
    handler._contextFactory = policy


def verified_connection(options: CertificateOptions, hostname: str) -> ClientTLSOptions:
    """Twisted's public way builds a new context, and so reads the certificates again, for each host."""
    return ClientTLSOptions(options.clientConnectionForTLS, hostname)
