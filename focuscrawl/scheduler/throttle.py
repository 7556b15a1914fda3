"""How each host is doing, and so how long it is left alone.

When a host stops answering, either it is gone or the network is. Its URLs are not to blame in either
case, so they stay queued. A host that is gone is set aside, so that the run can end. While no host
answers at all, none is set aside: the crawl waits for the network.
"""

import logging
import time
from collections import deque
from dataclasses import dataclass

from cachetools import LRUCache
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import sleep

from focuscrawl.errors import FocusError
from focuscrawl.frontier.base import Frontier, RestCause
from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.parsing.urls import site_of_host
from focuscrawl.runtime.options import Options
from focuscrawl.runtime.visit import Visit

logger = logging.getLogger(__name__)

MAX_HOSTS = 50_000
TRIES_IF_SILENT = 4
TRIES_IF_BUSY = 6  # it answers, but with an error
MAX_BACKOFF = 30.0
BACK_OFF_WEIGHT = 0.01
SET_ASIDE_SECONDS = 1800.0
MAX_REST = 86_400.0
FAILURES_BEFORE_BACKOFF = 30
_SHORTEST_PACE = 0.001
WAITS_IF_WALL_MAY_PASS = (5.0, 15.0, 30.0)
FIRST_WALL_REST = 120.0


@dataclass(slots=True)
class _Host:
    latency: float = 0.0
    trusted: bool = False  # it has answered, and has not been silent while others answered
    in_doubt: bool = False  # a request failed, so robots.txt is asked before another URL is spent
    failures: int = 0  # of pages, in a row
    silences: int = 0  # of robots.txt, in a row
    silent_at: float = 0.0
    asked_to_wait: bool = False


