"""Failed downloads go back to the frontier, where they wait their turn and their host's delay."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError, ResponseDataLossError
from scrapy.http import Response
from scrapy.utils.misc import load_object

from focuscrawl.records import RETRY_DISCOUNT
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.failures import describe
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit, header_text

SLOW_DOWN = {429, 503}
GATEWAY_ERRORS = {502, 503, 504}  # what a proxy answers when its network is down
TRIES_WHEN_TOLD_TO_WAIT = 10
# Other URLs go first, so that a host's bad spell does not use up all the tries of one.


def retry_after(response: Response) -> float | None:
    """The seconds that a `Retry-After` header asks for."""
    value = header_text(response.headers, "Retry-After").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    until = _unix_time(value)
    if until is None:
        return None
    # A date is on the server's clock, which may differ from ours.
    now = _unix_time(header_text(response.headers, "Date")) or time.time()
    return max(until - now, 0.0)


def _unix_time(date: str) -> float | None:
    try:
        parsed = parsedate_tz(date)
        return mktime_tz(parsed) if parsed else None
    except (ValueError, OverflowError):
        return None


def _breaks_off(response: Response) -> bool:
    """With no length to check, only the markup shows that a connection broke. The last try is believed."""
    if response.status != 200 or "partial" not in response.flags or "download_stopped" in response.flags:
        return False
    return b"<html" in response.body[:2048].lower() and not re.search(rb"(?i)</(?:body|html)", response.body[-16384:])


class RetryLaterMiddleware(Component):
    """Stands just before Scrapy's own, which still retries what does not come from the scheduler."""

    def _setup(self, services: Services) -> None:
        settings, self._throttle = self._crawler.settings, services.throttle
        self._enabled = settings.getbool("RETRY_ENABLED")
        self._times = settings.getint("RETRY_TIMES")
        self._statuses = set(map(int, settings.getlist("RETRY_HTTP_CODES")))
        self._errors = tuple(map(load_object, settings.getlist("RETRY_EXCEPTIONS")))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = self._visits.of(request)
        if visit is None:
            return response
        throttle, status, reason = self._throttle, response.status, f"HTTP {response.status}"
        wait = retry_after(response) if status in SLOW_DOWN else None
        if status == 429 and wait is None:
            wait = 2.0 ** (visit.entry.attempts + 1)
        with self._state.guarded():
            if wait is None and status in GATEWAY_ERRORS:
                throttle.page_failed(visit.host, reason)
            else:
                throttle.answered(visit.host, request.meta.get("download_latency", 0.0))
            if wait is not None:
                throttle.asked_to_wait(visit.host, wait, reason)
        if status not in self._statuses:
            return (_breaks_off(response) and self._again(visit, "the page broke off")) or response
        visit.failure = reason
        told_to_wait = "Retry-After" in response.headers and wait is not None
        return self._again(visit, reason, TRIES_WHEN_TOLD_TO_WAIT if told_to_wait else 0) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        visit = self._visits.of(request)
        if visit is None or visit.postponed or not isinstance(exception, self._errors):
            return None
        visit.failure = describe(exception)
        # After the headers the host is known to be there, whatever became of the body.
        trickled = isinstance(exception, DownloadTimeoutError) and "download_latency" in request.meta
        if not isinstance(exception, ResponseDataLossError):
            with self._state.guarded():
                self._throttle.page_failed(visit.host, describe(exception))
        # One more try tells an endless reply from a network that dropped half-way.
        if trickled and visit.entry.attempts:
            request.meta["dont_retry"] = True
        return self._again(visit, describe(exception))

    def _again(self, visit: Visit, reason: str, at_least: int = 0) -> Request | None:
        meta, entry = visit.request.meta, visit.entry
        allowed = max(meta.get("max_retry_times", self._times), at_least)
        if not self._enabled or meta.get("dont_retry") or entry.attempts >= allowed:
            meta["dont_retry"] = True
            return None
        self._crawler.stats.inc_value("retry/count")
        entry.attempts += 1
        entry.score *= RETRY_DISCOUNT
        return visit.postpone(f"{reason} at attempt {entry.attempts}")
