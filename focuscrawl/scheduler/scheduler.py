"""Hands Scrapy the most promising URL that politeness allows, and finishes each visit when it is over."""

import time
from itertools import filterfalse

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.exceptions import CloseSpider
from scrapy.utils.asyncio import CallLaterResult, call_later

from focuscrawl.frontier.base import Idle
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.internals import in_progress
from focuscrawl.runtime.lifecycle import Lifecycle
from focuscrawl.runtime.services import Services
from focuscrawl.scheduler.dispatcher import Dispatcher

SLICE_SECONDS = 0.05  # of work before the reactor gets a turn
_ENCODER_POLL_SECONDS = 0.02


class FocusScheduler(Component, BaseScheduler):
    def _setup(self, services: Services) -> None:
        self._lifecycle, self._dispatcher = Lifecycle(self._crawler), Dispatcher(self._crawler)
        self._intake, self._seeder, self._navigator = services.intake, services.seeder, services.navigator
        self._mode, self._concurrency = services.mode, services.options.concurrency
        self._alarm: CallLaterResult | None = None
        self._idle: Idle | None = None  # the frontier's last answer, if that was no lease
        self._crawler.signals.connect(self._name_the_reason, signals.spider_idle)

    def open(self, spider: Spider) -> None:
        with self._state.guarded(bugs_too=True):
            self._lifecycle.start()

    def close(self, reason: str) -> None:
        if self._alarm:
            self._alarm.cancel()
        with self._state.guarded(bugs_too=True):
            self._navigator.follow_rest()
            self._finish_ended()
        self._lifecycle.close(reason)

    def enqueue_request(self, request: Request) -> bool:
        if any(visit.successor is request for visit in self._visits.values()):
            return True  # finishing that visit queues it
        self._idle = None
        with self._state.guarded():
            return self._intake.take(request)
        return False

    def has_pending_requests(self) -> bool:
        if self._state.stopping:
            return bool(self._visits)
        if self._visits or self._state.paused or self._idle is None:
            return True
        with self._state.guarded():
            return self._dispatcher.is_worth_waiting(self._idle) or self._seeder.take_start_urls()
        return True

    def next_request(self) -> Request | None:
        self._idle = None
        with self._state.guarded(bugs_too=True):
            if self._navigator.follow_more():  # no lease may close before its page's links are queued
                self._wake_in(0)
                return None
            self._finish_ended()
            return self._learn_and_dispatch()
        return None

    def _learn_and_dispatch(self) -> Request | None:
        """The models catch up first, so that they choose. A paused crawl still learns, so that labels take effect."""
        deadline = time.monotonic() + SLICE_SECONDS
        while not self._state.stopping and (self._state.paused or self._has_room()):
            if time.monotonic() > deadline:
                self._wake_in(0)
                break
            if self._navigator.maintain():
                continue
            self._lifecycle.poller.caught_up()
            if self._state.paused:
                break
            if self._navigator.encode_links():
                self._wake_in(_ENCODER_POLL_SECONDS)
                break
            answer = self._dispatcher.next()
            if isinstance(answer, Idle):
                self._idle = answer
                self._wake_in(self._dispatcher.ask_again_in(answer))
                break
            if answer:
                return answer
        return None

    def _has_room(self) -> bool:
        """A page counts until it is stored, which bounds what a kill makes the next run fetch again."""
        if 0 < self._concurrency <= len(self._visits) or not self._dispatcher.is_within_budget():
            return False
        if wait := self._dispatcher.wait_for_news():
            self._wake_in(wait)
        return not wait

    def _finish_ended(self) -> None:
        for request in list(filterfalse(in_progress(self._crawler).__contains__, self._visits)):
            visit = self._visits.pop(request)
            if not self._state.failure:  # otherwise the lease stays open, and the next run takes the URL up again
                self._mode.finish(visit)

    def _wake_in(self, seconds: float | None) -> None:
        if seconds is None:
            return
        if self._alarm:
            self._alarm.cancel()
        self._alarm = call_later(seconds, self._state.wake)

    def _name_the_reason(self) -> None:
        if self._state.stopping:
            raise CloseSpider(self._state.reason)
