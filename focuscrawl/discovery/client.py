"""Asking a search API for JSON: one request at a time, few of them, each bounded in time and size."""

import json
import logging
import re
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Mapping
from concurrent.futures import Future, wait
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib import request
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from focuscrawl.parsing.urls import absolute, host_of
from focuscrawl.terminal import printable

logger = logging.getLogger(__name__)

# Wikimedia allows a client that gives no contact about ten requests a minute.
MAX_REQUESTS = 10
MAX_REPLY_BYTES = 4 * 2**20
MAX_WAIT_SECONDS = 60.0  # for a busy server, in all
MAX_ATTEMPTS = 4
_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (429, 502, 503, 504)


class EngineFailed(Exception):
    """An engine gave no usable answer. The message continues a sentence that begins with its name."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(printable(message))
        self.status = status


class Stopped(Exception):
    """The crawl was told to stop."""


class _Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes


class Client:
    def __init__(self, url: str, user_agent: str, tls: ssl.SSLContext, timeout: float, stop: threading.Event) -> None:
        # Some of an API's URL may be secret: its password, and a token in its query.
        self.url, _, query = (absolute(url) or "").partition("?")
        self.requests_left = MAX_REQUESTS
        self._parameters = dict(parse_qsl(query))
        self._headers = {"User-Agent": user_agent, "Accept": "application/json"}
        if (parts := urlsplit(url)).username is not None:
            secret = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            self._headers["Authorization"] = f"Basic {b64encode(secret.encode()).decode()}"
        self._timeout = timeout
        self._stop = stop
        self._waited = 0.0
        # Not `build_opener`, which would add file: and ftp: and follow redirects anywhere.
        self._opener = request.OpenerDirector()
        for handler in (request.ProxyHandler(), request.HTTPHandler(), request.HTTPSHandler(context=tls)):
            self._opener.add_handler(handler)

    def ask(self, parameters: Mapping[str, object]) -> dict[str, Any]:
        query = urlencode({**self._parameters, **parameters})
        for attempt in range(1, MAX_ATTEMPTS + 1):
            reply = self._fetch(f"{self.url}?{query}")
            if reply.status in _REDIRECTS:
                self._move(reply.headers.get("Location", ""))
                problem = "redirects again and again"
                continue
            data = _json_object(reply.body) if reply.status == 200 else {}
            error = data.get("error")
            code = error.get("code") if isinstance(error, dict) else None
            if reply.status == 200 and code not in ("maxlag", "ratelimited"):
                return data
            problem = f"is busy ({code})" if code else f"answered with HTTP {reply.status}"
            if not code and reply.status not in _BUSY:
                raise EngineFailed(problem, reply.status)
            if attempt == MAX_ATTEMPTS or self.requests_left <= 0:
                break
            self._rest(_retry_after(reply.headers, default=2.0 ** (attempt - 1)), problem)
        raise EngineFailed(problem)

    def _move(self, location: str) -> None:
        target = (absolute(location, self.url) or "").partition("?")[0]
        same_server = target.split("/")[:3] in (self.url.split("/")[:3], ["https:", "", host_of(self.url)])
        if not same_server:
            raise EngineFailed(f"redirects to {target or 'no web address'}, which the settings do not name")
        self.url = target

    def _rest(self, seconds: float, problem: str) -> None:
        self._waited += seconds
        if self._waited > MAX_WAIT_SECONDS:
            raise EngineFailed(f"{problem} and asks for a wait of {seconds:.0f} s")
        logger.info("%s %s; asking again in %.0f s", self.url, problem, seconds)
        if self._stop.wait(seconds):
            raise Stopped

    def _fetch(self, url: str) -> _Reply:
        """Waits on a thread, because a socket's time-out bounds neither a name look-up nor a trickle."""
        if self._stop.is_set():
            raise Stopped
        self.requests_left -= 1
        deadline = time.monotonic() + self._timeout
        future: Future[_Reply] = Future()
        threading.Thread(target=self._download, args=(url, deadline, future), daemon=True).start()
        while not wait([future], timeout=0.1).done:
            if self._stop.is_set():
                raise Stopped
            if time.monotonic() > deadline:
                raise EngineFailed(f"gave no answer within {self._timeout:g} s")
        return future.result()

    def _download(self, url: str, deadline: float, future: Future[_Reply]) -> None:
        try:
            with self._opener.open(request.Request(url, headers=self._headers), timeout=self._timeout + 1) as reply:
                body = bytearray()
                while reply.status == 200 and (chunk := reply.read1(2**16)):
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise EngineFailed(f"sent a reply of more than {MAX_REPLY_BYTES // 2**20} MiB")
                    if time.monotonic() > deadline:
                        raise EngineFailed(f"gave no answer within {self._timeout:g} s")
                future.set_result(_Reply(reply.status, reply.headers, bytes(body)))
        except (OSError, HTTPException, ValueError) as error:
            future.set_exception(EngineFailed(_describe(error)))
        except Exception as error:
            future.set_exception(error)


def _describe(error: Exception) -> str:
    cause = getattr(error, "reason", None)
    cause = cause if isinstance(cause, Exception) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({cause.verify_message}; FOCUS_CA_CERTS adds an authority)"
    if isinstance(cause, OSError):
        return f"cannot be reached ({cause.strerror or cause})"
    # These messages may quote a proxy's password.
    return f"cannot be reached, or did not answer in HTTP ({type(cause).__name__})"


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise EngineFailed("did not answer with the JSON of a search API")
    return data


def _retry_after(headers: Message, default: float) -> float:
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 1.0)
    except (ValueError, OverflowError):
        return default
