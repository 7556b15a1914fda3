"""Which pages and sitemaps a refresh revisits, and in what order."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from focuscrawl.focus.navigator import Navigator
from focuscrawl.parsing.urls import host_of, key_of, site_of
from focuscrawl.records import Outcome
from focuscrawl.refresh.frontier import RefreshFrontier
from focuscrawl.refresh.order import Job, Rank
from focuscrawl.runtime.versions import NO_PAGE
from focuscrawl.scheduler.url_filter import UrlFilter
from focuscrawl.store.schedule import Due, Schedule

BEST_HUBS = 100
WITNESSES = 2
LEAST_WORTH = 0.05  # of a page without relevance, so that its urgency still orders it


@dataclass(eq=False)
class RefreshPlanner:
    _frontier: RefreshFrontier
    _schedule: Schedule
    _navigator: Navigator
    _filter: UrlFilter

    def __post_init__(self) -> None:
        self.concluded: set[int] = set()  # keys that this run is done with
        self._hubs: set[int] = set()
        self._witnessed: set[str] = set()
        self._judged_again: set[int] = set()

    def start(self) -> None:
        schedule, everything = self._schedule, self._navigator.plan.refresh == "all"
        schedule.adopt_stored_pages()
        hubs = [url for url, _ in self._navigator.hubs(BEST_HUBS)]
        self._hubs = {key_of(url) for url in (*hubs, *schedule.parents_of_kept())}
        self._plan(schedule.due(time.time(), everything=everything))
        self._plan_sitemaps(absent_too=everything)
        self._frontier.resume()

    def make_due(self, keys: Iterable[int]) -> None:
        self._plan(self._schedule.among((key for key in keys if key not in self.concluded), time.time()))

    def add_witnesses(self, host: str) -> None:
        """Revisit a few more of the host's pages, due or not, to see whether it still serves any."""
        if host not in self._witnessed:
            self._witnessed.add(host)
            keys = (key for key in self._schedule.not_hastened_on(host) if key not in self.concluded)
            self._plan(self._schedule.among(list(islice(keys, WITNESSES)), time.time()), Rank.RELEVANT)

    def judge_again(self, urls: Iterable[str], rank: Rank) -> None:
        """Each at most once in a run; after that it is left due."""
        keys = {key_of(url) for url in urls}
        for key in keys:
            self._schedule.forget_version(key)
        keys -= self._judged_again | self._frontier.order.under_way.keys()
        self._judged_again |= keys
        if keys:
            self._plan(self._schedule.among(keys, time.time()), rank)

    def _plan(self, pages: Iterable[Due], rank: Rank | None = None) -> None:
        for page in pages:
            if self._filter.scope_refusal(page.url) or key_of(page.url) != page.key:
                continue  # shut out since, or another spider's form
            is_hub = page.key in self._hubs
            usual = Rank.RELEVANT if page.kept or is_hub else Rank.UNSTORED if page.relevance is None else Rank.OTHER
            worth = 1.0 if is_hub else max(page.relevance or 0.0, LEAST_WORTH)
            self._frontier.order.add(Job(rank or usual, -worth * page.urgency, page.key, host_of(page.url), True))

    def _plan_sitemaps(self, *, absent_too: bool) -> None:
        """Also those that another worker read, since they date this folder's pages too."""
        sites = set(map(site_of, self._schedule.urls()))
        for entry, *_ in self._frontier.ended([Outcome.SITEMAP]):
            ours = site_of(entry.url) in sites or (entry.parent_url and site_of(entry.parent_url) in sites)
            if ours and (absent_too or self._schedule.version(entry.key) != NO_PAGE):
                self._frontier.order.add(Job(Rank.SITEMAPS, -entry.score, entry.key, host_of(entry.url), True))
