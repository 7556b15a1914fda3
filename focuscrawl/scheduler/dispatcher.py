"""Takes the next URL from the frontier, and makes a visit of it."""

import time

from scrapy import Request

from focuscrawl.frontier.base import Idle, Lease, RestCause
from focuscrawl.parsing.urls import host_of
from focuscrawl.records import Outcome, Result, Role, StopReason, Tier
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit

NEWS_SECONDS = 1.0  # for which a young crawl waits for a page under way
SHARED_POLL_SECONDS = 0.05  # other workers cannot wake this one
_BLOCK_SECONDS = 365 * 86_400.0
_LOST_REQUEST = Result(Outcome.FAILED, "its callback or arguments could not be stored, and that run has ended")


class Dispatcher(Component):
    def _setup(self, services: Services) -> None:
        self._frontier, self._navigator, self._filter = services.frontier, services.navigator, services.url_filter
        self._throttle, self._sitemaps, self._requests = services.throttle, services.sitemaps, services.requests
        self._mode, self._run = services.mode, services.run

    def is_within_budget(self) -> bool:
        """Whether one more visit fits into `max_pages`. Stops the run once those pages are in."""
        budget = self._navigator.plan.max_pages
        if budget and self._run.pages >= budget:
            self._state.stop(StopReason.MAX_PAGES)
        return not budget or self._run.pages + len(self._visits) < budget

    def wait_for_news(self) -> float:
        """Seconds to hold back the next URL. A young crawl chooses few at a time, as each page may change its mind."""
        most = self._navigator.blind_choices
        if most is None or len(self._visits) < most or not self._mode.learns_as_it_goes:
            return 0.0
        since = time.monotonic() - NEWS_SECONDS  # a slow page is not waited for
        links = (visit for visit in self._visits.values() if visit.entry.role is Role.LINK)
        young = [visit.began_at - since for visit in links if visit.began_at > since]
        return min(young) if len(young) >= most else 0.0

    def next(self) -> Request | Idle | None:
        """None if the URL turned out not to be fetched; the next one may be."""
        if self._mode.supplies:
            return self._mode.supply()
        self._sitemaps.spend()
        lease = self._frontier.lease({**self._navigator.site_weights(), **self._throttle.site_weights()})
        return lease if isinstance(lease, Idle) else self._begin(lease)

    def ask_again_in(self, idle: Idle) -> float | None:
        if self._frontier.shared:
            return SHARED_POLL_SECONDS if idle.wait is None else min(idle.wait, 10 * SHARED_POLL_SECONDS)
        return idle.wait

    def is_worth_waiting(self, idle: Idle) -> bool:
        return bool(idle.leased) or (idle.wait is not None and self._throttle.worth_waiting(idle.wait))

    def _begin(self, lease: Lease) -> Request | None:
        """The filter is asked again, since the rules may have changed while the URL was queued."""
        frontier, entry = self._frontier, lease.entry
        if refusal := self._filter.entry_refusal(entry):
            frontier.finish(lease, refusal)
        elif self._filter.is_blocked(entry.url):  # its host is set aside, so that its links keep their places
            why = "its site is blocked"
            frontier.rest_host(host_of(entry.url), _BLOCK_SECONDS, why, cause=RestCause.BLOCKED, until_next_run=True)
            frontier.retry(lease, "")
        elif entry.role is Role.LINK and entry.tier is not Tier.WAITING and self._filter.weight(entry.url) == 0:
            entry.tier = Tier.WAITING
            frontier.retry(lease, "pages like it bring nothing new")
        elif entry.role is Role.SITEMAP and not self._sitemaps.admit(lease):
            return None
        elif request := self._requests.build(entry):
            self._mode.prepare(entry, request)
            self._visits[request] = Visit(lease, request)
            return request
        else:
            frontier.finish(lease, _LOST_REQUEST)
        return None
