"""The download handlers: Scrapy's, at less cost for each connection."""

from pathlib import Path
from typing import Any

import certifi
from OpenSSL import SSL
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.internet.ssl import CertificateOptions, platformTrust
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from focuscrawl.runtime.internals import keep_connections, use_tls_policy, verified_connection
from focuscrawl.runtime.options import setting

_TUNING = ("DOWNLOAD_TLS_MIN_VERSION", "DOWNLOAD_TLS_MAX_VERSION", "DOWNLOADER_CLIENT_TLS_CIPHERS")


@implementer(IPolicyForHTTPS)
class _SharedTrust:
    def __init__(self, extra_certificates: str | None) -> None:
        self._options = CertificateOptions(trustRoot=platformTrust(), fixBrokenPeers=True)  # type: ignore[no-untyped-call]
        context = self._options.getContext()
        context.set_cipher_list(b"DEFAULT")
        context.set_options(SSL.OP_LEGACY_SERVER_CONNECT)
        for bundle in filter(None, (certifi.where(), extra_certificates)):
            context.load_verify_locations(Path(bundle).expanduser())

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return verified_connection(self._options, hostname.decode("ascii"))


class HttpHandler(HTTP11DownloadHandler):
    """Scrapy keeps as many connections to a proxy as to one host, so nearly every request would open a new one."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        keep_connections(self, crawler.settings.getint("CONCURRENT_REQUESTS"))


class HttpsHandler(HTTP11DownloadHandler):
    """It has one set of trusted certificates for the whole crawl.

    Scrapy reads the system's bundle again for every connection, which costs more CPU than a page does,
    and finds no bundle on macOS or Windows.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        tuned = any(settings.getpriority(name) for name in _TUNING)
        if settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES") and not tuned:
            use_tls_policy(self, _SharedTrust(setting(settings, "FOCUS_CA_CERTS")))