class Throttle:
    def __init__(self, frontier: Frontier, options: Options, settings: BaseSettings) -> None:
        self._frontier = frontier
        self._options = options
        self._slots = settings.getdict("DOWNLOAD_SLOTS")
        self._target_concurrency = settings.getfloat("AUTOTHROTTLE_TARGET_CONCURRENCY") or 1.0
        self._max_delay = settings.getfloat("AUTOTHROTTLE_MAX_DELAY")
        self._first_latency = settings.getfloat("AUTOTHROTTLE_START_DELAY") * self._target_concurrency
        self._hosts: LRUCache[str, _Host] = LRUCache(MAX_HOSTS)
        self._answered_at = 0.0
        self._outage_since: float | None = None
        self._promised_until = 0.0
        self._backing_off: deque[tuple[float, str]] = deque(maxlen=64)  # until when, and the site

    def delay_after(self, host: str) -> float:
        """The delay that a host gets after a response."""
        options = self._options
        # With several requests at a time the frontier's gap between starts is the only delay.
        delay = options.delay if options.host_concurrency == 1 else 0.0
        if options.autothrottle:
            slowed = min(self._state(host).latency / self._target_concurrency, self._max_delay)
            delay = slowed if slowed > options.delay else delay
        return max(delay, self._slot_setting(host, "delay"))

    def spacing(self, host: str, rules: RobotsRules | None) -> float:
        """For a request that is made on the side, and which the frontier so does not space."""
        return max(self.delay_after(host), self._options.delay, rules.crawl_delay if rules else 0)

    async def must_requeue(self, host: str, crawl_delay: float) -> bool:
        """Whether a URL goes back to the frontier, now that its lease has served to read one of the site's files."""
        delay = self.delay_after(host)
        if crawl_delay > self._options.max_host_wait:
            # Were it put back, a run might end without one page of this host.
            await sleep(delay)
            return False
        return bool(delay or crawl_delay or self._options.delay)

    def is_narrowed(self, host: str) -> bool:
        """Whether DOWNLOAD_SLOTS allows the host fewer requests at a time than others get."""
        return 0 < self._slot_setting(host, "concurrency") < self._options.host_concurrency

    def pace(self, host: str, crawl_delay: float) -> None:
        """A paced host gets one request at a time."""
        self._frontier.pace_host(host, max(crawl_delay, _SHORTEST_PACE if self.is_narrowed(host) else 0))

    def _slot_setting(self, host: str, name: str) -> float:
        return float(self._slots.get(host.partition(":")[0], {}).get(name, 0))

    def delay_left(self, visit: Visit) -> float:
        """The delay began with the host's answer, not when we were done with the page."""
        if visit.answered_at is None:
            return 0.0
        return max(self.delay_after(visit.host) - (time.monotonic() - visit.answered_at), 0.0)

    def worth_waiting(self, seconds: float) -> bool:
        """Whether a run with nothing else to do waits that long for a host, rather than end."""
        longest = max(self._options.max_host_wait, self._options.delay, self._promised_until - time.monotonic())
        if seconds <= longest + 1:
            return True
        # The frontier knows, also when another worker or an earlier run was told.
        resting = self._frontier.resting_hosts(100)
        return any(host.cause is RestCause.ASKED and host.seconds <= self._options.max_retry_after for host in resting)

    def site_weights(self) -> dict[str, float]:
        """Weaker links wait for a host's usual delay, but not for one that has just failed: it may be dead."""
        now = time.monotonic()
        return {site: BACK_OFF_WEIGHT for until, site in self._backing_off if until > now}

    @property
    def outage(self) -> bool:
        return self._outage_since is not None

    def check_outage(self) -> None:
        """For a run that has nothing more to wait for."""
        if self.outage:
            raise FocusError("No host has answered for FOCUS_MAX_OUTAGE seconds. Run again to go on.")

    @property
    def asked_in_vain(self) -> bool:
        """Whether this run has asked hosts, and none has answered."""
        return not self._answered_at and any(host.silences for host in self._hosts.values())

    def in_doubt(self, host: str) -> bool:
        return self._state(host).in_doubt

    def is_healthy(self, host: str) -> bool:
        state = self._state(host)
        return not (state.in_doubt or state.asked_to_wait)

    def answered(self, host: str, latency: float | None = None) -> None:
        """`latency` is a page's; robots.txt has none, since it says little about the pages."""
        state = self._state(host)
        state.trusted, state.in_doubt, state.silences = True, False, 0
        if latency is not None:
            state.latency, state.failures = max(latency, (state.latency + latency) / 2), 0
        if self._options.autothrottle:
            self._promise(min(state.latency / self._target_concurrency, self._max_delay))
        self._answered_at = time.monotonic()
        if self.outage:
            logger.info("Hosts are answering again.")
            self._outage_since = None
            for other in self._hosts.values():  # it may not have been their fault, so each has two more tries
                other.silences = min(other.silences, TRIES_IF_SILENT - 2)

    def page_failed(self, host: str, reason: str) -> None:
        state = self._state(host)
        state.in_doubt = True
        state.failures += 1
        if state.failures > FAILURES_BEFORE_BACKOFF:
            self._back_off(host, _doubling(state.failures - FAILURES_BEFORE_BACKOFF), reason, RestCause.SILENT)

    def walled(self, host: str, reason: str, times: int, *, may_pass: bool) -> None:
        """It has refused everything, so many `times` in a row. A run waits only for errors that tend to pass."""
        self._state(host).in_doubt = not may_pass  # its robots.txt may have been refused too
        waits = WAITS_IF_WALL_MAY_PASS if may_pass else ()
        if times <= len(waits):
            self._back_off(host, waits[times - 1], reason, RestCause.WALLED)
        else:
            first = max(FIRST_WALL_REST, 2 * self._options.max_host_wait)
            seconds = min(first * 4 ** min(times - len(waits) - 1, 10), MAX_REST)
            self._frontier.rest_host(host, seconds, reason, cause=RestCause.WALLED, until_next_run=True)

    def walled_at_end(self, host: str, reason: str) -> None:
        """So that `status` names it until the next run. Other workers are kept off it only briefly."""
        seconds = FIRST_WALL_REST if self._frontier.shared else 30 * MAX_REST
        self._frontier.rest_host(host, seconds, reason, cause=RestCause.WALLED, until_next_run=True)

    def asked_to_wait(self, host: str, seconds: float, reason: str) -> None:
        self._state(host).asked_to_wait = True
        self._frontier.rest_host(host, min(seconds, MAX_REST), f"{reason}; it asked us to wait", cause=RestCause.ASKED)

    def silent(self, host: str, reason: str, *, connected: bool) -> None:
        """Its robots.txt could not be read."""
        state, now = self._state(host), time.monotonic()
        state.in_doubt = True
        state.silences += 1
        if state.trusted and state.silences > 1:
            if self._answered_at < state.silent_at:
                self._note_outage(now)
            elif state.silences > 2:
                state.trusted = False
        state.silent_at = now
        cause = RestCause.OFFLINE if self.outage else RestCause.SILENT
        waiting_for_network = self._outage_since is not None and now - self._outage_since < self._options.max_outage
        if waiting_for_network or state.silences < (TRIES_IF_BUSY if connected else TRIES_IF_SILENT):
            self._back_off(host, _doubling(state.silences), reason, cause)
        else:
            delay = min(SET_ASIDE_SECONDS * max(state.silences - TRIES_IF_BUSY, 1), MAX_REST)
            self._frontier.rest_host(host, delay, reason, cause=cause, until_next_run=True)

    def _note_outage(self, now: float) -> None:
        if not self.outage:
            self._outage_since = now
            logger.warning(
                "No host is answering: the network may be down. The queue is safe; waiting up to %g seconds.",
                self._options.max_outage,
            )

    def _back_off(self, host: str, seconds: float, reason: str, cause: RestCause) -> None:
        self._frontier.rest_host(host, seconds, reason, cause=cause, until_next_run=True)
        self._promise(seconds)
        self._backing_off.append((time.monotonic() + seconds, site_of_host(host)))

    def _promise(self, seconds: float) -> None:
        self._promised_until = max(self._promised_until, time.monotonic() + seconds)

    def _state(self, host: str) -> _Host:
        return self._hosts.setdefault(host, _Host(self._first_latency))


def _doubling(times: int) -> float:
    return min(2.0 ** min(times - 1, 10), MAX_BACKOFF)
